"""Model fields shared by the registry and the gate."""

import json
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from pydantic import Strict

from registry.spec import Spec
from registry.validators import SpecValidator


class JsonTextField(models.Field[Any, Any]):
    """JSON kept as ASCII text.

    PostgreSQL's jsonb refuses NUL and lone surrogates and reorders keys, and agents and servers send all of those.
    """

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)

    def run_validators(self, value: Any) -> None:
        # Django skips empty values, yet `{}` where a list belongs is still a mistake.
        if value is not None:
            for validator in self.validators:
                validator(value)

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        return super().formfield(*args, **{"form_class": forms.JSONField, **kwargs})


def from_spec(spec: type[Spec], key: str, **others: Any) -> dict[str, Any]:
    """The options of the model field that stores this key: its default, help, choices and validators."""
    setting = spec.settings()[key]
    is_json, rules = setting.type in (list, dict), setting.field.metadata
    validators: list[Any] = [MinValueValidator(rule.ge) for rule in rules if hasattr(rule, "ge")]
    validators += [MaxValueValidator(rule.le) for rule in rules if hasattr(rule, "le")]
    options: dict[str, Any] = {"help_text": setting.help, "validators": validators}
    if setting.choices:
        options["choices"] = [(choice, choice) for choice in setting.choices]
    elif is_json or not all(map(_is_checked_by_django, rules)):
        validators.append(SpecValidator(spec.__name__, key))
    if setting.is_optional:
        options |= {"null": True, "blank": True}
    elif is_json:
        options |= {"default": setting.type, "blank": True}
    elif setting.field.default == "":
        options["blank"] = True
    elif not setting.field.is_required():
        options["default"] = setting.field.default
    return options | others


def _is_checked_by_django(rule: object) -> bool:
    """True of REQUIRED_IN_FILE, which checks nothing, of a strict type, and of the bounds above."""
    return isinstance(rule, str | Strict) or hasattr(rule, "ge") or hasattr(rule, "le")
