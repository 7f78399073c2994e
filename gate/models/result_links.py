from django.db import models

from registry.models import Agent


class ResultLink(models.Model):
    """A resource that a result linked to, and that its agent may therefore read for a while."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32, help_text="A keyed hash of the URI.")
    tool = models.CharField(max_length=200, help_text="The tool or prompt whose result held the link.")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["agent", "digest"], name="one_link_per_uri")]

    def __str__(self) -> str:
        return f"A link from {self.tool}"
