from django.contrib import admin
from django.contrib.auth.models import User

from gate import access
from gate.admin.base import AgentFilter, LogAdmin, decision_lines
from gate.models import Decision, TaintedTarget
from gate.policy.targets import ANY
from gate.services.tainted_targets import tainted_target_clear
from registry.admin import display
from registry.admin.base import Rows
from registry.admin.operations import Operation
from registry.admin.site import site


@admin.register(TaintedTarget, site=site)
class TaintedTargetAdmin(LogAdmin):
    select_related = ["agent__owner"]
    ordering = ["-at"]
    list_display = ["target_name", "kind", "place", "state", "agent_name", "written"]
    list_filter = [("agent", AgentFilter), "at"]
    search_fields = ["target", "agent__name"]
    fields = ["target_name", "kind", "place", "state", "agent_name", "last_write", "who_clears", "cleared_at"]
    operations = [
        Operation(
            "clear",
            "Clear: nothing is planted here",
            "Cleared",
            "cleaning_services",
            lambda row: tainted_target_clear(row=row),
            rows=access.tainted_targets_clearable,
            applies=lambda row: row.cleared_at is None,
        )
    ]

    def sees_all(self, user: User) -> bool:
        return access.sees_all_tainted_targets(user)

    def viewable(self, user: User) -> Rows:
        return access.tainted_targets_viewable(user)

    @admin.display(description="Target", ordering="target")
    def target_name(self, row: TaintedTarget) -> str:
        return "* (any: the call's targets could not all be read)" if row.target == ANY else row.target

    @admin.display(description="Where", ordering="is_local")
    def place(self, row: TaintedTarget) -> str:
        return f"{row.agent.owner}'s machine" if row.is_local else "Shared"

    @admin.display(description="Who can clear it")
    def who_clears(self, row: TaintedTarget) -> str:
        return f"Whoever answers the held calls of {row.agent}, which {row.agent.owner} owns, or an administrator."

    def state(self, row: TaintedTarget) -> str:
        return display.badge("cleared" if row.cleared_at else "untrusted")

    @admin.display(ordering="at")
    def written(self, row: TaintedTarget) -> str:
        return display.ago(row.at)

    def last_write(self, row: TaintedTarget) -> str:
        return decision_lines(Decision.objects.filter(id=row.decision))
