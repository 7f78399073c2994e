"""Request fields that take JSON's own types and convert nothing."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty

from gate.policy.text import excerpt


class StrictSerializer(serializers.Serializer[Any]):
    """Refuses unknown fields: a misspelt `arguments` would have the gate check a call that is not the real one."""

    def to_internal_value(self, data: Mapping[str, Any]) -> Any:
        if unknown := [name for name in data if name not in self.fields]:
            problem = f"Unknown field. Use: {', '.join(self.fields)}."
            raise serializers.ValidationError({excerpt(unknown[0], 40): problem})
        values = {}
        # DRF's own loop raises and catches an exception for every field that is left out.
        for name, field in self.fields.fields.items():
            # Many clients send null for what they leave out.
            if (given := data.get(name)) is not None or field.required:
                try:
                    values[name] = field.run_validation(empty if given is None else given)
                except serializers.ValidationError as error:
                    raise serializers.ValidationError({name: error.detail}) from None
        return values


class AnyText(serializers.CharField):
    """Any JSON string, untrimmed, even with NUL in it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = []

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Expected text.")
        return data


class Identifier(serializers.CharField):
    """A name that the client chose."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, max_length=200, **options)
        # The others look for unprintable characters, one at a time.
        self.validators = list(self.validators)[:1]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or not data.isprintable():
            raise serializers.ValidationError("Expected text without control characters.")
        return data


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            raise serializers.ValidationError("Expected true or false.")
        return data


class Seconds(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or not isinstance(data, int | float):
            raise serializers.ValidationError("Expected a number of seconds.")
        return data


class AnyJson(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        return data
