from django.db import models

from registry.fields import JsonTextField
from registry.models.tools import Tool


class StoredSuggestion(models.Model):
    """What the classifiers made of a tool. It is a cache and not policy, so it has no admin page and no history."""

    tool = models.OneToOneField(Tool, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=80, help_text="The version of the rules, and the definition's fingerprint.")
    setting = models.CharField(max_length=71, help_text="A digest of what kind of server the rules took it for.")
    offline = JsonTextField(default=dict)
    model_key = models.CharField(
        max_length=71, blank=True, db_index=True, help_text="A digest of the model, the question and the definition."
    )
    model_answer = JsonTextField(null=True, blank=True)
    model_failure = models.TextField(blank=True)
    model_was_down = models.BooleanField(default=False, help_text="The next sync asks again.")
    model_claimed_at = models.DateTimeField(null=True, blank=True, help_text="When a worker began to ask.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Suggestion for {self.tool}"
