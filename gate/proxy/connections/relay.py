"""Carries a call to the web process that holds the connection, and its progress, questions and answer back."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import astuple
from itertools import count

from gate.proxy.connections.messenger import Messenger
from gate.proxy.connections.records import Holder
from gate.proxy.connections.requests import Json, Request
from registry.mcp.errors import UpstreamFailure, UpstreamRpcError

PING_SECONDS = 5.0
HEARTBEAT_SECONDS = 5.0
_MISSED_HEARTBEATS = 4
# How often a waiting end checks whether the other's process has ended.
_CHECK_SECONDS = 0.5
_STOPPED = "The process of Trigate's that held the connection stopped during the call."
_TOO_LATE = "The call reached the process that holds the connection too late. Check the nodes' clocks if this repeats."
_BROKEN = "Trigate failed while it relayed the call."

Serve = Callable[[Request], Awaitable[Json]]

logger = logging.getLogger(__name__)


class MovedError(Exception):
    """The process no longer holds the connection."""


class HolderGoneError(Exception):
    """The process has ended, and was not sent the call."""


class HolderSilentError(Exception):
    """The process does not answer, and was not sent the call. It may be alive."""


# After each of these the call has not run.
NOT_DELIVERED = (MovedError, HolderGoneError, HolderSilentError)


class Relay:
    def __init__(self, serve: Serve) -> None:
        self.serve, self.holder = serve, Holder.for_this_process()
        self.messenger = Messenger(self.holder.name, self._receive)
        self.streams: dict[str, _Stream] = {}
        self._heard_at: dict[str, float] = {}
        self._serving: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        for task in self._serving:
            task.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)
        await self.messenger.close()

    async def send(self, holder: Holder, request: Request) -> Json:
        if holder.has_ended():
            raise HolderGoneError
        # Once a call is sent, silence means that it may have run. A ping finds a silent holder before that.
        if time.monotonic() - self._heard_at.get(holder.name, -math.inf) > HEARTBEAT_SECONDS:
            await self._ping(holder)
        with _Stream(self, holder) as stream:
            ending = await _call(stream, request)
        match ending:
            case {"result": dict(result)}:
                return result
            case {"error": [code, message, data]}:
                raise UpstreamRpcError(code, message, data)
            case {"failure": cause, "may_have_run": may_have_run}:
                raise request.failure(cause, may_have_run=may_have_run)
            case {"moved": True}:
                raise MovedError
        raise request.failure(_BROKEN, may_have_run=True)

    async def _ping(self, holder: Holder) -> None:
        with _Stream(self, holder) as stream:
            stream.post({"ping": True})
            try:
                await stream.receive(PING_SECONDS)
            except ConnectionError:
                raise (HolderGoneError if holder.has_ended() else HolderSilentError) from None

    def _receive(self, sender: str, message: Json) -> None:
        self._heard_at[sender] = time.monotonic()
        if stream := self.streams.get(message["stream"]):
            stream.is_cancelled |= "cancel" in message
            stream.inbox.put_nowait(message)
        elif "ping" in message:
            self.messenger.post(sender, {"stream": message["stream"], "pong": True})
        elif "call" in message:
            stream = _Stream(self, Holder(*message["caller"]), message["stream"])
            task = asyncio.create_task(_ServedCall(stream, self.serve).run(message))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)


class _Stream:
    """One end of the messages about one call. It sends heartbeats until it is closed."""

    def __init__(self, relay: Relay, peer: Holder, name: str = "") -> None:
        self.relay, self.peer, self.name = relay, peer, name or secrets.token_hex(16)
        self.inbox: asyncio.Queue[Json] = asyncio.Queue()
        self.is_cancelled = False
        self._timer = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)
        relay.streams[self.name] = self

    def __enter__(self) -> "_Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        del self.relay.streams[self.name]

    def post(self, message: Json) -> None:
        self.relay.messenger.post(self.peer.name, {"stream": self.name, **message})

    async def receive(self, seconds: float = 0) -> Json:
        """Raises ConnectionError if the other process has ended, or stays silent for this long."""
        has_ended = False
        for _ in range(math.ceil((seconds or _MISSED_HEARTBEATS * HEARTBEAT_SECONDS) / _CHECK_SECONDS)):
            try:
                async with asyncio.timeout(_CHECK_SECONDS):
                    return await self.inbox.get()
            except TimeoutError:
                # Its last message may still be on the way, so an ended process is given one more turn.
                if has_ended:
                    break
                has_ended = self.peer.has_ended()
        raise ConnectionError

    def _beat(self) -> None:
        self.post({"heartbeat": True})
        self._timer = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)


async def _call(stream: _Stream, request: Request) -> Json:
    """The caller's end of one call. Returns the message that ended it."""
    questions: dict[int, asyncio.Task[None]] = {}

    async def ask(number: int, question: Json) -> None:
        stream.post({"answer": await request.ask(question), "number": number})

    call = [request.agent_id, request.server, request.policy_version, request.method, request.params]
    wants = {"progress": bool(request.on_progress), "questions": bool(request.on_elicit), "guest": request.is_guest}
    origin = {"caller": astuple(stream.relay.holder), "sent_at": time.time()}
    stream.post({"call": call, "elicitation": request.elicitation, **origin, **wants})
    try:
        while True:
            try:
                message = await stream.receive()
            except ConnectionError:
                raise request.failure(_STOPPED, may_have_run=True) from None
            match message:
                case {"heartbeat": _}:
                    pass
                case {"progress": progress} if request.on_progress:
                    await request.on_progress(progress)
                case {"question": question, "number": number}:
                    questions[number] = asyncio.create_task(ask(number, question))
                case {"withdrawn": number}:
                    if asking := questions.pop(number, None):
                        asking.cancel()
                case _:
                    return message
    except BaseException:
        stream.post({"cancel": True})
        raise
    finally:
        for asking in questions.values():
            asking.cancel()


class _ServedCall:
    """The holder's end of one call."""

    def __init__(self, stream: _Stream, serve: Serve) -> None:
        self.stream, self.serve = stream, serve
        self.answers: dict[int, asyncio.Future[Json]] = {}
        self.numbers = count()

    async def run(self, message: Json) -> None:
        with self.stream:
            following, working = asyncio.create_task(self._follow_caller()), asyncio.create_task(self._work(message))
            try:
                await asyncio.wait([following, working], return_when=asyncio.FIRST_COMPLETED)
            finally:
                self.stream.post(working.result() if working.done() else {"failure": _STOPPED, "may_have_run": True})
                following.cancel()
                working.cancel()

    async def _follow_caller(self) -> None:
        """Returns when the caller cancels the call, or has gone."""
        try:
            while "cancel" not in (message := await self.stream.receive()):
                if (waiting := self.answers.get(message.get("number", -1))) and not waiting.done():
                    waiting.set_result(message["answer"])
        except ConnectionError:
            return

    async def _work(self, message: Json) -> Json:
        # An outage can hold a call up until its caller has given up, and its approval may have ended by then.
        if self.stream.is_cancelled or time.time() - message["sent_at"] > _MISSED_HEARTBEATS * HEARTBEAT_SECONDS:
            return {"failure": _TOO_LATE, "may_have_run": False}
        agent_id, server, version, method, params = message["call"]
        on_progress = self._progress if message["progress"] else None
        on_elicit = self._ask if message["questions"] else None
        request = Request(agent_id, server, version, method, params, message["elicitation"], on_progress, on_elicit)
        request.is_guest = bool(message.get("guest"))
        try:
            return {"result": await self.serve(request)}
        except UpstreamRpcError as error:
            return {"error": [error.code, error.message, error.data]}
        except UpstreamFailure as failure:
            return {"failure": failure.cause, "may_have_run": failure.may_have_run}
        except MovedError:
            return {"moved": True}
        except Exception as error:
            logger.error("A relayed call to %s broke with %s.", server, type(error).__name__)
            return {"failure": _BROKEN, "may_have_run": True}

    async def _progress(self, progress: Json) -> None:
        self.stream.post({"progress": progress})

    async def _ask(self, question: Json) -> Json:
        number = next(self.numbers)
        self.answers[number] = asyncio.get_running_loop().create_future()
        self.stream.post({"question": question, "number": number})
        try:
            return await self.answers[number]
        finally:
            if self.answers.pop(number).cancelled():
                self.stream.post({"withdrawn": number})
