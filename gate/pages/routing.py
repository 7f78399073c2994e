"""The WebSocket side of the site."""

from typing import Any

from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

from gate.pages.consumers import ApprovalsConsumer, RefusingConsumer

_routes: list[Any] = [
    path("ws/approvals", ApprovalsConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", RefusingConsumer.as_asgi()),  # type: ignore[arg-type]
]

# The consumer reads the session itself, afresh before everything that it sends.
websocket_application = CookieMiddleware(URLRouter(_routes))
