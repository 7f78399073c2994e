from django.contrib import admin
from django.contrib.auth.models import User

from gate import access
from gate.admin.base import AgentFilter, LogAdmin, decision_lines
from gate.models import Decision, Stain
from gate.policy.targets import ANY
from gate.services.tainted_targets import stain_clear
from registry.admin import display
from registry.admin.base import Rows
from registry.admin.operations import Operation
from registry.admin.site import site


@admin.register(Stain, site=site)
class StainAdmin(LogAdmin):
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
            lambda stain: stain_clear(stain=stain),
            rows=access.stains_clearable,
            applies=lambda stain: stain.cleared_at is None,
        )
    ]

    def viewable(self, user: User) -> Rows:
        return access.stains_viewable(user)

    @admin.display(description="Target", ordering="target")
    def target_name(self, stain: Stain) -> str:
        return "* (any: the call's targets could not all be read)" if stain.target == ANY else stain.target

    @admin.display(description="Where", ordering="is_local")
    def place(self, stain: Stain) -> str:
        return f"{stain.agent.owner}'s machine" if stain.is_local else "Shared"

    @admin.display(description="Who can clear it")
    def who_clears(self, stain: Stain) -> str:
        return f"Whoever answers the held calls of {stain.agent}, which {stain.agent.owner} owns, or an administrator."

    def state(self, stain: Stain) -> str:
        return display.badge("cleared" if stain.cleared_at else "untrusted")

    @admin.display(ordering="at")
    def written(self, stain: Stain) -> str:
        return display.ago(stain.at)

    def last_write(self, stain: Stain) -> str:
        return decision_lines(Decision.objects.filter(id=stain.decision))
