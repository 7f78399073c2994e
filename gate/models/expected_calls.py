from django.db import models

from registry.fields import JsonTextField
from registry.models import Agent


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
