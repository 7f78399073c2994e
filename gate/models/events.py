from django.db import models
from django.utils import timezone


class Event(models.Model):
    """A hint, for the other processes, that something changed and is worth fetching again."""

    topic = models.CharField(max_length=40)
    subject = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.topic} {self.subject}"
