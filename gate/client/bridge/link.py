"""The gate's side of the bridge: each message is one HTTP request to `/mcp`."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2

from gate.client import transport
from gate.client.bridge.headers import Headers
from gate.client.bridge.messages import META_PREFIX, Message, mapping
from gate.client.on_demand import start_gate
from gate.client.settings import ClientError, Settings

Emit = Callable[[Message], None]

# These may wait for a person or a slow server. The gate limits them, and the client can cancel them.
CALLS = ("tools/call", "resources/read", "prompts/get", "tasks/result")
LISTEN = "subscriptions/listen"
_LISTS = ("tools", "resources", "prompts")
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 5


class SessionEndedError(ClientError):
    pass


class UnreachableError(ClientError):
    """No connection was made, so nothing was sent."""


class Link:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient, emit: Emit) -> None:
        self._settings, self._http, self._emit = settings, http, emit
        self._headers = Headers()
        self._greeting: Message | None = None
        self._capabilities: dict[str, Any] = {}
        self._renewing = asyncio.Lock()

    async def send(self, message: Message) -> Message | None:
        """The answer, if the message is a request. What the gate says meanwhile is emitted."""
        try:
            return await self._send(message)
        except UnreachableError:
            if not (message.is_request and await asyncio.to_thread(start_gate, self._settings)):
                raise
            return await self._send(message)

    async def _send(self, message: Message) -> Message | None:
        if message.method == LISTEN and message.is_request:
            return await self._subscribe(message)
        if message.method == "tools/call" and message.revision and not self._headers.knows_tools:
            await self._learn_tools(message)
        session = self._headers.session
        try:
            return await self._post(message, self._emit)
        except SessionEndedError:
            await self._renew(session)
            if message.method == "ping" or message.method.endswith("/list"):
                return await self._post(message, self._emit)
            raise

    async def listen(self) -> None:
        """Relays a legacy session's notices for as long as the gate offers them, across its restarts."""
        changing = [name for name in _LISTS if mapping(self._capabilities.get(name)).get("listChanged")]
        pause, is_first = _FIRST_PAUSE_SECONDS, True
        while True:
            session = self._headers.session
            headers = self._headers.of_session() | {"Accept": "text/event-stream"}
            with suppress(ClientError):
                async with self._open("GET", headers, patient=True) as response:
                    if response.status_code == 405:
                        return
                    if response.status_code == 404 and session:
                        await self._renew(session)
                    elif _is_stream(response):
                        pause = _FIRST_PAUSE_SECONDS
                        self._announce([] if is_first else changing, {})
                        async for notice in _events(response):
                            self._emit(notice)
            is_first = False
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    async def close(self) -> None:
        if self._headers.session:
            with suppress(ClientError, TimeoutError):
                async with asyncio.timeout(1), self._open("DELETE", self._headers.of_session()):
                    pass

    async def _subscribe(self, request: Message) -> Message | None:
        """A client on a pipe cannot see the gate restart, so its subscription is taken out again for it."""
        granted: dict[str, Any] | None = None
        pause = _FIRST_PAUSE_SECONDS

        def relay(notice: Message) -> None:
            nonlocal granted, pause
            if notice.method != "notifications/subscriptions/acknowledged":
                self._emit(notice)
            elif granted is None:
                granted = mapping(notice.params.get("notifications"))
                self._emit(notice)
            else:
                pause = _FIRST_PAUSE_SECONDS
                changing = [name for name in _LISTS if granted.get(f"{name}ListChanged")]
                self._announce(changing, {"_meta": {f"{META_PREFIX}subscriptionId": request.id}})

        while True:
            try:
                answer = await self._post(request, relay)
                if granted is None:
                    return answer
            except ClientError:
                if granted is None:
                    raise
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def _announce(self, lists: Iterable[str], params: dict[str, Any]) -> None:
        """These may have changed while the gate was out of reach."""
        for name in lists:
            self._emit(Message.of(method=f"notifications/{name}/list_changed", params=params))

    async def _learn_tools(self, call: Message) -> None:
        """A client may call from a list that it has kept, but a call's headers depend on the tool's schema."""
        params: dict[str, Any] = {"_meta": {k: v for k, v in call.meta.items() if k.startswith(META_PREFIX)}}
        while True:
            page = await self._post(Message.of(id=uuid.uuid4().hex, method="tools/list", params=params), self._emit)
            cursor = page.result.get("nextCursor") if page else None
            if cursor is None or cursor == params.get("cursor"):
                return
            params["cursor"] = cursor

    async def _renew(self, ended: str) -> None:
        async with self._renewing:
            if self._greeting and self._headers.session == ended:
                await self._post(self._greeting, self._emit)
                await self._post(Message.of(method="notifications/initialized"), self._emit)

    async def _post(self, message: Message, emit: Emit) -> Message | None:
        headers = self._headers.of(message)
        async with self._open("POST", headers, message.raw, patient=message.method in (*CALLS, LISTEN)) as response:
            if response.status_code == 404 and "Mcp-Session-Id" in headers:
                raise SessionEndedError("Trigate had ended the session, so this request did not run. Try it again.")
            if response.is_success and not message.is_request:
                await response.aread()
                return None
            answer = await (self._streamed(response, emit) if _is_stream(response) else self._whole(response, message))
        if message.method == "initialize" and answer.result:
            self._greeting, self._capabilities = message, mapping(answer.result.get("capabilities"))
            self._headers.session = response.headers.get("Mcp-Session-Id", "")
            self._headers.agreed_revision = str(answer.result.get("protocolVersion", ""))
        elif message.method == "tools/list" and answer.result:
            self._headers.note_tools(answer.result)
        return answer if message.is_request else None

    async def _streamed(self, response: httpx2.Response, emit: Emit) -> Message:
        async for message in _events(response):
            if message.is_response:
                return message
            emit(message)
        raise ClientError(transport.explain_silence(self._settings))

    async def _whole(self, response: httpx2.Response, request: Message) -> Message:
        answer = Message.read(await response.aread())
        if not (answer and answer.is_response) or response.status_code == 401 or 300 <= response.status_code < 400:
            raise ClientError(transport.explain_response(self._settings, response))
        # A refusal that came before the gate read the request has no id.
        return answer if answer.id == request.id else Message.of(**answer.body | {"id": request.id})

    @asynccontextmanager
    async def _open(
        self, method: str, headers: dict[str, str], content: bytes | None = None, *, patient: bool = False
    ) -> AsyncIterator[httpx2.Response]:
        seconds = self._settings.timeout
        timeout = httpx2.Timeout(seconds, read=None if patient else seconds)
        headers = headers | transport.authorization(self._settings)
        try:
            async with self._http.stream(method, "/mcp", headers=headers, content=content, timeout=timeout) as response:
                yield response
        except httpx2.HTTPError as error:
            kind = UnreachableError if isinstance(error, httpx2.ConnectError) else ClientError
            raise kind(transport.explain_failure(self._settings, error)) from None


def _is_stream(response: httpx2.Response) -> bool:
    return response.is_success and response.headers.get("Content-Type", "").startswith("text/event-stream")


async def _events(response: httpx2.Response) -> AsyncIterator[Message]:
    # The gate limits a result's size itself.
    async for event in httpx2.EventSource(response, max_event_size=None):
        if message := Message.read(event.data.encode()):
            yield message
