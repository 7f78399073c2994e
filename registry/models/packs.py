from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from registry.fields import JsonTextField

validate_pack_name = RegexValidator(
    r"\A[a-z][a-z0-9_-]*\Z", "Use lower-case letters, digits, - and _, starting with a letter."
)


def validate_definition(value: Any) -> None:
    # Imported here: the format's checks load a regular expression engine, which most commands never need.
    from registry.packs import validate_pack

    if not isinstance(value, dict):
        raise ValidationError("Expected a mapping with rules.")
    validate_pack(value)


class RulePack(models.Model):
    """Rules for commands and HTTP requests that lose data. Under a built-in pack's name, they extend it."""

    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[validate_pack_name],
        help_text="A new name adds a pack. A built-in pack's name extends that pack.",
    )
    definition = JsonTextField(default=dict, validators=[validate_definition])
    retired = models.BooleanField(default=False, help_text="Its rules no longer apply.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
