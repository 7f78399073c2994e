import uuid
from datetime import datetime
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from gate.models.conversations import Conversation
from gate.policy.text import excerpt
from registry.fields import JsonTextField
from registry.models import Agent, FlowException


def approval_url(approval_id: uuid.UUID | str) -> str:
    return f"{settings.TRIGATE_PUBLIC_URL}/approvals/{approval_id}/"


class ApprovalQuerySet(models.QuerySet["Approval"]):
    def in_state(self, state: str, now: datetime | None = None) -> Self:
        """Filters on `current_state`."""
        overdue = models.Q(state__in=Approval.OPEN_STATES, expires_at__lte=now or timezone.now())
        if state == Approval.State.EXPIRED:
            return self.filter(models.Q(state=state) | overdue)
        return self.filter(state=state).exclude(overdue)


class Approval(models.Model):
    """A held call, and what a person answered."""

    class State(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        DENIED = "denied"
        SPENT = "spent"
        EXPIRED = "expired"

    class Answer(models.TextChoices):
        ONCE = "once"
        CONVERSATION = "conversation"
        ALWAYS = "always"
        DENY = "deny"
        NEVER = "never"

    OPEN_STATES = (State.PENDING, State.APPROVED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="approvals")
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="approvals", db_index=False)
    tool = models.CharField(max_length=200)
    arguments = JsonTextField(null=True, help_text="Exactly as the agent sent them; null once erased.")
    background = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, help_text="Identifies the tool with these arguments.")
    findings = JsonTextField(default=list, help_text="[{reason, message}]")
    destructive = JsonTextField(null=True, help_text="{severity, summary}")
    sources = JsonTextField(default=dict, help_text="The conversation's sources when the call was held.")
    flows = JsonTextField(
        default=list, help_text="What a lasting answer is bound to: [{tool, stamp, parties, sources}]."
    )
    answers = JsonTextField(default=list, help_text="The answers that apply to this call.")

    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    answer = models.CharField(max_length=12, choices=Answer, blank=True)
    answered_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    answered_at = models.DateTimeField(null=True, blank=True)
    exceptions = models.ManyToManyField(FlowException, blank=True, related_name="approvals")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    objects = ApprovalQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["conversation", "digest"]),
            models.Index(fields=["state", "expires_at"]),
            models.Index(fields=["created_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "digest"], condition=models.Q(state="pending"), name="held_calls_share_approval"
            )
        ]

    def __str__(self) -> str:
        return f"{self.agent}: {excerpt(self.tool)}"

    @property
    def current_state(self) -> str:
        """The stored state lags: nothing rewrites it when the hour runs out."""
        overdue = self.state in self.OPEN_STATES and self.expires_at <= timezone.now()
        return self.State.EXPIRED if overdue else self.state

    @property
    def url(self) -> str:
        return approval_url(self.pk)
