"""/healthz, /livez, /readyz and /metrics.

The last three stand outside Django's handler, so they answer while the pages' threads are full, and under any host
name: an orchestrator or a scraper asks by address.
"""

import asyncio
import hmac
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.conf import settings
from django.db import Error, close_old_connections
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from gate.http.asgi import Receive, Scope, Send, bearer_secret, headers_of, respond
from governance.state import migration
from registry.models import PolicyVersion

DATABASE_SECONDS = 3.0
_NO_DATABASE = "The database does not answer."
_readiness_thread = ThreadPoolExecutor(1, "readiness")
_metrics_thread = ThreadPoolExecutor(1, "metrics")

R = TypeVar("R")
Answer = tuple[int, bytes, dict[str, str]]


def _probe(answer: Callable[[Scope], Awaitable[Answer]]) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] in ("GET", "HEAD"):
            status, body, headers = await answer(scope)
        else:
            status, body, headers = 405, _json(detail="Use GET."), {"allow": "GET, HEAD"}
        await respond(send, status, body, {"cache-control": "no-store", **headers})

    return application


async def _liveness(scope: Scope) -> Answer:
    return 200, _json(status="ok"), {}


async def _readiness(scope: Scope) -> Answer:
    if hindrance := await _asking_database(_readiness_thread, _hindrance, _NO_DATABASE):
        return 503, _json(status="unavailable", detail=hindrance), {}
    return 200, _json(status="ok"), {}


def _hindrance() -> str:
    applied = migration.applied_migrations()
    if migration.newer_migration(applied):
        return "A newer Trigate has migrated the database."
    return "" if migration.shipped_migrations() <= applied else "The database is not migrated."


async def _metrics(scope: Scope) -> Answer:
    if not settings.TRIGATE_METRICS_TOKEN:
        return 404, _json(detail="Metrics are off. Set TRIGATE_METRICS_TOKEN to turn them on."), {}
    token = bearer_secret(headers_of(scope).get("authorization", ""))
    if not hmac.compare_digest(token.encode(), settings.TRIGATE_METRICS_TOKEN.encode()):
        return 401, _json(detail="Send TRIGATE_METRICS_TOKEN as a bearer token."), {"www-authenticate": "Bearer"}
    from governance.server import metrics

    gauges = await _asking_database(_metrics_thread, metrics.database_gauges, None)
    return 200, metrics.exposition(gauges), {"content-type": "text/plain; version=0.0.4; charset=utf-8"}


async def _asking_database(thread: ThreadPoolExecutor, question: Callable[[], R], otherwise: R) -> R:
    def ask() -> R:
        close_old_connections()
        return question()

    try:
        return await asyncio.wait_for(asyncio.get_running_loop().run_in_executor(thread, ask), DATABASE_SECONDS)
    except (Error, TimeoutError):
        # Anyone may ask, so the database's own words, which name hosts and users, stay out.
        return otherwise


def _json(**fields: str) -> bytes:
    return json.dumps(fields).encode()


PROBES = {"/livez": _probe(_liveness), "/readyz": _probe(_readiness), "/metrics": _probe(_metrics)}


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        PolicyVersion.objects.exists()
    except Error:
        return JsonResponse({"status": "unavailable", "detail": _NO_DATABASE}, status=503)
    return JsonResponse({"status": "ok"})
