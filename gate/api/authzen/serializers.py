"""AuthZEN's shapes. Unlike our own API's, they ignore unknown fields, as the standard requires."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from gate.http.fields import AnyJson, AnyText, Flag, Identifier
from registry.models import Agent

MAX_EVALUATIONS = 100
# Each semantic, with the decision that ends a batch.
STOPS_AT = {"execute_all": None, "deny_on_first_deny": False, "permit_on_first_permit": True}

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


@extend_schema_field(OpenApiTypes.OBJECT)
class AnyObject(serializers.JSONField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Expected an object.")
        return data


@extend_schema_serializer(component_name="AuthzenCall")
class CallSerializer(serializers.Serializer[Any]):
    """What Trigate reads from `resource.properties`, `action.properties` and `context`. Other keys are ignored."""

    arguments = AnyJson(**_OPTIONAL, help_text="Exactly those that the tool will get; `{}` if there are none.")
    conversation = Identifier(**_OPTIONAL)
    server = Identifier(**_OPTIONAL, help_text="If `resource.id` is the tool's bare name.")
    call_id = Identifier(**_OPTIONAL)
    background = Flag(**_OPTIONAL)
    attended = Flag(**_OPTIONAL)
    model_tier = serializers.ChoiceField(Agent.ModelTier.values, **_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenSubject")
class SubjectSerializer(serializers.Serializer[Any]):
    type = AnyText(help_text="With `agent`, the id must name the key's own agent. No other type changes the decision.")
    id = AnyText()
    properties = AnyObject(**_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenAction")
class ActionSerializer(serializers.Serializer[Any]):
    name = AnyText(help_text="`tools/call`.")
    properties = CallSerializer(**_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenResource")
class ResourceSerializer(serializers.Serializer[Any]):
    type = AnyText(help_text="`tool`.")
    id = AnyText(help_text="As `server/tool` or `server__tool`.")
    properties = CallSerializer(**_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenEvaluation")
class EvaluationSerializer(serializers.Serializer[Any]):
    subject = SubjectSerializer()
    action = ActionSerializer()
    resource = ResourceSerializer()

    def get_fields(self) -> dict[str, Any]:
        # A serializer has a `context` of its own, so the field cannot be an attribute.
        return {**super().get_fields(), "context": CallSerializer(**_OPTIONAL)}


@extend_schema_serializer(component_name="AuthzenOptions")
class OptionsSerializer(serializers.Serializer[Any]):
    evaluations_semantic = serializers.ChoiceField(list(STOPS_AT), **_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenEvaluations")
class BatchSerializer(EvaluationSerializer):
    """The top-level keys are defaults. An item's own key replaces the default as a whole."""

    subject = SubjectSerializer(**_OPTIONAL)
    action = ActionSerializer(**_OPTIONAL)
    resource = ResourceSerializer(**_OPTIONAL)
    options = OptionsSerializer(**_OPTIONAL)
    evaluations = serializers.ListField(child=AnyJson(allow_null=True), max_length=MAX_EVALUATIONS, **_OPTIONAL)


@extend_schema_serializer(component_name="AuthzenDecision")
class AnswerSerializer(serializers.Serializer[Any]):
    decision = serializers.BooleanField(help_text="False for a held call too.")

    def get_fields(self) -> dict[str, Any]:
        told = "The decision as `POST /api/v1/decisions` gives it, or `error` with a `status` and a `message`."
        return {**super().get_fields(), "context": AnyObject(help_text=told)}


@extend_schema_serializer(component_name="AuthzenDecisions")
class AnswersSerializer(serializers.Serializer[Any]):
    evaluations = AnswerSerializer(many=True)


@extend_schema_serializer(component_name="AuthzenMetadata")
class MetadataSerializer(serializers.Serializer[Any]):
    policy_decision_point = serializers.URLField()
    access_evaluation_endpoint = serializers.URLField()
    access_evaluations_endpoint = serializers.URLField()
