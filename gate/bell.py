"""Tells every process, through Redis, that there are new events to read. A ring carries nothing else.

Redis is spoken to from one thread of its own, so nothing that rings or listens ever waits for it.
"""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from channels.layers import channel_layers
from django.conf import settings

LAYER = "redis"
# How often a process sends itself a message, how long that may take, and the pause before connecting again.
PULSE_SECONDS = 1.0
ECHO_SECONDS = 3.0
RETRY_SECONDS = 1.0
_GROUP = "events"

logger = logging.getLogger(__name__)


class Bell:
    def __init__(self) -> None:
        self.works = False
        # Called on the bell's thread at each ring, and when the bell stops or starts working.
        self.hearers: set[Callable[[], object]] = set()
        self._was_lost = False
        self._wanted = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        # It logs a traceback for each second that Redis is away.
        logging.getLogger("channels_redis").setLevel(logging.CRITICAL)
        self._task = self._loop.create_task(self._run())
        self._thread = threading.Thread(target=self._serve, name="bell", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(ECHO_SECONDS)

    def _serve(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)
        self._loop.close()

    def ring(self) -> None:
        self._loop.call_soon_threadsafe(self._wanted.set)

    async def _run(self) -> None:
        layer = channel_layers[LAYER]
        while True:
            try:
                await self._attend(layer)
            except Exception as error:
                if not self._was_lost:
                    cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                    # Its text could quote the URL, and with it the password.
                    logger.warning(
                        "Redis does not answer (%s); live events go through the database.", type(cause).__name__
                    )
                self._set(works=False)
            with suppress(Exception):
                await asyncio.wait_for(layer.flush(), ECHO_SECONDS)
            await asyncio.sleep(RETRY_SECONDS)

    async def _attend(self, layer: Any) -> None:
        async with asyncio.timeout(ECHO_SECONDS):
            channel = await layer.new_channel()
            await layer.group_add(_GROUP, channel)
        echoed = asyncio.Event()
        async with asyncio.TaskGroup() as group:
            group.create_task(self._hear(layer, channel, echoed))
            group.create_task(self._pulse(layer, channel, echoed))
            group.create_task(self._send(layer))

    async def _hear(self, layer: Any, channel: str, echoed: asyncio.Event) -> None:
        while True:
            if (await layer.receive(channel)).get("type") == "pulse":
                echoed.set()
            else:
                self._tell()

    async def _pulse(self, layer: Any, channel: str, echoed: asyncio.Event) -> None:
        """A subscription can die in silence, so only a message that comes back shows that it works."""
        while True:
            echoed.clear()
            async with asyncio.timeout(ECHO_SECONDS):
                await layer.send(channel, {"type": "pulse"})
                await echoed.wait()
            if self._was_lost:
                logger.warning("Redis answers again.")
            self._set(works=True)
            await asyncio.sleep(PULSE_SECONDS)

    async def _send(self, layer: Any) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            await layer.group_send(_GROUP, {"type": "ring"})

    def _set(self, *, works: bool) -> None:
        changed, self.works, self._was_lost = works != self.works, works, not works
        if changed:
            self._tell()

    def _tell(self) -> None:
        for hear in self.hearers.copy():
            # A hearer's loop may have closed.
            with suppress(RuntimeError):
                hear()


_making = threading.Lock()


def bell() -> Bell | None:
    """This process's bell; None without Redis."""
    if LAYER not in settings.CHANNEL_LAYERS:
        return None
    with _making:
        return _bell_of(os.getpid())


@cache
def _bell_of(pid: int) -> Bell:
    """A thread does not survive a fork."""
    return Bell()
