"""Calls an agent's view with no middleware around it.

Agents' routes take a bearer key and answer JSON, so sessions, CSRF, messages and static files have no work there,
and would cost a quarter of each decision.
"""

from functools import lru_cache
from typing import Any

from django.core.handlers.wsgi import WSGIRequest
from django.urls import resolve
from rest_framework.response import Response

_resolve = lru_cache(maxsize=16)(resolve)


def direct_handler(environ: dict[str, Any], start_response: object) -> Response:
    """Stands in for Django's WSGI handler, for DRF views alone. Closing the response checks the connection."""
    request = WSGIRequest(environ)
    match = _resolve(request.path_info)
    response: Response = match.func(request, *match.args, **match.kwargs)
    response["X-Content-Type-Options"] = "nosniff"
    response.render()
    return response
