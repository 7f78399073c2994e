from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from registry import access, drift
from registry.admin import display
from registry.admin.base import PartAdmin, Rows, ScopedFilter, person
from registry.admin.forms import with_other_keys
from registry.admin.freezes import Freezable
from registry.admin.operations import Operation
from registry.admin.preview import Previewable
from registry.admin.review import MAX_REVIEWED, review_view
from registry.admin.rules import RuleInline
from registry.admin.site import site
from registry.admin.status import tool_status
from registry.admin.tool_forms import ToolForm
from registry.models import Agent, Server, Tool
from registry.services import tool_faults
from registry.services.curation import tool_accept_definition, tool_deactivate
from registry.services.review import STALE, target_warning
from registry.spec import ToolSettings
from registry.suggestions import suggestions_for


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"
    _pinned = Q(listed=True, pin=F("fingerprint")) & ~Q(pin="")
    states = {
        "new": drift.awaits_review() & Q(pin=""),
        "changed": drift.awaits_review() & ~Q(pin=""),
        "rejected": Q(listed=True, rejected=F("fingerprint")) & ~Q(pin=F("fingerprint")),
        "active": _pinned & Q(active=True, is_frozen=False, server__vetted=True, server__retired=False),
        "frozen": Q(is_frozen=True),
        "inactive": _pinned & Q(active=False),
        "not listed": Q(listed=False),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(state, state.capitalize()) for state in self.states]

    def queryset(self, request: HttpRequest, queryset: Rows) -> Rows:
        return queryset.filter(self.states.get(self.value() or "", Q()))


@admin.register(Tool, site=site)
class ToolAdmin(Freezable, Previewable, PartAdmin):  # type: ignore[misc]
    whole = "server"
    form = ToolForm
    inlines = [RuleInline]
    panel = "admin/trigate/tool.html"
    fixed_fields = ["server", "name"]
    select_related = ["server"]
    list_display = ["tool", "state", "label_names", "summary"]
    list_filter = [StateFilter, ("server", ScopedFilter), "kind", "labels__name", "always_active"]
    search_fields = ["name", "server__name"]
    actions = ["activate"]
    operations = [
        Operation(
            "deactivate",
            "Deactivate",
            "Deactivated",
            "block",
            lambda tool: tool_deactivate(tool=tool),
            applies=lambda tool: tool.active,
        )
    ]

    def choices(self, user: User, field: str) -> Rows:
        """Tools are declared only for a server that runs elsewhere; any other lists its own."""
        return super().choices(user, field).filter(transport=Server.Transport.NONE)

    def get_queryset(self, request: HttpRequest) -> Rows:
        return super().get_queryset(request).prefetch_related("labels")

    def get_search_results(self, request: HttpRequest, queryset: Rows, search_term: str) -> tuple[Rows, bool]:
        return super().get_search_results(request, queryset, search_term.replace("/", " "))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        declares = obj is None or (obj.server.is_declared and self.has_change_permission(request, obj))
        definition = [*([] if obj else ["server", "name"]), "description", "input_schema"]
        harmless = ["harmless"] if obj is None or self.has_change_permission(request, obj) else []
        fieldsets = [
            *([("Definition", {"fields": definition})] if declares else []),
            ("What it does", {"fields": ["label_names", *harmless, "reach", "destinations", "targets"]}),
            ("Where it reads and writes", {"fields": ["places"]}),
            ("Who may call it", {"fields": ["is_active", "always_active", "background"]}),
            ("Advanced", {"fields": ["vouches", "follows_destructive_hint"], "classes": ["collapse"]}),
        ]
        return with_other_keys(ToolSettings, fieldsets)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Making a tool always active grants it to every profile.
        may_grant = access.may_grant(person(request), obj.full_name if obj else "*")
        return [*super().get_readonly_fields(request, obj), *([] if may_grant else ["always_active"])]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        form.save_tool()

    def kept_because(self, row: Tool) -> str:
        if Agent.objects.filter(decisions__tool=row.full_name).exists():
            return "The log holds calls to this tool. Deactivate it instead: no agent can then call it."
        return ""

    def relies_on(self, row: Tool) -> dict[str, str]:
        # The first activation pins the definition, which would overrule a rejection that the page did not show.
        return {"Whether it is rejected": row.rejected}

    def panel_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        # After a refused form, `row` holds what was typed, so the faults are those of the stored tool.
        return {
            "tool": row,
            "state": tool_status(row, is_frozen=row.is_frozen),
            "difference": drift.difference(row) if row.has_changed else None,
            "uncovered": target_warning(row, suggestions_for([row])[row.pk]) if row.pin else "",
            "faults": tool_faults.faults_of(Tool.objects.get(pk=row.pk)),
            "arguments": tool_faults.arguments_of(row),
            "may_curate": self.has_change_permission(request, row),
        }

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("review/", "review", lambda request: review_view(self, request)),
            self.route("<object_id>/accept/", "accept", require_POST(lambda r, object_id: self.accept(r, object_id))),
            *super().get_urls(),
        ]

    def accept(self, request: HttpRequest, object_id: str) -> HttpResponse:
        tool = self.row_or_404(request, object_id)
        if not self.has_change_permission(request, tool):
            raise PermissionDenied
        rejects = "reject" in request.POST
        if not rejects and drift.is_rejected(tool) and request.POST.get("rejected") != tool.rejected:
            messages.error(request, "Someone else rejected it after the page was shown. Read it again, then repeat.")
            return redirect(display.page_of(tool))
        decide = drift.tool_reject_definition if rejects else tool_accept_definition
        try:
            decide(tool=tool, fingerprint=request.POST.get("shown", ""))
        except ValidationError:
            messages.error(request, STALE)
        else:
            messages.success(request, f"{'Rejected' if rejects else 'Accepted'} the new definition of {tool}.")
        return redirect(display.page_of(tool))

    @admin.action(description="Review and activate", permissions=["change"])
    def activate(self, request: HttpRequest, queryset: Rows) -> HttpResponse:
        """Activation pins a definition, so it goes by a page that shows each one."""
        chosen = queryset.filter(active=False).values_list("pk", flat=True)[:MAX_REVIEWED]
        return redirect(f"{self.url('review')}?tools={','.join(map(str, chosen))}")

    @admin.display(ordering="name")
    def tool(self, tool: Tool) -> str:
        return tool.full_name

    def state(self, tool: Any) -> str:
        return display.badge(tool_status(tool, is_frozen=tool.is_frozen))

    @admin.display(description="Labels")
    def label_names(self, tool: Tool) -> str:
        return display.badges(label.name for label in tool.labels.all())

    @admin.display(description="Active", boolean=True)
    def is_active(self, tool: Tool) -> bool:
        return tool.active

    @admin.display(description="Description")
    def summary(self, tool: Tool) -> str:
        line = str(tool.definition.get("description") or "").strip().partition("\n")[0]
        return display.text(line if len(line) <= 90 else line[:89] + "…")
