"""A Channels layer on the database, which reaches every process without Redis. It has no groups."""

import asyncio
import json
import secrets
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

from channels.layers import BaseChannelLayer
from django.db import Error, connection
from django.utils import timezone

from gate import sql
from gate.models.worker_messages import LayerMessage
from registry.secrets import encryption

R = TypeVar("R")

SHORTEST_POLL_SECONDS = 0.002
# A message that nobody has taken by now was for a process that has ended.
KEEP_FOR = timedelta(minutes=1)

_database_thread = ThreadPoolExecutor(1, "trigate-layer")


@dataclass
class _Inbox:
    messages: deque[dict[str, Any]] = field(default_factory=deque)
    # The rows that have been read and not yet deleted.
    taken: list[int] = field(default_factory=list)
    prune_at: float = 0.0


class DatabaseLayer(BaseChannelLayer):
    """Stores each message encrypted until it is received. A channel has one receiver."""

    def __init__(self, idle_poll_seconds: float) -> None:
        super().__init__()
        self._idle_poll_seconds = idle_poll_seconds
        self._inboxes: dict[str, _Inbox] = {}
        self._active_at = 0.0
        self._sleepers: set[asyncio.Event] = set()

    async def new_channel(self, prefix: str = "") -> str:
        return prefix + secrets.token_hex(16)

    async def send(self, channel: str, message: dict[str, Any]) -> None:
        await _on_thread(_store, channel, message)
        # A reply is likely to follow, so the receivers of this process look for it at once.
        self._active_at = time.monotonic()
        for sleeper in self._sleepers:
            sleeper.set()

    async def receive(self, channel: str) -> dict[str, Any]:
        """Waits through an outage of the database."""
        inbox = self._inboxes.setdefault(channel, _Inbox())
        while not inbox.messages:
            with suppress(Error):
                await _on_thread(_fetch, channel, inbox)
            if not inbox.messages:
                await self._sleep()
        self._active_at = time.monotonic()
        return inbox.messages.popleft()

    async def close(self) -> None:
        await _on_thread(lambda: connection.close())

    async def _sleep(self) -> None:
        """Polling slows down as the silence grows, so it adds about a tenth to the time that a reply takes."""
        seconds = max((time.monotonic() - self._active_at) / 10, SHORTEST_POLL_SECONDS)
        self._sleepers.add(sleeper := asyncio.Event())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, self._idle_poll_seconds)):
                    await sleeper.wait()
        finally:
            self._sleepers.remove(sleeper)


def _on_thread(function: Callable[..., R], *args: object) -> asyncio.Future[R]:
    def run() -> R:
        try:
            return function(*args)
        except Error:
            connection.close()
            raise

    return asyncio.get_running_loop().run_in_executor(_database_thread, run)


def _store(channel: str, message: dict[str, Any]) -> None:
    ciphertext = encryption.encrypt(json.dumps(message))
    with sql.writing():
        LayerMessage.objects.create(channel=channel, ciphertext=ciphertext)


def _fetch(channel: str, inbox: _Inbox) -> None:
    """Deletes the rows of the previous fetch first, so that no message waits for its own deletion."""
    if time.monotonic() > inbox.prune_at:
        inbox.prune_at = time.monotonic() + KEEP_FOR.total_seconds()
        inbox.taken += LayerMessage.objects.filter(at__lt=timezone.now() - KEEP_FOR).values_list("pk", flat=True)
    if inbox.taken:
        with sql.writing():
            LayerMessage.objects.filter(pk__in=inbox.taken).delete()
        inbox.taken.clear()
    for pk, ciphertext in LayerMessage.objects.filter(channel=channel).order_by("pk").values_list("pk", "ciphertext"):
        inbox.taken.append(pk)
        with suppress(encryption.UnreadableSecretError):
            inbox.messages.append(json.loads(encryption.decrypt(ciphertext)))
