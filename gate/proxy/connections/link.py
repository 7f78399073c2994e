"""One open connection. A task of its own holds it, so no caller's cancellation can end it."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

import anyio
import mcp  # noqa: F401
from mcp.shared import inbound

from gate.proxy.connections.exchange import SESSION_WORDS, Exchange
from gate.proxy.connections.requests import READ_LISTS, Disconnection, Json, Request, Silence
from registry import resources
from registry.mcp.connection import Connection, connect
from registry.mcp.discovery.pages import Reader, offers_read, tools_read
from registry.mcp.discovery.validation import fingerprints, name_of
from registry.mcp.errors import UpstreamError, UpstreamFailure, UpstreamRpcError
from registry.mcp.server_spec import ServerSpec

# A web server can be replaced under an open connection without a sign.
RELIST_SECONDS = 300
PROBE_SECONDS = 5.0
# A server may announce changes without end.
FOLLOW_PAUSE_SECONDS = 1.0
_LOST = "The connection to the server was lost."

logger = logging.getLogger(__name__)


class Link:
    def __init__(
        self,
        spec: ServerSpec,
        *,
        after: "Link | None",
        on_listed: Callable[[dict[str, str]], None],
        on_changed: Callable[[], None],
        on_revealed: Callable[[list[Any], set[str]], None],
    ) -> None:
        self.spec, self.on_listed, self.on_changed, self.on_revealed = spec, on_listed, on_changed, on_revealed
        # Why it has ended; empty while it lives.
        self.ending = ""
        self.has_opened = False
        self.ended_at = math.inf
        self.users = 0
        self.fingerprints: dict[str, str] = {}
        # The tools that it lists now and did not list when it opened.
        self._revealed: set[str] = set()
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        self._connection: Connection | None = None
        self._listed_until, self._changes = 0.0, 0
        self._reader, self._listing = Reader(), asyncio.Lock()
        self._settled, self._scope = asyncio.Event(), anyio.CancelScope()
        self._is_stopping = asyncio.Event()
        self._probe: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._following: asyncio.Task[None] | None = None
        self.task: asyncio.Task[None] = asyncio.create_task(
            self._hold(after.task if after else None), context=Context()
        )

    async def ready(self, request: Request) -> None:
        """Waits until the connection is open and `fingerprints` is current."""
        if not self._settled.is_set():
            await self._settled.wait()
        if not self.ending and time.monotonic() > self._listed_until:
            try:
                await self._list()
            except UpstreamError as error:
                is_idle = self._connection and not self._connection.multiplexer.calls
                if is_idle:
                    self.close(str(error))
                raise request.failure(self.ending or str(error)) from None
        if self.ending:
            raise request.failure(self.ending)

    async def call(self, request: Request) -> Json:
        assert self._connection
        if request.method == READ_LISTS:
            return await self._pages(self._connection, request)
        header_map = self._header_maps.get(request.params["name"], {}) if request.method == "tools/call" else {}
        exchange = Exchange(self._connection, request, header_map)
        try:
            return await exchange.result()
        except Disconnection:
            self.close(_LOST, patiently=True)
            raise
        except Silence:
            if not self._probe or self._probe.done():
                self._probe = asyncio.create_task(self._close_if_hung(request))
            raise
        except (UpstreamFailure, UpstreamRpcError) as error:
            if not (exchange.may_mean_lost_session(error) and await self._refuses_ping_too(request, error)):
                raise
            self.close(_LOST, patiently=True)
            if exchange.status != HTTPStatus.BAD_REQUEST:
                raise
            raise Disconnection(self.spec.name, _LOST, may_have_run=False) from None

    def close(self, cause: str, *, patiently: bool = False) -> None:
        """Takes no more calls. Those under way fail with this cause, or if `patiently` may finish first."""
        self.ending, self.ended_at = self.ending or cause, min(self.ended_at, time.monotonic())
        self._settled.set()
        if patiently and self.has_opened and self.users:
            return
        self._is_stopping.set()
        if self._connection:
            self._connection.multiplexer.close(self.ending)
        if not self.has_opened:
            self._scope.cancel()

    def leave(self) -> None:
        self.users -= 1
        if self.ending and not self.users:
            self.close(self.ending)

    async def _hold(self, earlier: asyncio.Task[None] | None) -> None:
        try:
            if earlier:
                # Its process may hold a lock or a port that this one needs.
                await asyncio.wait([earlier])
                earlier = None
            with self._scope:
                async with connect(self.spec, middleware=[self._reader.set_entries_aside]) as connection:
                    self._connection = connection
                    connection.multiplexer.on_list_changed = self._on_list_changed
                    await self._list()
                    self.has_opened = True
                    connection.multiplexer.on_closed = lambda: self._on_closed(connection)
                    if connection.multiplexer.is_closed:
                        self._on_closed(connection)
                    self._settled.set()
                    await self._is_stopping.wait()
        except UpstreamError as error:
            self.close(str(error))
        except Exception as error:
            # Its text could quote a secret.
            logger.error("The connection to %s broke with %s.", self.spec.name, type(error).__name__)
        finally:
            self.close("The connection to the server has closed.")
            for task in filter(None, (self._probe, self._listening, self._following)):
                task.cancel()

    def _on_closed(self, connection: Connection) -> None:
        self.close(self.spec.redactor.line(connection.failure.cause or "The server closed the connection."))

    async def _list(self) -> None:
        assert self._connection
        async with self._listing:
            if self.ending or time.monotonic() <= self._listed_until:
                return
            changes = self._changes
            try:
                self._listen(self._connection)
                async with asyncio.timeout(self.spec.timeout_seconds):
                    entries, _ = await self._reader.read(self._connection, resources.TOOL)
            except Exception as error:
                # A client that is closing raises more than the protocol's errors.
                raise self._connection.explain(error) from None
            earlier = self.fingerprints
            self.fingerprints, self._header_maps = await asyncio.to_thread(_digest, entries, self.spec)
            if self.has_opened:
                self._revealed |= self.fingerprints.keys() - earlier.keys()
                if news := {name for name in self._revealed if self.fingerprints.get(name) != earlier.get(name)}:
                    self.on_revealed(entries, news)
            if changes == self._changes:
                self._listed_until = math.inf if self.spec.transport == "stdio" else time.monotonic() + RELIST_SECONDS
            self.on_listed(self.fingerprints)

    def _on_list_changed(self, method: str) -> None:
        if method == "notifications/tools/list_changed":
            self._doubt_list()
            if self.has_opened and (not self._following or self._following.done()):
                self._following = asyncio.create_task(self._follow_changes(), context=Context())
        # Many servers announce their lists as they start.
        if self.has_opened:
            self.on_changed()

    async def _follow_changes(self) -> None:
        """Lists at once, since no call may follow before a person has reviewed what was revealed."""
        seen = None
        # After a failure the list stays in doubt, so the next call reads it and reports the cause.
        with suppress(UpstreamError):
            while seen != self._changes:
                seen = self._changes
                await self._list()
                await asyncio.sleep(FOLLOW_PAUSE_SECONDS)

    async def _pages(self, connection: Connection, request: Request) -> Json:
        """What a sync would have read from a process of its own."""
        async with self._listing:
            try:
                async with asyncio.timeout(self.spec.timeout_seconds):
                    pages = await tools_read(self._reader, connection)
                await offers_read(self._reader, connection, pages, self.spec.timeout_seconds)
            except Exception as error:
                raise request.failure(str(connection.explain(error))) from None
        pages.entries = [entry for entry in pages.entries if name_of(entry) not in self._revealed]
        return asdict(pages)

    def _doubt_list(self) -> None:
        self._listed_until, self._changes = 0.0, self._changes + 1

    def _listen(self, connection: Connection) -> None:
        """A 2026-07-28 server announces changes only to those who subscribe. The multiplexer sees them pass."""
        client = connection.client
        offered = client.server_capabilities
        kinds = {"tools": offered.tools, "prompts": offered.prompts, "resources": offered.resources}
        wanted: dict[str, Any] = {
            f"{kind}_list_changed": True for kind, has in kinds.items() if has and has.list_changed
        }

        async def listen() -> None:
            # Without the subscription, the list is still read again from time to time.
            with suppress(Exception):
                async with client.listen(**wanted) as events:
                    try:
                        async for _ in events:
                            pass
                    finally:
                        self._doubt_list()

        if wanted and connection.is_modern and (not self._listening or self._listening.done()):
            self._listening = asyncio.create_task(listen(), context=Context())

    async def _close_if_hung(self, after: Request) -> None:
        """A server that is stuck on one call would make every later one wait out its time limit too."""
        if isinstance(await self._ping(after), TimeoutError | UpstreamFailure):
            self.close("The server stopped answering.", patiently=True)

    async def _refuses_ping_too(self, after: Request, error: Exception) -> bool:
        """Servers word a forgotten session in many ways, and some put the method or the request's id in."""
        refusal = await self._ping(after)
        said = [str(error), str(refusal)]
        return refusal is not None and (said[0] == said[1] or all(map(SESSION_WORDS.search, said)))

    async def _ping(self, after: Request) -> Exception | None:
        """Returns what went wrong, if anything."""
        assert self._connection
        method = "server/discover" if self._connection.is_modern else "ping"
        probe = Exchange(self._connection, Request(after.agent_id, after.server, None, method, {}), {})
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await probe.result()
        except (TimeoutError, UpstreamFailure, UpstreamRpcError) as error:
            return error
        return None


def _digest(entries: list[Any], spec: ServerSpec) -> tuple[dict[str, str], dict[str, dict[tuple[str, ...], str]]]:
    """Each tool's fingerprint, and the arguments that it wants repeated in HTTP headers."""
    found = fingerprints(entries, spec.redactor)
    header_maps = {}
    for entry in entries if spec.transport == "http" else ():
        is_sound = isinstance(entry, dict) and found.get(str(entry.get("name")))
        if is_sound and not inbound.find_invalid_x_mcp_header(entry.get("inputSchema")):
            header_maps[entry["name"]] = inbound.x_mcp_header_map(entry.get("inputSchema"))
    return found, header_maps
