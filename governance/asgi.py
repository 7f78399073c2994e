"""The ASGI application.

Django's own ASGI handler makes a thread and a database connection for each request, so HTTP goes through its
WSGI handler on fixed threads instead. Agents' decisions have threads of their own, which no page can fill.
"""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")
_django: Any = get_wsgi_application()

from gate.api.holding import HoldingApplication  # noqa: E402
from gate.pages.routing import websocket_application  # noqa: E402
from gate.proxy import upstreams  # noqa: E402
from gate.proxy.application import gateway  # noqa: E402
from gate.web import Receive, Scope, Send  # noqa: E402

_pages: Any = WSGIMiddleware(_django, workers=6)
_doors: dict[str, Any] = {"/api/v1/decisions": HoldingApplication(_django), "/mcp": gateway, "/mcp/": gateway}


async def _http(scope: Scope, receive: Receive, send: Send) -> None:
    await _doors.get(scope["path"], _pages)(scope, receive, send)


async def _lifespan(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await upstreams.close()
    await send({"type": "lifespan.shutdown.complete"})


application = ProtocolTypeRouter({"lifespan": _lifespan, "http": _http, "websocket": websocket_application})
