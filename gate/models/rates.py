"""What the limits on calls and on password attempts count."""

from django.db import models
from django.utils import timezone

from registry.models import Agent


class AgentRate(models.Model):
    """An agent's rate. Every decision updates this row first, which also puts one agent's decisions in order."""

    agent = models.OneToOneField(Agent, models.CASCADE, primary_key=True, related_name="+")
    paid_until = models.FloatField(help_text="When, in Unix time, its calls so far will have been paid off.")

    class Meta:
        db_table = "gate_meter"
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.agent)


class PasswordAttempt(models.Model):
    """A try at a password that failed or is still being checked, once for each limit that counts it."""

    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["key", "at"])]

    def __str__(self) -> str:
        return f"Attempt at {self.at}"
