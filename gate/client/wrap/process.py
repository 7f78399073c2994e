"""The wrapped server's process, and the requests that it has yet to answer."""

import asyncio
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from gate.client.bridge.messages import Message
from gate.client.settings import ClientError

LONGEST_LINE_BYTES = 32 * 2**20
_EXIT_SECONDS = 1
_OWN_VARIABLES = ("TRIGATE_KEY", "TRIGATE_KEY_FILE")
_EXITED = "The server has exited. A call that was under way may have run."


class ServerProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._waiting: dict[Any, asyncio.Future[Message]] = {}
        self._has_ended = False

    @classmethod
    async def start(cls, command: Sequence[str]) -> "ServerProcess":
        """It gets this process's folder, standard error and environment, but not the agent's key."""
        environment = {name: value for name, value in os.environ.items() if name not in _OWN_VARIABLES}
        # Some clients expand ~ in an entry's command but not in its arguments, where the command now stands.
        named = os.path.expanduser(command[0])  # noqa: PTH111
        # Windows finds `npx` only as `npx.cmd`.
        program, pipe = shutil.which(named) or named, asyncio.subprocess.PIPE
        try:
            return cls(
                await asyncio.create_subprocess_exec(
                    program, *command[1:], stdin=pipe, stdout=pipe, env=environment, limit=LONGEST_LINE_BYTES
                )
            )
        except OSError as error:
            raise ClientError(f"Cannot run {command[0]}: {error.strerror}.") from None

    def tell(self, message: Message) -> None:
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(message.raw + b"\n")

    async def ask(self, request: Message) -> Message:
        """The server's answer. Cancelling this cancels the request."""
        if self._has_ended:
            raise ClientError(_EXITED)
        if not isinstance(request.id, str | int | float) or request.id in self._waiting:
            raise ClientError("A request needs an id, as text or a number, that no other waiting request has.")
        answer = self._waiting[request.id] = asyncio.Future[Message]()
        self.tell(request)
        try:
            return await answer
        except asyncio.CancelledError:
            self.tell(Message.of(method="notifications/cancelled", params={"requestId": request.id}))
            raise
        finally:
            del self._waiting[request.id]

    async def read(self, take: Callable[[Message], None]) -> None:
        """Runs until the server's output ends. `take` gets the server's own requests and notices."""
        while self._process.stdout and not self._process.stdout.at_eof():
            try:
                message = Message.read((await self._process.stdout.readline()).strip())
            except ValueError:
                self._fail_all(f"The server sent more than {LONGEST_LINE_BYTES // 2**20} MiB. The call may have run.")
                continue
            if message and not message.is_response:
                take(message)
            elif message:
                self._deliver(message)
        self._has_ended = True
        self._fail_all(_EXITED)

    async def stop(self) -> int:
        """Closes the server's input, and then insists. Returns its exit status, or 0 if it had to be ended."""
        if self._process.stdin:
            self._process.stdin.close()
        for insist in (self._process.terminate, self._process.kill):
            with suppress(TimeoutError):
                return max(0, await asyncio.wait_for(self._process.wait(), _EXIT_SECONDS))
            with suppress(ProcessLookupError):
                insist()
        return 0

    def _deliver(self, response: Message) -> None:
        """An answer that nobody waits for is dropped, since the gate would not see it."""
        answer = self._waiting.get(response.id) if isinstance(response.id, str | int | float) else None
        if answer and not answer.done():
            answer.set_result(response)

    def _fail_all(self, cause: str) -> None:
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ClientError(cause))
