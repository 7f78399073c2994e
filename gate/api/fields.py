"""Request fields that take JSON's own types and convert nothing."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from gate.policy.text import excerpt


class StrictSerializer(serializers.Serializer[Any]):
    """Refuses unknown fields: a misspelt `arguments` would have the gate check a call that is not the real one."""

    def to_internal_value(self, data: Mapping[str, Any]) -> Any:
        for name in data:
            if name not in self.fields:
                raise serializers.ValidationError({excerpt(name, 40): f"Unknown field. Use: {', '.join(self.fields)}."})
        # Many clients send null for what they leave out.
        return super().to_internal_value({name: value for name, value in data.items() if value is not None})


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
