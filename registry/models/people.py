from django.conf import settings
from django.db import models

from registry.fields import JsonTextField
from registry.models.servers import Server
from registry.secrets import encryption


class OwnerSecret(models.Model):
    """One person's value for a server's `${owner:NAME}`. Only they set it, so the admin has no page for it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="server_secrets")
    server = models.ForeignKey(Server, models.CASCADE, related_name="owner_secrets")
    name = models.CharField(max_length=100)
    ciphertext = models.TextField(editable=False)
    # Of the server's connection as it stood when the owner agreed to send the value there.
    digest = models.CharField(max_length=64, editable=False)
    for_discovery = models.BooleanField(default=False)
    entered_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["server", "owner", "name"], name="one_value_per_owner")]

    def __str__(self) -> str:
        return f"{self.server}: {self.name} of {self.owner}"

    def reveal(self) -> str:
        return encryption.decrypt(self.ciphertext)


class Identity(models.Model):
    """Who a person is at the OpenID Connect provider. Sign-in alone maintains it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    # The groups that the last sign-in gave, which the next may take back.
    groups = JsonTextField(default=list, blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_per_user"),
        ]

    def __str__(self) -> str:
        return f"{self.user} at {self.issuer}"


class KeyCheck(models.Model):
    """One row, by which a node can tell that it has the keys that this database was set up with."""

    digest = models.CharField(max_length=64)
    ciphertext = models.TextField()
    # Where each node that has served this database keeps its encryption key.
    folders = JsonTextField(default=list, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "key check"
