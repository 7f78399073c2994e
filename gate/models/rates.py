from django.db import models

from registry.models import Agent


class AgentRate(models.Model):
    """An agent's rate. Every decision updates this row first, which also puts one agent's decisions in order."""

    agent = models.OneToOneField(Agent, models.CASCADE, primary_key=True, related_name="+")
    paid_until = models.FloatField(help_text="When, in Unix time, its calls so far will have been paid off.")

    class Meta:
        db_table = "gate_meter"
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.agent)
