"""Carries out an exchange with the gate, blocking or awaiting.

An exchange is a generator that yields each request or pause and is sent the response, so that its logic is written
once for both.
"""

import asyncio
import ssl
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import httpx2

from gate.client.settings import Settings
from gate.client.transport import authorization, client_options

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Post:
    path: str
    body: bytes = field(repr=False)
    held_seconds: float = 0
    """How long the gate may hold it, on top of the time-out."""


@dataclass(frozen=True, slots=True)
class Pause:
    seconds: float


Reply = httpx2.Response | httpx2.HTTPError
Exchange = Generator[Post | Pause, Any, T]


class Connection:
    def __init__(self, settings: Settings, *, proxy: str | None, tls: ssl.SSLContext | None) -> None:
        self.settings = settings
        # A proxy that the environment happens to name would be shown the key and the arguments.
        self._options: dict[str, Any] = client_options(settings) | {
            "trust_env": False,
            "proxy": proxy,
            "verify": tls or httpx2.create_ssl_context(),
        }
        self._lock = threading.Lock()
        self._blocking: httpx2.Client | None = None
        self._pools: dict[asyncio.AbstractEventLoop, httpx2.AsyncClient] = {}

    def run(self, exchange: Exchange[T]) -> T:
        reply: Reply | None = None
        try:
            while True:
                step, reply = exchange.send(reply), None
                if isinstance(step, Pause):
                    time.sleep(step.seconds)
                else:
                    reply = self._post(step)
        except StopIteration as end:
            return cast(T, end.value)

    async def run_async(self, exchange: Exchange[T]) -> T:
        reply: Reply | None = None
        try:
            while True:
                step, reply = exchange.send(reply), None
                if isinstance(step, Pause):
                    await asyncio.sleep(step.seconds)
                else:
                    reply = await self._post_async(step)
        except StopIteration as end:
            return cast(T, end.value)

    def close(self) -> None:
        with self._lock:
            http, self._blocking = self._blocking, None
        if http:
            http.close()

    def open_pool(self) -> None:
        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            self._pools[loop] = httpx2.AsyncClient(**self._options)

    async def close_pool(self) -> None:
        if http := self._pools.pop(asyncio.get_running_loop(), None):
            await http.aclose()

    def _post(self, post: Post) -> Reply:
        with self._lock:
            http = self._blocking = self._blocking or httpx2.Client(**self._options)
        try:
            return http.post(post.path, **self._request(post))
        except httpx2.HTTPError as error:
            return error

    async def _post_async(self, post: Post) -> Reply:
        try:
            if pool := self._pools.get(asyncio.get_running_loop()):
                return await pool.post(post.path, **self._request(post))
            # A connection belongs to its event loop, and nobody has promised to close one on this loop.
            async with httpx2.AsyncClient(**self._options) as http:
                return await http.post(post.path, **self._request(post))
        except httpx2.HTTPError as error:
            return error

    def _request(self, post: Post) -> dict[str, Any]:
        return {
            "content": post.body,
            "headers": {"Content-Type": "application/json", **authorization(self.settings)},
            "timeout": httpx2.Timeout(self.settings.timeout, read=self.settings.timeout + post.held_seconds),
        }
