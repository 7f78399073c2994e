from django.db import models

from registry.models import Agent


class Stain(models.Model):
    """A target that an agent wrote after reading untrusted content. It is untrusted until a person clears it."""

    key = models.BinaryField(help_text="The kind and the target, as bytes so that a folder is a range.")
    kind = models.CharField(max_length=200)
    target = models.TextField()
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="stains")
    decision = models.UUIDField(help_text="The last such write.")
    at = models.DateTimeField()
    cleared_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "untrusted target"
        default_permissions = ("view", "change")
        constraints = [models.UniqueConstraint(fields=["key", "agent"], name="one_stain_per_target_and_agent")]

    def __str__(self) -> str:
        return f"{self.kind} {self.target}"
