from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse

from gate import access
from gate.admin.base import AgentFilter, LogAdmin, decision_lines, source_lines
from gate.models import Conversation
from gate.policy.text import visible
from registry.admin import display
from registry.admin.base import Rows, person
from registry.admin.site import site


@admin.register(Conversation, site=site)
class ConversationAdmin(LogAdmin):
    panel = "admin/trigate/conversation.html"
    select_related = ["agent"]
    ordering = ["-active_at"]
    list_display = ["title", "agent_name", "state", "label_names", "last_call"]
    list_filter = [("agent", AgentFilter), "active_at"]
    search_fields = ["name", "agent__name"]
    fields = ["title", "agent_name", "state", "seen", "started_at", "last_call", "ended_at"]

    def viewable(self, user: User) -> Rows:
        return access.conversations_viewable(user)

    def panel_context(self, request: HttpRequest, row: Conversation) -> dict[str, Any]:
        calls = access.decisions_viewable(person(request)).filter(conversation=row)
        every_call = f"{reverse('admin:gate_decision_changelist')}?conversation__id__exact={row.pk}"
        return {"calls": decision_lines(calls[:20]) if calls.exists() else "", "every_call": every_call}

    @admin.display(description="Name", ordering="name")
    def title(self, conversation: Conversation) -> str:
        return visible(conversation.name) or "Default"

    def state(self, conversation: Conversation) -> str:
        return display.badge("ended" if conversation.ended_at else "live")

    @admin.display(description="Labels")
    def label_names(self, conversation: Conversation) -> str:
        return display.badges(conversation.labels)

    @admin.display(description="Has seen")
    def seen(self, conversation: Conversation) -> str:
        return source_lines(conversation.sources)

    @admin.display(ordering="active_at")
    def last_call(self, conversation: Conversation) -> str:
        return display.ago(conversation.active_at)
