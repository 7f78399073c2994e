"""A decision and an error, as every entry point answers them."""

from typing import Any

from rest_framework import serializers

from gate.models import Approval, Decision
from gate.policy.model import Severity
from gate.policy.verdict import Reason

REASONS = [reason.value for reason in Reason]


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


class FindingSerializer(serializers.Serializer[Any]):
    reason = serializers.ChoiceField(REASONS)
    message = serializers.CharField()


class LossSerializer(serializers.Serializer[Any]):
    severity = serializers.ChoiceField([severity.value for severity in Severity])
    summary = serializers.CharField()


class HeldSerializer(serializers.Serializer[Approval]):
    id = serializers.UUIDField()
    url = serializers.URLField(help_text="Where a person answers.")
    expires_at = serializers.DateTimeField()


class DecisionSerializer(serializers.Serializer[Decision]):
    id = serializers.UUIDField()
    outcome = serializers.ChoiceField(Decision.Outcome.values)
    reason = serializers.ChoiceField(REASONS)
    message = serializers.CharField(help_text="For the model: what happened and what to do next.")
    findings = FindingSerializer(many=True)
    destructive = LossSerializer(allow_null=True)
    approval = HeldSerializer(allow_null=True)
