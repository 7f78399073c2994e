from django.conf import settings
from django.db import models


class Freeze(models.Model):
    """Denies every call that it covers, until it is thawed.

    It holds a name instead of a foreign key, so that nothing done to the named row lifts it.
    """

    class Kind(models.TextChoices):
        ALL = "all"
        SERVER = "server"
        TOOL = "tool"
        PROFILE = "profile"
        AGENT = "agent"

    kind = models.CharField(max_length=7, choices=Kind)
    name = models.CharField(max_length=200, blank=True)
    why = models.CharField(max_length=500, blank=True)
    at = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    actor = models.CharField(max_length=200, help_text="Kept as text, so that it outlives the user.")
    follows = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The freeze that covered it under another name or profile. Thawing that one thaws this one.",
    )

    class Meta:
        ordering = ["pk"]
        default_permissions = ("add", "delete")
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="frozen_once")]

    def __str__(self) -> str:
        return "everything" if self.kind == self.Kind.ALL else f"the {self.kind} {self.name}"
