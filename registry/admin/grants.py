from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils import timezone
from unfold.widgets import UnfoldAdminSplitDateTimeVerticalWidget

from registry import access
from registry.admin import display
from registry.admin.base import PartAdmin, PartInline, ScopedFilter
from registry.admin.fields import KindsField
from registry.admin.forms import ScopedForm
from registry.admin.preview import Previewable
from registry.admin.site import site
from registry.models import Grant
from registry.services.grant_faults import GrantChecker


class GrantForm(ScopedForm):
    scope = KindsField(
        example="path: /srv/work",
        help_text="What its calls may touch, one “kind: value” on each line. Empty: anything.",
    )

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        # A grant that someone else wrote may stay as it is.
        if self.has_changed() and "tools" in cleaned and not access.may_grant(self.user, cleaned["tools"]):
            self.add_error("tools", "You may grant only the tools of servers that you curate, each named in full.")
        return cleaned


def _warn_of(grants: Iterable[Grant], page: Any, request: HttpRequest) -> None:
    checker = GrantChecker()
    for grant in grants:
        for warning in checker.warnings(grant):
            page.message_user(request, f"The grant of {grant.tools} was saved. {warning}", messages.WARNING)


class ShowsWarning:
    def warning(self, grant: Grant) -> str:
        return display.lines(GrantChecker(suggests=False).warnings(grant) if grant.pk else [])


class GrantInline(ShowsWarning, PartInline):  # type: ignore[misc]
    model = Grant
    form = GrantForm
    fields = ["tools", "level", "scope", "expires", "warning"]
    readonly_fields = ["warning"]

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        base = super().get_formset(request, obj, widgets={"expires": UnfoldAdminSplitDateTimeVerticalWidget}, **kwargs)
        page = self.admin_site.get_model_admin(self.parent_model)

        class Grants(base):  # type: ignore[misc, valid-type]
            def save(self, commit: bool = True) -> Any:
                saved = super().save(commit)
                _warn_of(saved, page, request)
                return saved

        return Grants


@admin.register(Grant, site=site)
class GrantAdmin(ShowsWarning, Previewable, PartAdmin):  # type: ignore[misc]
    whole = "profile"
    form = GrantForm
    fields = ["profile", "tools", "level", "scope", "expires", "warning"]
    readonly_fields = ["warning"]
    fixed_fields = select_related = ["profile"]
    ordering = ["profile__name", "pk"]
    list_display = ["tools", "profile", "allows", "within", "until"]
    list_filter = ["level", ("profile", ScopedFilter)]
    search_fields = ["tools", "profile__name"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        _warn_of([obj] if form.has_changed() else [], self, request)

    @admin.display(description="Level", ordering="level")
    def allows(self, grant: Grant) -> str:
        return display.badge(grant.level)

    @admin.display(description="Scope")
    def within(self, grant: Grant) -> str:
        return display.lines(f"{kind}: {', '.join(values)}" for kind, values in grant.scope.items())

    @admin.display(description="Expires", ordering="expires")
    def until(self, grant: Grant) -> object:
        return display.badge("expired") if grant.expires and grant.expires <= timezone.now() else grant.expires
