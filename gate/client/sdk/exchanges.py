"""What the client says to the gate, and when it may say it again."""

import json
import time
import uuid
from collections.abc import Mapping
from typing import Any

import httpx2

from gate.client.sdk.answers import Decision, decision_from
from gate.client.sdk.connection import Exchange, Pause, Post, Reply
from gate.client.sdk.errors import NoAnswerError, RateLimitedError
from gate.client.sdk.values import result_as_json
from gate.client.settings import Settings
from gate.client.transport import explain_failure, explain_response

_LONGEST_HOLD_SECONDS = 50
_RETRY_PAUSES = (0.1, 0.5)
_PASSING_STATUSES = (502, 503, 504)


def decide(settings: Settings, question: Mapping[str, Any], *, hold: float = 0) -> Exchange[Decision]:
    # Under one id, a retry after a lost reply gets the same decision and needs no second approval.
    body = {"call_id": uuid.uuid4().hex, **question} | ({"wait": hold} if hold else {})
    answer = yield from _send(settings, Post("/api/v1/decisions", _encoded(body), hold), is_repeatable=True)
    try:
        return decision_from(answer, question)
    except (LookupError, TypeError, ValueError):
        raise _not_trigate(settings) from None


def wait(settings: Settings, decision: Decision, seconds: float) -> Exchange[Decision]:
    deadline = time.monotonic() + seconds
    while decision.outcome == "ask":
        started = time.monotonic()
        hold = min(max(0, deadline - started), _LONGEST_HOLD_SECONDS)
        decision = yield from decide(settings, decision.question, hold=hold)
        now = time.monotonic()
        if now >= deadline:
            break
        if decision.outcome == "ask" and now - started < 1:
            # A gate that cannot hold the call answers at once.
            yield Pause(min(1, deadline - now))
    return decision


def report_prompt(settings: Settings, conversation: str, text: str) -> Exchange[None]:
    return _report(settings, "/api/v1/prompts", {"conversation": conversation, "text": text})


def report_result(settings: Settings, decision: Decision, result: object, *, is_error: bool) -> Exchange[None]:
    return _report(settings, f"/api/v1/decisions/{decision.id}/result", result_as_json(result, is_error=is_error))


def _report(settings: Settings, path: str, body: Mapping[str, Any]) -> Exchange[None]:
    answer = yield from _send(settings, Post(path, _encoded(body)), is_repeatable=False)
    if not (isinstance(answer, dict) and answer.get("recorded") is True):
        raise _not_trigate(settings)


def _encoded(body: Mapping[str, Any]) -> bytes:
    # A lone surrogate, which UTF-8 cannot carry, becomes its JSON escape.
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")


def _send(settings: Settings, post: Post, *, is_repeatable: bool) -> Exchange[Any]:
    reply: Reply = yield post
    for seconds in _RETRY_PAUSES:
        if not (isinstance(reply, httpx2.ConnectError) or (is_repeatable and _may_pass(reply))):
            break
        yield Pause(seconds)
        reply = yield post
    if isinstance(reply, httpx2.HTTPError) or reply.status_code != 200:
        raise _failure(settings, reply)
    try:
        return reply.json()
    except ValueError:
        raise _not_trigate(settings) from None


def _may_pass(reply: Reply) -> bool:
    if isinstance(reply, httpx2.Response):
        return reply.status_code in _PASSING_STATUSES
    return isinstance(reply, httpx2.NetworkError | httpx2.RemoteProtocolError)


def _failure(settings: Settings, reply: Reply) -> NoAnswerError:
    if isinstance(reply, httpx2.HTTPError):
        is_sent = isinstance(reply, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError)
        lost = f"The connection to Trigate at {settings.url} ended before an answer came."
        return NoAnswerError(lost if is_sent else explain_failure(settings, reply))
    # Whatever answers at a wrong address may quote the request.
    message = explain_response(settings, reply).replace(settings.key(), "[the key]")
    if reply.status_code == 429:
        seconds = reply.headers.get("Retry-After", "")
        return RateLimitedError(message, int(seconds) if seconds.isdecimal() else 1)
    return NoAnswerError(message, reply.status_code)


def _not_trigate(settings: Settings) -> NoAnswerError:
    return NoAnswerError(f"{settings.url} did not answer as Trigate does. Check TRIGATE_URL.", 200)
