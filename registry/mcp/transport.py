"""What the transports share: how bytes from a server are read, and where a failure's cause is kept."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio

from registry.mcp import limits

# This is a Unicode noncharacter, so no valid text holds it.
UNREADABLE = "\uffff"
TOO_LARGE = f"The server sent a message of more than {limits.MESSAGE_BYTES // limits.MEBIBYTE} MiB."
TOO_DEEP = "The server sent a message that is nested too deeply to read."

_ESCAPE = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.I)


@dataclass
class TransportFailure:
    """What a transport knows of a failure. The SDK itself reports little more than a closed connection."""

    cause: str = ""
    has_exited: bool = False
    # Cancelled to end a connection on which the SDK would wait for ever.
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    on_abort: Callable[[], None] | None = None
    # The last HTTP status.
    status: int = 0
    # Given part of an unreadable message and the cause, fails the one call that it answers. False if it names none.
    fail_call: Callable[[bytes, str], bool] | None = None
    # Around the wait for more of an HTTP answer.
    reading: anyio.CancelScope | None = None

    def hang_up(self) -> None:
        self.scope.cancel()
        if self.reading:
            self.reading.cancel()

    def abort(self, cause: str) -> None:
        self.cause = cause
        self.scope.cancel()
        if self.on_abort:
            self.on_abort()


# Over Streamable HTTP each call has a request, and so a TransportFailure, of its own. The SDK sends the request,
# and delivers what comes back on it, in the sender's context.
CALL_FAILURE: ContextVar[TransportFailure | None] = ContextVar("call_failure", default=None)


def readable(lines: bytes) -> str:
    """Replaces bad UTF-8 and lone surrogates, either of which would make the SDK drop the whole message."""
    text = lines.decode(errors="replace")
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPE.sub(lambda found: UNREADABLE if found[1] else found[0], text)


def is_too_deep(error: object) -> bool:
    return "Invalid JSON: recursion limit exceeded" in str(error)
