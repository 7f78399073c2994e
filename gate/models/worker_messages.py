from django.db import models
from django.utils import timezone


class WorkerMessage(models.Model):
    """A message on its way from one gateway worker to another. Taking it empties it; the key stays used."""

    key = models.CharField(max_length=64, primary_key=True)
    ciphertext = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        db_table = "gate_parcel"
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
