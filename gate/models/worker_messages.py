from django.db import models
from django.utils import timezone


class WorkerMessage(models.Model):
    """A client's answer, or a call's next step, kept for whichever worker asks. Taking it leaves only the key."""

    key = models.CharField(max_length=64, primary_key=True)
    ciphertext = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        db_table = "gate_parcel"
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


class LayerMessage(models.Model):
    """A message of the Channels layer on the database. It is deleted once it has been received."""

    channel = models.CharField(max_length=100, db_index=True)
    ciphertext = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.channel
