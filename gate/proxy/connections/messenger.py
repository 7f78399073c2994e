"""Delivers messages between web processes through Channels' layers, in order and at most once.

Redis carries them where it is set, and the database otherwise. Redis loses what is under way when it fails, so a
batch that is not acknowledged in time is sent again through the database. Its number keeps it from counting twice.
"""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

from channels.layers import channel_layers
from django.db import Error as DatabaseError

from gate.proxy.connections.requests import Json
from registry.secrets import encryption

ACKNOWLEDGE_SECONDS = 1.0
# How long a message that a process sends itself through Redis may take.
ECHO_SECONDS = 3.0
RETRY_SECONDS = 1.0
_DATABASE_ATTEMPTS = 20

logger = logging.getLogger(__name__)


@dataclass
class _Peer:
    outbox: list[Json] = field(default_factory=list)
    sender: asyncio.Task[None] | None = None
    # The numbers of the last batch in each direction.
    sent: int = 0
    received: int = 0
    # None once the last batch that was sent has been acknowledged.
    unacknowledged: asyncio.Event | None = None


class Messenger:
    def __init__(self, name: str, on_message: Callable[[str, Json], None]) -> None:
        self._name, self._on_message = name, on_message
        self._peers: dict[str, _Peer] = defaultdict(_Peer)
        self._tasks: set[asyncio.Task[None]] = set()
        self._database: Any = channel_layers["database"]
        self._redis: Any = channel_layers["redis"] if "redis" in channel_layers else None  # noqa: SIM401
        # None until Redis has been tried.
        self.redis_works: bool | None = None
        self._start(self._read_database())
        if self._redis:
            # channels-redis logs a traceback for each second that Redis is away.
            logging.getLogger("channels_redis").setLevel(logging.CRITICAL)
            self._start(self._keep_redis())

    def post(self, to: str, message: Json) -> None:
        peer = self._peers[to]
        peer.outbox.append(message)
        if peer.sender is None or peer.sender.done():
            peer.sender = self._start(self._send_outbox(to, peer))

    async def close(self) -> None:
        if senders := [peer.sender for peer in self._peers.values() if peer.sender]:
            await asyncio.wait(senders, timeout=2 * ACKNOWLEDGE_SECONDS)
        for task in self._tasks:
            task.cancel()
        await self._database.close()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _send_outbox(self, to: str, peer: _Peer) -> None:
        while peer.outbox:
            peer.sent += 1
            batch = {"from": self._name, "to": to, "number": peer.sent, "messages": peer.outbox}
            # Through Redis, this batch could overtake one that still waits in the database.
            may_use_redis = self.redis_works and peer.unacknowledged is None
            peer.outbox = []
            acknowledged = peer.unacknowledged = asyncio.Event()
            if may_use_redis:
                with suppress(Exception):
                    async with asyncio.timeout(ACKNOWLEDGE_SECONDS):
                        await self._publish(batch)
                        await acknowledged.wait()
            if not acknowledged.is_set():
                await self._store(batch)

    async def _store(self, batch: Json) -> None:
        """Drops the batch in the end. By then the calls that it belongs to have failed for lack of heartbeats."""
        for _ in range(_DATABASE_ATTEMPTS):
            with suppress(DatabaseError):
                await self._database.send(batch["to"], batch)
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def _publish(self, content: Json) -> None:
        await self._redis.send(f"trigate.{content['to']}", {"ciphertext": encryption.encrypt(json.dumps(content))})

    async def _acknowledge(self, batch: Json) -> None:
        with suppress(Exception):
            async with asyncio.timeout(ACKNOWLEDGE_SECONDS):
                await self._publish({"from": self._name, "to": batch["from"], "acknowledges": batch["number"]})

    def _receive(self, content: Json) -> None:
        peer = self._peers[content["from"]]
        if "acknowledges" in content:
            if content["acknowledges"] == peer.sent and peer.unacknowledged:
                peer.unacknowledged.set()
                peer.unacknowledged = None
            return
        if self.redis_works:
            self._start(self._acknowledge(content))
        if content["number"] > peer.received:
            peer.received = content["number"]
            for message in content["messages"]:
                self._on_message(content["from"], message)

    async def _read_database(self) -> None:
        while True:
            self._receive(await self._database.receive(self._name))

    async def _keep_redis(self) -> None:
        while True:
            try:
                async with asyncio.TaskGroup() as group:
                    echoed = asyncio.Event()
                    group.create_task(self._read_redis(echoed))
                    group.create_task(self._check_redis(echoed))
            except ExceptionGroup as errors:
                if self.redis_works is not False:
                    # The error's text could quote the URL, and with it the password.
                    cause = type(errors.exceptions[0]).__name__
                    logger.warning("Redis does not answer (%s); messages go through the database.", cause)
                self.redis_works = False
            with suppress(Exception):
                await asyncio.wait_for(self._redis.flush(), ECHO_SECONDS)
            await asyncio.sleep(RETRY_SECONDS)

    async def _read_redis(self, echoed: asyncio.Event) -> None:
        while True:
            message = await self._redis.receive(f"trigate.{self._name}")
            echoed.set()
            with suppress(KeyError, encryption.UnreadableSecretError):
                if (content := json.loads(encryption.decrypt(message["ciphertext"])))["to"] == self._name:
                    self._receive(content)

    async def _check_redis(self, echoed: asyncio.Event) -> None:
        """A subscription can end in silence, so only a message that arrives shows that it works."""
        while True:
            echoed.clear()
            async with asyncio.timeout(ECHO_SECONDS):
                while not echoed.is_set():
                    await self._redis.send(f"trigate.{self._name}", {})
                    await asyncio.sleep(0.1)
            if self.redis_works is False:
                logger.warning("Redis answers again.")
            self.redis_works = True
            await asyncio.sleep(RETRY_SECONDS)
