"""One call on an open connection, in either era of the protocol."""

import asyncio
import math
import re
import time
from typing import Any

import httpx2
from mcp import MCPError
from mcp.shared import inbound
from mcp.shared.exceptions import SessionNotFoundError
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCError, JSONRPCRequest, JSONRPCResponse

from gate.proxy.connections.requests import ANSWER_SECONDS, Disconnection, Json, Request, Silence
from registry.mcp.connection import IDENTITY, Connection
from registry.mcp.errors import UpstreamRpcError
from registry.mcp.multiplexer import Call
from registry.mcp.transport import TransportFailure, is_too_deep

_RESERVED = "io.modelcontextprotocol/"
_CLIENT_INFO = {"name": IDENTITY.name, "version": IDENTITY.version}
_MAX_ROUNDS = 10
_MAX_QUESTIONS = 16
# These turn a request away before any tool sees it.
_TURNED_AWAY = frozenset({401, 403, 404, 405, 413, 415, 429})
SESSION_WORDS = re.compile(r"session|initiali[sz]", re.IGNORECASE)
# What the SDK says in the server's place when an HTTP answer is not one.
_STAND_INS = ("Failed to parse ", "Unexpected content type", "SSE stream ", "server answered a request with 202")


class Exchange:
    def __init__(self, connection: Connection, request: Request, header_map: dict[tuple[str, ...], str]) -> None:
        self.connection, self.request, self.header_map = connection, request, header_map
        self.spec, self.multiplexer = connection.spec, connection.multiplexer
        self.protocol, self.is_modern = connection.protocol, connection.is_modern
        self.questions: dict[Any, asyncio.Task[None]] = {}
        self.seconds_left = self.spec.timeout_seconds
        self.has_begun = False
        # The HTTP status of the answer, if that was an error.
        self.status = 0

    async def result(self) -> Json:
        params = self.request.params
        for _ in range(_MAX_ROUNDS):
            result = await self._round(params)
            if not self.is_modern:
                # The field means nothing in the earlier revisions, and would be misread in the modern one.
                result.pop("resultType", None)
            if (kind := result.get("resultType", "complete")) == "complete":
                return self._cleaned(result)
            if kind != "input_required":
                raise self.request.failure(
                    "The server answered with a resultType that is not known.", may_have_run=True
                )
            self.has_begun = True
            questions = self._questions_in(result)
            if self.request.elicitation is not None and not self.request.on_elicit:
                return self._cleaned(result)
            params = {key: value for key, value in params.items() if key not in ("inputResponses", "requestState")}
            if questions:
                params["inputResponses"] = {key: await self.request.ask(each) for key, each in questions.items()}
            else:
                # The server only wants to be asked again.
                await asyncio.sleep(0.1)
            if result.get("requestState") is not None:
                params["requestState"] = result["requestState"]
        raise self.request.failure(f"The server still asked for input after {_MAX_ROUNDS} rounds.", may_have_run=True)

    def may_mean_lost_session(self, error: Exception) -> bool:
        if self.is_modern or self.spec.transport != "http":
            return False
        return bool(SESSION_WORDS.search(str(error))) if self.status < 400 else self.status != 429

    def _questions_in(self, result: Json) -> dict[str, Json]:
        match result.get("inputRequests") or {}:
            case dict(asked) if len(asked) <= _MAX_QUESTIONS and all(map(_is_question, asked.values())):
                return {key: self.spec.redactor.redact_answer(each["params"]) for key, each in asked.items()}
        raise self.request.failure("The server asked for input of a kind that is not relayed.", may_have_run=True)

    def _cleaned(self, result: Json) -> Json:
        meta = result.get("_meta")
        if isinstance(meta, dict) and meta.pop(f"{_RESERVED}serverInfo", None) is not None and not meta:
            del result["_meta"]
        cleaned: Json = self.spec.redactor.redact_answer(result)
        return cleaned

    async def _round(self, params: Json) -> Json:
        call = self.call = self.multiplexer.open()
        self.limit = asyncio.timeout(self.spec.timeout_seconds)
        try:
            async with self.limit:
                try:
                    await self.multiplexer.send(
                        call, self.request.method, self._params(params, call), self._headers(params)
                    )
                except (ValueError, RecursionError):
                    raise self.request.failure(
                        "Its arguments cannot be written as JSON.", may_have_run=self.has_begun
                    ) from None
                return await self._answer(call)
        except TimeoutError:
            if not self.limit.expired():
                raise
            raise Silence(
                self.spec.name, str(self.connection.explain(TimeoutError(), TransportFailure())), may_have_run=True
            ) from None
        finally:
            while self.questions:
                question_id, asking = self.questions.popitem()
                asking.cancel()
                self.multiplexer.tell({"id": question_id, "result": {"action": "cancel"}})
            self.multiplexer.finish(call)

    def _params(self, params: Json, call: Call) -> Json:
        # Tasks are not relayed, so the server is asked for the result itself.
        sent = {key: value for key, value in params.items() if key not in ("_meta", "task")}
        given = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        meta = {key: value for key, value in given.items() if key != "progressToken" and not key.startswith(_RESERVED)}
        if self.request.on_progress:
            meta["progressToken"] = call.id
        if self.is_modern:
            elicitation = self.request.elicitation
            meta[f"{_RESERVED}protocolVersion"] = self.protocol
            meta[f"{_RESERVED}clientInfo"] = _CLIENT_INFO
            meta[f"{_RESERVED}clientCapabilities"] = {} if elicitation is None else {"elicitation": elicitation}
        return sent | {"_meta": meta} if meta else sent

    def _headers(self, params: Json) -> dict[str, str]:
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: self.protocol}
        if self.is_modern and self.spec.transport == "http":
            headers[inbound.MCP_METHOD_HEADER] = self.request.method
            if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(self.request.method, "")), str):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            headers |= inbound.mcp_param_headers(self.header_map, params.get("arguments") or {})
        return headers

    async def _answer(self, call: Call) -> Json:
        while True:
            item = await call.inbox.get()
            if isinstance(item, TransportFailure):
                cause = self.spec.redactor.line(item.cause or "The connection to the server has closed.")
                raise self.request.failure(cause, may_have_run=call.is_sent or self.has_begun)
            message = item.message
            if isinstance(message, JSONRPCResponse):
                return message.result
            if isinstance(message, JSONRPCError):
                raise self._error(call, item, message)
            params = self.spec.redactor.redact_answer(message.params or {})
            if isinstance(message, JSONRPCRequest):
                self._ask(message.id, params)
            elif message.method == "notifications/cancelled":
                self._withdraw(params.get("requestId"))
            elif self.request.on_progress:
                await self.request.on_progress({key: value for key, value in params.items() if key != "progressToken"})

    def _ask(self, question_id: int | str, question: Json) -> None:
        async def relay() -> None:
            self.multiplexer.tell({"id": question_id, "result": await self.request.ask(question)})
            self._settle(question_id)

        if question_id in self.questions or len(self.questions) >= _MAX_QUESTIONS:
            self.multiplexer.tell({"id": question_id, "result": {"action": "cancel"}})
            return
        now = asyncio.get_running_loop().time()
        if not self.questions:
            self.call.asking_since = time.monotonic()
            self.seconds_left = (self.limit.when() or now) - now
            self.limit.reschedule(now + ANSWER_SECONDS + self.seconds_left)
        self.questions[question_id] = asyncio.create_task(relay())

    def _withdraw(self, question_id: object) -> None:
        if isinstance(question_id, int | str) and (asking := self.questions.get(question_id)):
            asking.cancel()
            self._settle(question_id)

    def _settle(self, question_id: int | str) -> None:
        if self.questions.pop(question_id, None) and not self.questions and not self.limit.expired():
            self.call.asking_since = math.inf
            self.limit.reschedule(asyncio.get_running_loop().time() + self.seconds_left)

    def _error(self, call: Call, item: SessionMessage, message: JSONRPCError) -> Exception:
        """The server's own error, or else what the HTTP transport reports in that form."""
        said, failure, redactor = message.error, call.failure, self.spec.redactor
        own = UpstreamRpcError(said.code, redactor.redact_credentials(said.message), redactor.redact_answer(said.data))
        if failure is None:
            return own
        self.status = failure.status
        network_error = getattr(item.metadata, "cause", None)
        cause = str(self.connection.explain(network_error or MCPError(said.code, said.message), failure))
        is_forgotten = getattr(item.metadata, "error_type", None) is SessionNotFoundError
        if is_forgotten or (
            isinstance(network_error, httpx2.ConnectError | httpx2.ConnectTimeout) and not failure.status
        ):
            return Disconnection(self.spec.name, cause, may_have_run=self.has_begun)
        # A 2026-07-28 server sends its own errors with these statuses.
        is_own = said.code == -32601 or failure.status == 400 if self.is_modern else False
        if (failure.cause and not is_own) or item.metadata or said.message.startswith(_STAND_INS) or is_too_deep(said):
            is_turned_away = failure.status in _TURNED_AWAY or 300 <= failure.status < 400
            return self.request.failure(cause, may_have_run=self.has_begun or not is_turned_away)
        return own


def _is_question(asked: object) -> bool:
    return (
        isinstance(asked, dict)
        and asked.get("method") == "elicitation/create"
        and isinstance(asked.get("params"), dict)
    )
