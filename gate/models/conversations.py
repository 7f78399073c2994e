from django.db import models

from gate.policy.text import visible
from registry.fields import JsonTextField
from registry.models import Agent


class Conversation(models.Model):
    """What one context of an agent has seen. Its labels only grow; a reset ends it and a new one begins."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="conversations", db_index=False)
    name = models.CharField(max_length=200, blank=True, help_text="Empty for the agent's default conversation.")
    sources = JsonTextField(default=dict, help_text="Label: {tool: the first decision by which it brought that label}.")
    was_held = models.BooleanField(default=False, help_text="Until a call is held, no approval need be looked up.")
    credentials = JsonTextField(default=list, help_text="Those seen in results: [[fingerprint, start, length, tool]].")
    mark_count = models.PositiveIntegerField(default=0)
    sighted_bytes = models.PositiveIntegerField(default=0)
    lost_records = models.BooleanField(default=False, help_text="A result had too many records, so every edit asks.")
    is_hooked = models.BooleanField(default=False, help_text="A coding agent's hook reports on it.")
    started_at = models.DateTimeField()
    active_at = models.DateTimeField(help_text="The last call, to the minute.")
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["agent", "active_at"]),
            models.Index(fields=["agent"], condition=models.Q(is_hooked=True), name="hooked_conversations"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "name"], condition=models.Q(ended_at=None), name="one_live_conversation_per_name"
            )
        ]

    def __str__(self) -> str:
        return f"{self.agent}: {visible(self.name) or 'default conversation'}"

    @property
    def labels(self) -> list[str]:
        return sorted(self.sources)
