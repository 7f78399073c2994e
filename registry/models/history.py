from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Permission
from django.db import models

from registry.fields import JsonTextField


class PolicyVersion(models.Model):
    """One row, rewritten in the transaction of every policy change. Processes cache the policy under it.

    It is random, not a counter, so a change that was rolled back cannot share its version with a later one.
    """

    version = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.version)


class Change(models.Model):
    """Who changed what in the registry."""

    class Action(models.TextChoices):
        CREATED = "created"
        CHANGED = "changed"
        DELETED = "deleted"

    at = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    actor = models.CharField(max_length=200, help_text="Kept as text, so that it outlives the user.")
    via = models.CharField(max_length=40)
    action = models.CharField(max_length=7, choices=Action)
    model = models.CharField(max_length=60)
    object_id = models.CharField(max_length=40)
    object_name = models.CharField(max_length=300)
    fields = JsonTextField(default=dict, blank=True, help_text="Field: [before, after].")

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view",)
        indexes = [models.Index(fields=["model", "object_id"])]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.model} {self.object_name}"

    @property
    def named_fields(self) -> dict[str, list[Any]]:
        """`fields`, with today's name for each related row that the first release recorded by its id."""
        related = {
            key: field.related_model
            for model in apps.get_models()
            if model._meta.model_name == self.model
            for field in model._meta.fields
            if field.is_relation
            for key in (field.name, field.attname)
        }
        return {
            name: [_named(related[name], each) if name in related and isinstance(each, int) else each for each in pair]
            for name, pair in self.fields.items()
        }


def name_of(row: models.Model) -> str:
    return row.codename if isinstance(row, Permission) else str(row)


def _named(model: Any, pk: int) -> str:
    row = model._base_manager.filter(pk=pk).first()
    return name_of(row) if row else f"deleted {model._meta.verbose_name} {pk}"
