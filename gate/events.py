"""Tells every process that something changed. An event is a hint to fetch again, never the data itself.

`publish` writes a row. In each web process one task reads the new rows into the Channels layer, for as long as
anybody there listens. It looks for them ten times a second.
"""

import asyncio
import hashlib
import logging
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import timedelta

from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import BaseChannelLayer, channel_layers
from django.db import Error, connection, transaction
from django.db.models import Q
from django.utils import timezone

from gate.models import Event

APPROVALS = "approvals"

POLL_SECONDS = 0.1
KEEP_FOR = timedelta(minutes=10)
PRUNE_EVERY = 100
# PostgreSQL hands out ids before the commit, so a skipped id may still turn up. These bound the wait for it.
MAX_GAPS = 200
GAP_SECONDS = 120

logger = logging.getLogger(__name__)
_database_thread = ThreadPoolExecutor(1, "trigate-events")


def publish(topic: str, subject: object) -> None:
    """Call it inside the transaction that makes the change: the event is seen only if that commits."""
    event = Event.objects.create(topic=topic, subject=str(subject))
    if event.pk % PRUNE_EVERY == 0:
        transaction.on_commit(_prune, robust=True)


def _prune() -> None:
    Event.objects.filter(at__lt=timezone.now() - KEEP_FOR).delete()


class Listener:
    def __init__(self, layer: BaseChannelLayer, group: str, channel: str) -> None:
        self._layer, self._group, self._channel = layer, group, channel

    async def next(self, timeout: float | None) -> str | None:
        """The subject of the next event, or None if none comes within this many seconds."""
        # A layer forgets the members of a group after a while.
        await self._layer.group_add(self._group, self._channel)
        try:
            async with asyncio.timeout(timeout):
                return str((await self._layer.receive(self._channel))["subject"])
        except TimeoutError:
            return None


@asynccontextmanager
async def listen(topic: str, subject: object = None) -> AsyncIterator[Listener]:
    """Hears every event that commits once this is entered, and perhaps a few from just before.

    So enter it first, then read the state that you wait for.
    """
    layer = channel_layers[DEFAULT_CHANNEL_LAYER]
    group, channel = _group(topic, subject), await layer.new_channel()
    await layer.group_add(group, channel)
    try:
        async with _polling(layer):
            yield Listener(layer, group, channel)
    finally:
        await layer.group_discard(group, channel)


def _group(topic: str, subject: object = None) -> str:
    # A layer takes only short ASCII names.
    return topic if subject is None else f"{topic}.{hashlib.sha256(str(subject).encode()).hexdigest()[:32]}"


class Cursor:
    """A reader's place in the event table."""

    def __init__(self) -> None:
        self._last = 0
        self._gaps: dict[int, float] = {}

    def skip_to_end(self) -> list[Event]:
        self._advance(list(Event.objects.order_by("-pk")[:MAX_GAPS]))
        return []

    def read(self) -> list[Event]:
        rows = list(Event.objects.filter(Q(pk__gte=self._last) | Q(pk__in=list(self._gaps))).order_by("pk"))
        if self._last and not any(row.pk >= self._last for row in rows):
            # Pruning spares the newest row, so the database was restored and its ids start lower again.
            self._last, self._gaps = 0, {}
            return self.read()
        fresh = [row for row in rows if row.pk != self._last]
        self._advance(fresh)
        return fresh

    def _advance(self, rows: list[Event]) -> None:
        now, seen = time.monotonic(), {row.pk for row in rows}
        last = max([self._last, *seen])
        skipped = dict.fromkeys(range(max(self._last, last - MAX_GAPS) + 1, last), now + GAP_SECONDS)
        gaps = [(pk, until) for pk, until in (self._gaps | skipped).items() if pk not in seen and until > now]
        self._last, self._gaps = last, dict(gaps[-MAX_GAPS:])


class _Poller:
    def __init__(self, layer: BaseChannelLayer) -> None:
        self.listeners = 0
        self.started = asyncio.Event()
        self._failing = False
        self._task = asyncio.create_task(self._run(layer))

    def stop(self) -> None:
        self._task.cancel()
        _database_thread.submit(_disconnect)

    async def _run(self, layer: BaseChannelLayer) -> None:
        cursor, loop = Cursor(), asyncio.get_running_loop()
        try:
            # If this fails, the cursor stays at the start: old hints are repeated and no new one is lost.
            await loop.run_in_executor(_database_thread, self._attempt, cursor.skip_to_end)
        finally:
            self.started.set()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            for event in await loop.run_in_executor(_database_thread, self._attempt, cursor.read):
                for group in (_group(event.topic), _group(event.topic, event.subject)):
                    await layer.group_send(group, {"type": "event", "subject": event.subject})

    def _attempt(self, read: Callable[[], list[Event]]) -> list[Event]:
        try:
            rows = read()
        except Error as error:
            if not self._failing:
                logger.warning("Live events wait for the database: %s", error)
            self._failing = True
            _disconnect()
            return []
        self._failing = False
        return rows


def _disconnect() -> None:
    connection.close()


_pollers: dict[asyncio.AbstractEventLoop, _Poller] = {}


@asynccontextmanager
async def _polling(layer: BaseChannelLayer) -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()
    if loop not in _pollers:
        _pollers[loop] = _Poller(layer)
    poller = _pollers[loop]
    poller.listeners += 1
    try:
        await poller.started.wait()
        yield
    finally:
        poller.listeners -= 1
        if not poller.listeners:
            del _pollers[loop]
            poller.stop()
