"""JSON in, JSON out, and every error as a `detail` that names its cause."""

import logging
from collections.abc import Mapping
from typing import IO, Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, status
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.views import exception_handler

from gate.http.asgi import TooLargeError
from gate.policy import strict_json
from gate.services import approvals
from gate.services.rates import RateLimitedError
from gate.services.results import NotAllowedError

logger = logging.getLogger(__name__)

_STATUSES: dict[type[Exception], int] = {
    approvals.AnswerNotOfferedError: status.HTTP_400_BAD_REQUEST,
    approvals.NotAnApproverError: status.HTTP_403_FORBIDDEN,
    approvals.AlreadyAnsweredError: status.HTTP_409_CONFLICT,
    NotAllowedError: status.HTTP_409_CONFLICT,
    TooLargeError: status.HTTP_413_REQUEST_ENTITY_TOO_LARGE,
}


class StrictJsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            value = strict_json.parse(stream.read())
        except strict_json.JsonError as error:
            raise exceptions.ParseError(str(error)) from None
        if not isinstance(value, dict):
            raise exceptions.ParseError("The request must be a JSON object.")
        return value


class AsciiJsonRenderer(JSONRenderer):
    # Arguments may hold lone surrogates, which UTF-8 cannot carry.
    ensure_ascii = True


class AlwaysJson(BaseContentNegotiation):
    """`curl -d` says that it sends a form; the body is read as JSON all the same."""

    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def describe_error(error: Exception, context: dict[str, Any]) -> Response:
    if type(error) in _STATUSES:
        return Response({"detail": str(error)}, _STATUSES[type(error)])
    if isinstance(error, RateLimitedError):
        return Response({"detail": str(error)}, 429, headers={"Retry-After": str(error.retry_after)})
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database is unavailable: %s", error)
        return Response({"detail": "The database is unavailable, so nothing was decided or changed."}, 503)
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": _sentences(error.detail)}, status.HTTP_400_BAD_REQUEST)
    if response := exception_handler(error, context):
        return response
    logger.error("A request failed", exc_info=error)
    return Response({"detail": "The gate failed; the cause is in its log. Treat the call as denied."}, 500)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such route. Routes have no trailing slash; see /api/docs."}, status=404)


def _sentences(detail: object) -> str:
    if isinstance(detail, Mapping):
        return " ".join(f"{field}: {_sentences(problem)}" for field, problem in detail.items())
    return " ".join(map(_sentences, detail)) if isinstance(detail, list) else str(detail)
