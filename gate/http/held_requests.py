"""Serves agents' requests on the decision threads, and lets a held call wait without one."""

import io
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from a2wsgi.wsgi import build_environ

from gate.http.approval_wait import answer_arrives
from gate.http.asgi import Receive, Scope, Send, TooLargeError, read_body, respond, unless_gone
from gate.http.threads import in_turn
from gate.services.decisions import MAX_CALL_BYTES

# Set by the view as "APPROVAL SECONDS". It never leaves the process.
HOLD_HEADER = "Trigate-Hold"


@dataclass(slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes


class HoldingApplication:
    """Runs a request through Django's WSGI handler in one hop, and again if a person answers while it waits."""

    def __init__(self, django: Callable[..., Any]) -> None:
        self.django = django

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await read_body(receive, MAX_CALL_BYTES)
        except TooLargeError as error:
            return await respond(send, 413, json.dumps({"detail": str(error)}).encode())
        if body is None:
            return None
        reply = await self._ask(scope, body)
        if hold := reply.headers.get(HOLD_HEADER):
            approval_id, seconds = hold.split()
            # Asking again spends the approval, so a client that has gone must not.
            if await unless_gone(answer_arrives(approval_id, float(seconds)), receive):
                reply = await self._ask(scope, body)
        reply.headers.pop(HOLD_HEADER, None)
        return await respond(send, reply.status, reply.body, reply.headers)

    def _ask(self, scope: Scope, body: bytes) -> Awaitable[Reply]:
        return in_turn(lambda: self._run(scope, body))

    def _run(self, scope: Any, body: bytes) -> Reply:
        stream: Any = io.BytesIO(body)
        response = self.django({**build_environ(scope, stream), "CONTENT_LENGTH": str(len(body))}, lambda *_: None)
        try:
            return Reply(response.status_code, dict(response.items()), response.content)
        finally:
            response.close()
