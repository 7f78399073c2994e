"""Carries a call to the web process that holds the connection, and its progress, questions and answer back.

A channel carries one call at a time, and is kept for the next. Closing it cancels the call.
"""

import asyncio
import logging
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from django.conf import settings

from gate.proxy.connections.channel import Channel
from gate.proxy.connections.records import Holder
from gate.proxy.connections.requests import Json, Request
from registry.mcp.errors import UpstreamFailure, UpstreamRpcError

LOOPBACK = "127.0.0.1"
GREETING_SECONDS = 5.0
PULSE_SECONDS = 5.0
_MISSED_PULSES = 4
_MAX_SPARE = 16

Serve = Callable[[Request], Awaitable[Json]]

logger = logging.getLogger(__name__)


class MovedError(Exception):
    """The process no longer holds the connection."""


class HolderGoneError(Exception):
    """The process has ended: nothing, or something else, listens where it did."""


class HolderSilentError(Exception):
    """The process cannot be reached, and may be alive."""

    def __init__(self, holder: Holder, cause: str) -> None:
        super().__init__(cause)
        self.holder = holder


class Relay:
    def __init__(self, serve: Serve) -> None:
        self.serve = serve
        self.holder: Holder | None = None
        self._listener: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._spare: dict[Holder, list[Channel]] = {}
        self._guests: set[Channel] = set()

    async def listen(self) -> Holder:
        async with self._starting:
            if self.holder is None:
                host = settings.TRIGATE_NODE_ADDRESS or LOOPBACK
                bound = await asyncio.to_thread(_bind, host)
                self._listener = await asyncio.start_server(self._receive, sock=bound)
                self.holder = Holder(secrets.token_hex(16), socket.gethostname(), host, bound.getsockname()[1])
            return self.holder

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
        for channel in [*self._guests, *(each for spare in self._spare.values() for each in spare)]:
            channel.close()

    async def send(self, holder: Holder, request: Request) -> Json:
        channel = await self._channel(holder)
        try:
            ending = await _carry(channel, request)
        except BaseException:
            channel.close()
            self._forget(holder)
            raise
        spare = self._spare.setdefault(holder, [])
        if len(spare) < _MAX_SPARE:
            spare.append(channel)
        else:
            channel.close()
        match ending:
            case {"result": dict(result)}:
                return result
            case {"error": [code, message, data]}:
                raise UpstreamRpcError(code, message, data)
            case {"failure": cause, "may_have_run": may_have_run}:
                raise request.failure(cause, may_have_run=may_have_run)
        raise MovedError

    def _forget(self, holder: Holder) -> None:
        """Where one channel broke, the spare ones may be dead without knowing it."""
        for channel in self._spare.pop(holder, []):
            channel.close()

    async def _channel(self, holder: Holder) -> Channel:
        if spare := self._spare.get(holder):
            if spare[-1].is_open:
                return spare.pop()
            self._forget(holder)
        if holder.host == LOOPBACK and self.holder and holder.machine != self.holder.machine:
            cause = "Another of Trigate's nodes holds the connection, and it has no TRIGATE_NODE_ADDRESS."
            raise HolderSilentError(holder, cause)
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                reader, writer = await asyncio.open_connection(holder.host, holder.port)
                try:
                    return await Channel.greet(reader, writer, holder.name)
                except BaseException:
                    writer.close()
                    raise
        except ConnectionError:
            raise HolderGoneError from None
        except OSError:
            cause = "The process of Trigate's that holds the connection does not answer. Try again shortly."
            raise HolderSilentError(holder, cause) from None

    async def _receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        assert self.holder
        # Python 3.11 logs a cancelled handler as an error.
        with suppress(OSError, asyncio.CancelledError):
            try:
                async with asyncio.timeout(GREETING_SECONDS):
                    channel = await Channel.greet(reader, writer, self.holder.name)
                self._guests.add(channel)
                try:
                    await _Guest(channel, self.serve).attend()
                finally:
                    self._guests.remove(channel)
            finally:
                writer.close()


def _bind(host: str) -> socket.socket:
    *others, last = settings.TRIGATE_RELAY_PORTS
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in others:
        with suppress(OSError):
            return socket.create_server((host, port), family=family)
    return socket.create_server((host, last), family=family)


async def _carry(channel: Channel, request: Request) -> Json:
    """The caller's end of one call. Returns the frame that ended it."""
    questions: dict[int, asyncio.Task[None]] = {}

    async def ask(number: int, question: Json) -> None:
        channel.post({"answer": await request.ask(question), "number": number})

    call = [request.agent_id, request.server, request.policy_version, request.method, request.params]
    wants = {"progress": bool(request.on_progress), "questions": bool(request.on_elicit)}
    channel.post({"call": call, "elicitation": request.elicitation, **wants})
    try:
        while True:
            try:
                async with asyncio.timeout(_MISSED_PULSES * PULSE_SECONDS):
                    frame = await channel.receive()
            except OSError:
                cause = "The process of Trigate's that held the connection stopped during the call."
                raise request.failure(cause, may_have_run=True) from None
            match frame:
                case {"pulse": _}:
                    pass
                case {"progress": progress} if request.on_progress:
                    await request.on_progress(progress)
                case {"question": question, "number": number}:
                    questions[number] = asyncio.create_task(ask(number, question))
                case {"withdrawn": number}:
                    if asking := questions.pop(number, None):
                        asking.cancel()
                case _:
                    return frame
    finally:
        for asking in questions.values():
            asking.cancel()


class _Guest:
    """The holder's end of a channel."""

    def __init__(self, channel: Channel, serve: Serve) -> None:
        self.channel, self.serve = channel, serve
        self.answers: dict[int, asyncio.Future[Json]] = {}
        self.numbers = count()
        self.is_serving = False

    async def attend(self) -> None:
        working = None
        try:
            while True:
                frame = await self.channel.receive()
                if "call" in frame:
                    working = asyncio.create_task(self._run(frame))
                elif (waiting := self.answers.get(frame["number"])) and not waiting.done():
                    waiting.set_result(frame["answer"])
        finally:
            if working:
                working.cancel()

    async def _run(self, frame: Json) -> None:
        agent_id, server, version, method, params = frame["call"]
        on_progress, on_elicit = (
            self._progress if frame["progress"] else None,
            self._ask if frame["questions"] else None,
        )
        request = Request(agent_id, server, version, method, params, frame["elicitation"], on_progress, on_elicit)
        self.is_serving = True
        self.timer = asyncio.get_running_loop().call_later(PULSE_SECONDS, self._pulse)
        ending: Json
        try:
            ending = {"result": await self.serve(request)}
        except UpstreamRpcError as error:
            ending = {"error": [error.code, error.message, error.data]}
        except UpstreamFailure as failure:
            ending = {"failure": failure.cause, "may_have_run": failure.may_have_run}
        except MovedError:
            ending = {"moved": True}
        except Exception as error:
            logger.error("A relayed call to %s broke with %s.", server, type(error).__name__)
            ending = {"failure": "Trigate failed while it relayed the call.", "may_have_run": True}
        finally:
            self.is_serving = False
            self.timer.cancel()
        self.channel.post(ending)

    def _pulse(self) -> None:
        self.channel.post({"pulse": True})
        self.timer = asyncio.get_running_loop().call_later(PULSE_SECONDS, self._pulse)

    async def _progress(self, progress: Json) -> None:
        # A caller that has gone is noticed where the channel is read.
        with suppress(OSError):
            await self.channel.send({"progress": progress})

    async def _ask(self, question: Json) -> Json:
        number = next(self.numbers)
        self.answers[number] = asyncio.get_running_loop().create_future()
        self.channel.post({"question": question, "number": number})
        try:
            return await self.answers[number]
        finally:
            if self.answers.pop(number).cancelled() and self.is_serving:
                self.channel.post({"withdrawn": number})
