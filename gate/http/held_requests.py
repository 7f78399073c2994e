"""Serves the routes that decide calls on the decision threads, and lets a held call wait without one."""

import io
from collections.abc import Callable
from typing import Any
from uuid import UUID

from a2wsgi.wsgi import build_environ
from django.http import HttpResponse
from rest_framework.response import Response

from gate.http.approval_wait import answer_arrives
from gate.http.asgi import Receive, Scope, Send, read_body, respond, unless_gone
from gate.http.threads import run_within_quota


class DecisionResponse(Response):
    """A decision, with the approval that it needs, if any, and the seconds that its caller will wait for that."""

    def __init__(self, data: Any, *, approval_id: UUID | None, wait: float) -> None:
        super().__init__(data)
        self.approval_id, self.wait = approval_id, wait


class DecisionApplication:
    """Runs a request through Django's WSGI handler, middleware included. A view cannot wait, so the wait is here."""

    def __init__(self, django: Callable[..., HttpResponse]) -> None:
        self._django = django

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (body := await read_body(receive)) is None:
            return
        response = await run_within_quota(lambda: self._respond(scope, body))
        if await _is_answered_in_time(response, receive):
            # The call is decided again, which spends the approval and sees a key or grant revoked in the meantime.
            response = await run_within_quota(lambda: self._respond(scope, body))
        await respond(send, response.status_code, response.content, dict(response.items()))

    def _respond(self, scope: Any, body: bytes) -> HttpResponse:
        stream: Any = io.BytesIO(body)
        response = self._django({**build_environ(scope, stream), "CONTENT_LENGTH": str(len(body))}, lambda *_: None)
        # Closing the response checks this thread's database connection.
        response.close()
        return response


async def _is_answered_in_time(response: HttpResponse, receive: Receive) -> bool:
    """False if the client leaves first, so that the approval is not spent on a reply that nobody reads."""
    if not (isinstance(response, DecisionResponse) and response.approval_id and response.wait):
        return False
    return bool(await unless_gone(answer_arrives(str(response.approval_id), response.wait), receive))
