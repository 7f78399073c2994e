"""Carries a cancellation to the worker that has the call."""

import hashlib

from gate import events, sql
from gate.http.threads import on_decision_thread
from gate.models import Event
from gate.proxy import rpc
from gate.proxy.requests import Request

_TOPIC = "gateway.cancellations"
_RECHECK_SECONDS = 5


def handle_of(request: Request, request_id: object) -> str:
    """Names a legacy request. Empty without a session: two clients of one agent count their ids alike."""
    if not request.client.session or not rpc.is_id(request_id):
        return ""
    return hashlib.sha256(rpc.encode([request.caller.agent_id, request.client.session, request_id])).hexdigest()


def cancel(handle: str) -> None:
    if handle:
        with sql.writing():
            events.publish(_TOPIC, handle)


def is_cancelled(handle: str) -> bool:
    return bool(handle) and Event.objects.filter(topic=_TOPIC, subject=handle).exists()


async def cancellation(handle: str) -> None:
    """Returns once it is cancelled, even if that was before this began to listen."""
    async with events.listen(_TOPIC, handle) as listener:
        while not await on_decision_thread(is_cancelled, handle):
            await listener.next(_RECHECK_SECONDS)
