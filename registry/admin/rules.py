import json
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from registry.admin import display
from registry.admin.base import PartAdmin, PartInline, ScopedFilter
from registry.admin.forms import ScopedForm
from registry.admin.preview import Previewable
from registry.admin.setting_fields import SettingsMedia, setting_field
from registry.admin.site import site
from registry.admin.tool_forms import DRAFT
from registry.models import DestructiveRule
from registry.services.tool_faults import arguments_of, faults_added, faults_of
from registry.spec import RuleSettings


class RuleForm(ScopedForm):
    when = setting_field(RuleSettings, "when", help_text="What makes a call destructive. No condition: every call.")

    Media = SettingsMedia

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound or self.errors or not self.cleaned_data:
            return
        tool = self.cleaned_data.get("tool") or self.instance.tool
        if draft := vars(tool).get(DRAFT, tool):
            tools_own = faults_of(draft, rules=())
            for fault in faults_added(draft, [self.instance]):
                if fault not in tools_own:
                    self.add_error(fault.setting if fault.setting in self.fields else None, fault.problem)


class RuleInline(PartInline):
    model = DestructiveRule
    form = RuleForm
    fields = ["says", "severity", "when"]


@admin.register(DestructiveRule, site=site)
class RuleAdmin(Previewable, PartAdmin):  # type: ignore[misc]
    whole = "tool"
    form = RuleForm
    fields = ["tool", "says", "severity", "when"]
    fixed_fields = autocomplete_fields = ["tool"]
    select_related = ["tool__server"]
    list_display = ["tool", "says", "how_bad", "condition"]
    list_filter = ["severity", ("tool__server", ScopedFilter)]
    search_fields = ["tool__name", "tool__server__name", "says"]
    panel = "admin/trigate/offered_arguments.html"

    def panel_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {"arguments": arguments_of(row.tool)}

    @admin.display(description="Severity", ordering="severity")
    def how_bad(self, rule: DestructiveRule) -> str:
        return display.badge(rule.severity)

    @admin.display(description="When")
    def condition(self, rule: DestructiveRule) -> str:
        return json.dumps(rule.when) if rule.when else "Every call"
