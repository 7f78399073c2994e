from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern

from registry import access
from registry.admin import display
from registry.admin.base import Rows, ScopedAdmin, person
from registry.admin.fields import JsonField
from registry.admin.forms import ScopedForm
from registry.admin.site import site
from registry.models import Profile, RulePack
from registry.packs import builtin_packs
from registry.rulepacks import packs_in_force

_EXAMPLE = '{"rules": [{"id": "wipe", "command": "labctl wipe", "says": "Wipes the run {operands}"}]}'


class DefinitionField(JsonField):
    rows = 16


class PackForm(ScopedForm):
    definition = DefinitionField(
        empty=dict,
        required=True,
        example=_EXAMPLE,
        help_text="As JSON. Each built-in pack's page shows its own, to copy from.",
    )


@admin.register(RulePack, site=site)
class PackAdmin(ScopedAdmin):
    """Packs hold for every profile, so only permissions on the whole model count."""

    form = PackForm
    fields = ["name", "definition", "retired"]
    fixed_fields = ["name"]
    ordering = ["name"]
    search_fields = ["name"]
    list_display = ["name", "standing", "rule_count"]
    list_before_template = "admin/trigate/packs.html"  # type: ignore[assignment]

    def viewable(self, user: User) -> Rows:
        return RulePack.objects.all() if self._may_read(user) else RulePack.objects.none()

    def changeable(self, user: User) -> Rows:
        return RulePack.objects.all() if access.holds(user, RulePack, "change") else RulePack.objects.none()

    def deletable(self, user: User) -> Rows:
        return RulePack.objects.all() if access.holds(user, RulePack, "delete") else RulePack.objects.none()

    def may_add(self, user: User) -> bool:
        # An added pack can loosen a built-in one, so adding is changing.
        return access.holds(user, RulePack, "add") and access.holds(user, RulePack, "change")

    def may_open(self, user: User) -> bool:
        return self._may_read(user)

    def _may_read(self, user: User) -> bool:
        """Whoever chooses a profile's packs needs to read them."""
        return access.holds(user, RulePack, "view", "change") or access.changeable(user, Profile).exists()

    def get_urls(self) -> list[URLPattern]:
        return [self.route("in-force/<slug:name>/", "rules", self.rules_view), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        packs = [(name, self.url("rules", name), pack) for name, pack in packs_in_force().items()]
        context: dict[str, Any] = {"packs": packs}
        return super().changelist_view(request, context)

    def rules_view(self, request: HttpRequest, name: str) -> HttpResponse:
        if not self.may_open(person(request)):
            raise PermissionDenied
        pack = packs_in_force().get(name)
        if pack is None:
            raise Http404
        own = RulePack.objects.filter(name=name).first()
        edit = display.page_of(own) if own else f"{self.url('add')}?name={name}"
        edit = edit if self.may_add(person(request)) else ""
        return self.page(request, "pack", title=f"Rule pack {name}", name=name, pack=pack, edit=edit)

    def standing(self, pack: RulePack) -> str:
        return display.badge("retired" if pack.retired else "extends" if pack.name in builtin_packs() else "added")

    @admin.display(description="Rules")
    def rule_count(self, pack: RulePack) -> int:
        return len(pack.definition.get("rules", []))
