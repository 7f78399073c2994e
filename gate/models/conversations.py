"""Conversations and what they remember. Of prompts and results they keep keyed hashes alone."""

from django.db import models

from gate.policy.text import visible
from registry.fields import JsonTextField
from registry.models import Agent


class Conversation(models.Model):
    """What one context of an agent has seen. Its labels only grow; a reset ends it and a new one begins."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="conversations", db_index=False)
    name = models.CharField(max_length=200, blank=True, help_text="Empty for the agent's default conversation.")
    sources = JsonTextField(default=dict, help_text="Label: {tool: the first decision by which it brought that label}.")
    places = JsonTextField(default=dict, help_text="The places that it has read, where its browser is, and the like.")
    project = models.TextField(
        blank=True, default="", help_text="The root of the project in which a coding agent began it."
    )
    workspace = JsonTextField(
        default=dict, help_text="What it made in its project, and what its hook said of the repository."
    )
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


class EvidenceHash(models.Model):
    """A token that somebody vouched for, a record with its parties, or what results showed of a place."""

    RECORD, PLACE = 0, -1

    pk = models.CompositePrimaryKey("conversation_id", "digest", "kind")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="marks", db_index=False)
    digest = models.BigIntegerField()
    kind = models.SmallIntegerField(help_text="RECORD, PLACE, or the number of a voucher.")
    members = JsonTextField(null=True, help_text="For a record: [[party, insider pattern]]. For a place: encrypted.")

    class Meta:
        db_table = "gate_mark"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind}: {self.digest}"


class ResultTokens(models.Model):
    """The tokens of one untrusted result, so that an ask can say where a party first appeared."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="sighted_results")
    decision = models.UUIDField()
    tool = models.CharField(max_length=200)
    digests = models.BinaryField(help_text="Sorted, eight bytes each.")

    class Meta:
        db_table = "gate_sightedresult"
        default_permissions = ()

    def __str__(self) -> str:
        return self.tool


class ExpectedCall(models.Model):
    """What a hook saw coming: a call on its way to the gateway, or a prompt that the model scheduled."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    conversation = models.CharField(max_length=200, blank=True, help_text="Its name; empty for a scheduled prompt.")
    call_id = models.CharField(max_length=200, blank=True)
    digest = models.CharField(max_length=64)
    guarded = JsonTextField(default=list, help_text="The paths and addresses that the call may not name.")
    expires_at = models.DateTimeField()

    class Meta:
        db_table = "gate_announcement"
        default_permissions = ()
        indexes = [models.Index(fields=["agent", "expires_at"])]

    def __str__(self) -> str:
        return f"{self.agent}: {self.call_id or self.digest}"
