from django.db import models

from registry.models import Agent, Server


class Lease(models.Model):
    """Which web process holds an agent's connection to a server. The others hand it their calls."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    server = models.ForeignKey(Server, models.CASCADE, related_name="+")
    holder = models.CharField(max_length=32, db_index=True, help_text="Made up by the process when it starts.")
    machine = models.CharField(max_length=255, help_text="Says where the process id is valid.")
    pid = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["agent", "server"], name="one_lease_per_connection")]

    def __str__(self) -> str:
        return f"{self.agent} to {self.server}"
