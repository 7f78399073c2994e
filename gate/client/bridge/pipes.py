"""The client's side of the bridge: one message a line, each request in a task of its own."""

import asyncio
import json
import math
import sys
import threading
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple, Protocol

import httpx2

from gate.client.bridge.link import CALLS, LISTEN, Link
from gate.client.bridge.messages import GATE_UNAVAILABLE, INVALID_REQUEST, PARSE_ERROR, Message
from gate.client.settings import ClientError, Settings
from gate.client.transport import client_options

LONGEST_LINE_BYTES = 16 * 2**20
# A script writes its requests and closes the pipe in one go, and still wants the answers.
_ONE_GO_SECONDS = 0.1
_LAST_ANSWERS_SECONDS = 5

Lines = asyncio.Queue[tuple[bytes, float]]


class _Flight(NamedTuple):
    request: Message
    read_at: float


class Peer(Protocol):
    """Where the client's messages go: to the gateway, or to a wrapped server."""

    async def send(self, message: Message) -> Message | None: ...

    async def listen(self) -> None: ...

    async def close(self) -> None: ...


async def bridge(settings: Settings, source: BinaryIO, sink: BinaryIO) -> None:
    """Runs until the source ends or the sink breaks."""
    async with httpx2.AsyncClient(**client_options(settings)) as http:
        pipes = Pipes(sink)
        await pipes.run(source, Link(settings, http, pipes.emit))


class Pipes:
    _peer: Peer

    def __init__(self, sink: BinaryIO) -> None:
        self._sink, self._wrote_at = sink, 0.0
        self._lines: Lines = asyncio.Queue()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._flights: dict[asyncio.Task[Any], _Flight] = {}
        self._handshake: asyncio.Task[Any] | None = None
        self._listening: asyncio.Task[None] | None = None

    def emit(self, message: Message) -> None:
        self._write(message.raw)

    def end(self, *, with_answers: bool = False) -> None:
        """Ends `run`. Calls that are under way are cancelled, unless their answers are still wanted."""
        self._lines.put_nowait((b"", -math.inf if with_answers else math.inf))

    async def run(self, source: BinaryIO, peer: Peer) -> None:
        self._peer = peer
        # A thread, since Windows cannot wait for a pipe in the event loop.
        threading.Thread(target=_read, args=(source, asyncio.get_running_loop(), self._lines), daemon=True).start()
        while True:
            line, read_at = await self._lines.get()
            if not line:
                break
            if line.strip():
                self._take(line, read_at)
        await self._finish(closed_at=read_at)

    def _take(self, line: bytes, read_at: float) -> None:
        if len(line) > LONGEST_LINE_BYTES:
            self._refuse(INVALID_REQUEST, f"The message is larger than {LONGEST_LINE_BYTES // 2**20} MiB.")
            return
        line = line.removeprefix(b"\xef\xbb\xbf").strip()
        try:
            body = json.loads(line.decode())
        except (ValueError, RecursionError):
            self._refuse(PARSE_ERROR, "The line is not JSON in UTF-8.")
            return
        if isinstance(body, dict):
            self._start(Message(body, line), read_at, batch=None)
        elif isinstance(body, list) and body and all(isinstance(each, dict) for each in body):
            # 2025-03-26 allows batches.
            answers: list[Message] = []
            parts = [self._start(Message(each, json.dumps(each).encode()), read_at, answers) for each in body]
            self._spawn(self._answer_batch(parts, answers))
        else:
            self._refuse(INVALID_REQUEST, "The line is not a JSON-RPC message.")

    def _start(self, message: Message, read_at: float, batch: list[Message] | None) -> asyncio.Task[None]:
        is_wanted = message.method != "notifications/cancelled" or self._cancel(message.params.get("requestId"))
        task = self._spawn(self._carry(message, self._handshake, batch) if is_wanted else asyncio.sleep(0))
        if message.method in ("initialize", "notifications/initialized"):
            self._handshake = task
        if message.is_request:
            self._flights[task] = _Flight(message, read_at)
            task.add_done_callback(self._flights.pop)
        return task

    def _cancel(self, request_id: Any) -> bool:
        """Closes the request's stream. True if the gate must be told as well, as in the legacy revisions."""
        for task, (request, _) in self._flights.items():
            if request.id == request_id:
                task.cancel()
                return not request.revision
        return False

    async def _carry(self, message: Message, after: asyncio.Task[Any] | None, batch: list[Message] | None) -> None:
        # The handshake itself may be waiting for a response.
        if after and not message.is_response:
            await asyncio.wait([after])
        try:
            answer = await self._peer.send(message)
        except Exception as error:
            # Whatever went wrong, this request gets an answer and the others go on.
            cause = str(error) if isinstance(error, ClientError) else f"The bridge failed: {type(error).__name__}."
            with suppress(OSError):
                print(f"trigate: {cause}", file=sys.stderr)
            answer = Message.error(message.id, GATE_UNAVAILABLE, cause) if message.is_request else None
        if answer and batch is not None:
            batch.append(answer)
        elif answer:
            self._write(answer.raw)
        if message.method == "notifications/initialized" and not self._listening:
            self._listening = asyncio.create_task(self._peer.listen())

    async def _answer_batch(self, parts: list[asyncio.Task[None]], answers: list[Message]) -> None:
        await asyncio.wait(parts)
        if answers:
            self._write(b"[" + b",".join(answer.raw for answer in answers) + b"]")

    async def _finish(self, closed_at: float) -> None:
        for task, (request, read_at) in self._flights.items():
            is_scripted = closed_at - read_at < _ONE_GO_SECONDS and not read_at < self._wrote_at < closed_at
            # A held call whose client has gone must not run when it is approved.
            if request.method == LISTEN or (request.method in CALLS and not is_scripted):
                task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_LAST_ANSWERS_SECONDS)
        left = [*self._tasks, *filter(None, [self._listening])]
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)
        await self._peer.close()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _refuse(self, code: int, text: str) -> None:
        self._write(Message.error(None, code, text).raw)

    def _write(self, raw: bytes) -> None:
        self._wrote_at = time.monotonic()
        try:
            # In JSON, a line break can only be spacing.
            self._sink.write(raw.translate(None, b"\r\n") + b"\n")
            self._sink.flush()
        except OSError:
            self.end()


def _read(source: BinaryIO, loop: asyncio.AbstractEventLoop, lines: Lines) -> None:
    # RuntimeError: the loop has ended first.
    with suppress(RuntimeError):
        with suppress(OSError):
            while line := source.readline(LONGEST_LINE_BYTES + 1):
                loop.call_soon_threadsafe(lines.put_nowait, (line, time.monotonic()))
                while line and not line.endswith(b"\n"):
                    line = source.readline(2**16)
        loop.call_soon_threadsafe(lines.put_nowait, (b"", time.monotonic()))
