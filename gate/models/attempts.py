from django.db import models
from django.utils import timezone


class PasswordAttempt(models.Model):
    """A try at a password that failed or is still being checked, once for each limit that counts it."""

    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["key", "at"])]

    def __str__(self) -> str:
        return f"Attempt at {self.at}"
