import json
from collections.abc import Mapping
from typing import Any, cast

from django.conf import settings
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, PolymorphicProxySerializer, extend_schema
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gate.api.authzen import serializers
from gate.api.authzen.mapping import Json, details_of, evaluate, failed
from gate.api.views import errors
from gate.http.asgi import TooLargeError
from gate.http.authentication import IsAgent, agent_of
from gate.http.json_views import describe_error
from gate.services.callers import Caller
from gate.services.decisions import MAX_CALL_BYTES

_EVALUATION = serializers.EvaluationSerializer()
_BATCH = serializers.BatchSerializer()
_CALL = serializers.CallSerializer()

# Without one of these, an item would be judged more leniently than its defaults say.
_TIGHTENING = ("conversation", "background", "attended", "model_tier")
_ERRORS = {code: OpenApiResponse(str, told.description) for code, told in errors(400, 413, 429).items()}
_HEADERS = [
    OpenApiParameter("X-Request-ID", location="header", description="Echoed in the response."),
    OpenApiParameter("Trigate-Conversation", location="header", description="Another place for `conversation`."),
]


class AuthzenView(APIView):
    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        # In AuthZEN an error's body is a string.
        response.data = response.data["detail"]
        return response

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if request_id := request.headers.get("X-Request-ID"):
            response["X-Request-ID"] = request_id
        return super().finalize_response(request, response, *args, **kwargs)


class EvaluationView(AuthzenView):
    permission_classes = [IsAgent]

    @extend_schema(
        operation_id="authzen_evaluation",
        summary="Ask whether a call may run, in AuthZEN's terms",
        tags=["authzen"],
        parameters=_HEADERS,
        request=serializers.EvaluationSerializer,
        responses={200: serializers.AnswerSerializer, **_ERRORS},
    )
    def post(self, request: Request) -> Response:
        """A permit counts as a call that is made: it is logged, adds its labels and spends its approval."""
        return Response(_evaluate_one(request))


class EvaluationsView(AuthzenView):
    permission_classes = [IsAgent]

    @extend_schema(
        operation_id="authzen_evaluations",
        summary=f"Ask about up to {serializers.MAX_EVALUATIONS} calls, in order",
        tags=["authzen"],
        parameters=_HEADERS,
        request=serializers.BatchSerializer,
        responses={
            200: PolymorphicProxySerializer(
                "AuthzenBatchAnswer", [serializers.AnswersSerializer, serializers.AnswerSerializer], None
            ),
            **_ERRORS,
        },
    )
    def post(self, request: Request) -> Response:
        """Without `evaluations`, or with none in it, this is a single evaluation."""
        batch = _BATCH.run_validation(_body(request))
        if not batch.get("evaluations"):
            return Response(_evaluate_one(request))
        defaults = {
            name: batch[name] for name in ("subject", "action", "resource", "context") if batch.get(name) is not None
        }
        items = [_with_defaults(item, defaults) for item in batch["evaluations"]]
        _check_size(items)
        stops_at = serializers.STOPS_AT[(batch.get("options") or {}).get("evaluations_semantic") or "execute_all"]
        header = _header(request)
        expected = details_of(defaults, header)
        answers = []
        for item in items:
            answers.append(_evaluate_item(agent_of(request), item, header, expected))
            if answers[-1]["decision"] is stops_at:
                break
        return Response({"evaluations": answers})


class MetadataView(AuthzenView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(
        operation_id="authzen_metadata",
        summary="Find the AuthZEN routes",
        tags=["authzen"],
        responses=serializers.MetadataSerializer,
    )
    def get(self, request: Request) -> Response:
        base = settings.TRIGATE_PUBLIC_URL
        return Response(
            {
                "policy_decision_point": base,
                "access_evaluation_endpoint": f"{base}/access/v1/evaluation",
                "access_evaluations_endpoint": f"{base}/access/v1/evaluations",
            }
        )


def _body(request: Request) -> Json:
    if request.content_type.partition(";")[0].strip().lower() != "application/json":
        raise ParseError("Send a JSON object, with Content-Type: application/json.")
    return cast(Json, request.data)


def _header(request: Request) -> Json:
    # WSGI hands over a header's bytes as Latin-1. The gateway reads this one as UTF-8.
    name = request.headers.get("Trigate-Conversation", "").encode("latin-1").decode(errors="replace")
    return cast(Json, _CALL.run_validation({"conversation": name or None}))


def _evaluate_one(request: Request) -> Json:
    return evaluate(agent_of(request), _EVALUATION.run_validation(_body(request)), _header(request))


def _with_defaults(item: object, defaults: Json) -> object:
    if not isinstance(item, dict):
        return item
    return defaults | {name: value for name, value in item.items() if value is not None}


def _check_size(items: list[object]) -> None:
    """A default counts each time that it is used, since it is checked and logged each time."""
    size = 0
    for item in items:
        size += len(json.dumps(item, ensure_ascii=False, separators=(",", ":")))
        if size > MAX_CALL_BYTES:
            raise TooLargeError(MAX_CALL_BYTES)


def _evaluate_item(caller: Caller, item: object, header: Json, expected: Mapping[str, Any]) -> Json:
    """Whatever goes wrong is this item's error alone: the items before it are already decided."""
    try:
        if not isinstance(item, dict):
            raise ParseError("An evaluation must be a JSON object.")
        evaluation = _EVALUATION.run_validation(item)
        told = details_of(evaluation, header)
        if lost := [name for name in _TIGHTENING if name in expected and name not in told]:
            raise ValidationError({lost[0]: "This item replaces the default that holds it. Repeat it in the item."})
        return evaluate(caller, evaluation, header)
    except Exception as error:
        response = describe_error(error, {})
        return failed(response.status_code, response.data["detail"])
