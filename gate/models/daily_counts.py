from django.db import models

from registry.models import Agent


class DailyCount(models.Model):
    """How many of an agent's decisions had one outcome on one day. It spares the home page from reading the log."""

    day = models.DateField(help_text="In UTC.")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    outcome = models.CharField(max_length=5)
    count = models.PositiveBigIntegerField(default=0)

    class Meta:
        db_table = "gate_tally"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["day", "agent", "outcome"], name="one_tally_per_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.agent}: {self.count} {self.outcome}"


class DailyCountPosition(models.Model):
    """The one row that says how far the log has been counted."""

    sequence = models.BigIntegerField(default=0)

    class Meta:
        db_table = "gate_tallymark"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Counted through {self.sequence}"
