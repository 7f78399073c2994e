"""Model fields shared by the registry and the gate."""

import json
from typing import Any

from django import forms
from django.db import models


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
