import re
from datetime import datetime
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from registry import validators
from registry.fields import JsonTextField
from registry.models.agents import Agent
from registry.models.profiles import Profile
from registry.models.tools import Tool

_PLACE = re.compile(r"[a-z][a-z0-9_-]*/[a-z][a-z0-9_]*:.+", re.DOTALL)
WILDCARD_ADVICE = "Only a refusal takes patterns, so here * matches only itself. Put the pattern among the insiders."


class FlowExceptionQuerySet(models.QuerySet["FlowException"]):
    def standing(self) -> Self:
        """Those that are in force until they expire."""
        return self.filter(revoked_at=None, awaits_confirmation=False)

    def in_force(self, now: datetime) -> Self:
        return self.standing().filter(models.Q(expires=None) | models.Q(expires__gt=now))

    def unconfirmed(self, now: datetime) -> Self:
        return self.filter(awaits_confirmation=True, revoked_at=None).exclude(expires__lte=now)


class FlowException(models.Model):
    """A flow that a person approved or refused for an agent or a whole profile. It is never tool-wide."""

    class Effect(models.TextChoices):
        ALLOW = "allow"
        REFUSE = "refuse"

    effect = models.CharField(max_length=6, choices=Effect, default=Effect.ALLOW)
    profile = models.ForeignKey(Profile, models.CASCADE, null=True, blank=True, related_name="exceptions")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="exceptions")
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="exceptions")
    parties = JsonTextField(
        default=list,
        blank=True,
        validators=[validators.validate_texts],
        help_text="Addresses, URLs or names. For a tool that fetches, a URL stands for its host.",
    )
    place = models.TextField(
        blank=True,
        default="",
        help_text="If given, as server/kind:id, it is about what any of the server's tools writes there.",
    )
    sources = JsonTextField(
        null=True,
        blank=True,
        validators=[validators.validate_texts],
        help_text="If given, it holds only while these are the only private and untrusted tools seen. "
        "With a place, they are the places and tools whose data it is about.",
    )
    targets = JsonTextField(
        null=True,
        blank=True,
        validators=[validators.validate_scope],
        help_text="If given, it holds only for these targets, by kind. They are compared whole.",
    )
    privileged = models.BooleanField(
        null=True,
        blank=True,
        help_text="Whether it allows a privileged call. Unset: if the tool has that label.",
    )
    awaits_confirmation = models.BooleanField(
        default=False,
        editable=False,
        help_text="An answer that names no targets allows nothing until confirmed.",
    )
    tool_stamp = models.CharField(max_length=71, editable=False)
    expires = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    use_count = models.PositiveBigIntegerField(default=0, editable=False)
    last_used_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects = FlowExceptionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(profile=None) ^ models.Q(agent=None),
                name="exception_has_one_holder",
                violation_error_message="Choose either a profile or an agent.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.agent or self.profile}: {self.effect} {self.tool}"

    @property
    def has_lapsed(self) -> bool:
        """An approval was for the tool as it then was; a refusal stands whatever changes."""
        return self.effect == self.Effect.ALLOW and self.tool_stamp != self.tool.stamp

    @property
    def wildcards(self) -> list[str]:
        """The parties that look like patterns, which only a refusal takes."""
        return [party for party in self.parties if "*" in party and self.effect == self.Effect.ALLOW]

    def clean(self) -> None:
        if self.place:
            self._check_place()
        elif not self.parties and not self.targets and self.sources is None:
            raise ValidationError("Name at least one party: an exception is never tool-wide.")

    def _check_place(self) -> None:
        if not _PLACE.fullmatch(self.place):
            raise ValidationError({"place": "Write server/kind:id, such as github/repo:acme/shop."})
        if self.parties:
            raise ValidationError({"place": "Give either parties or a place. A recipient is server/party:address."})
