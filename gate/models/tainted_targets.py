from django.db import models

from registry.models import Agent


class TaintedTarget(models.Model):
    """A target that an agent wrote after reading untrusted content. It is untrusted until a person clears it."""

    key = models.BinaryField(help_text="The kind and the target, as bytes so that a folder is a range.")
    kind = models.CharField(max_length=200)
    target = models.TextField()
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="tainted_targets")
    is_local = models.BooleanField(default=False, help_text="A path on the machine of the agent's owner.")
    read_by = models.ManyToManyField(Agent, related_name="tainted_targets_read", blank=True)
    decision = models.UUIDField(help_text="The last such write.")
    at = models.DateTimeField()
    cleared_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "gate_stain"
        verbose_name = "untrusted target"
        default_permissions = ()
        # Groups and policy files hold these names.
        permissions = [("view_stain", "Can view untrusted target"), ("change_stain", "Can change untrusted target")]
        constraints = [
            models.UniqueConstraint(fields=["key", "agent", "is_local"], name="one_stain_per_place_and_agent")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.target}"
