"""Opens a connection to a server, over any transport and in either era of the protocol."""

import logging
import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from mcp.types import ElicitResult, Implementation
from pydantic import ValidationError

from registry.mcp.errors import UpstreamError
from registry.mcp.http import http_transport
from registry.mcp.multiplexer import Multiplexer
from registry.mcp.server_spec import ServerSpec
from registry.mcp.stdio import stdio_transport
from registry.mcp.transport import TOO_DEEP, TransportFailure, is_too_deep

_TRANSPORTS = {"stdio": stdio_transport, "http": http_transport, "sse": http_transport}
_FAILURES = (UpstreamError, MCPError, ValidationError, httpx2.HTTPError)
# What the SDK says in the server's place when an HTTP answer holds no error of the protocol's.
_STAND_INS = ("Server returned an error", "Not Found", "Session terminated", "Unexpected content type")
IDENTITY = Implementation(name="trigate", version=version("trigate"))

# These quote addresses, headers and whole messages. Every failure reaches the caller as an UpstreamError instead.
for _name in ("client", "mcp.client", "mcp.shared", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


@dataclass(frozen=True, repr=False)
class Connection:
    spec: ServerSpec
    client: Client
    failure: TransportFailure
    multiplexer: Multiplexer
    # Kept here because the client forgets them as it closes.
    protocol: str
    is_modern: bool

    def explain(self, error: Exception, failure: TransportFailure | None = None) -> UpstreamError:
        """Why a request failed, for a caller that catches the error and keeps the connection."""
        return _explain(self.spec, failure or self.failure, error)


@asynccontextmanager
async def connect(spec: ServerSpec, **client_options: Any) -> AsyncIterator[Connection]:
    """Keeps a connection open for the length of the block. The options go to the SDK's `Client`.

    The handshake, and then each request, may take `spec.timeout_seconds`. A failure of the server leaves the block
    as an `UpstreamError`, and one that ends the connection may cancel the block. Enter and leave in one task.
    """
    if spec.transport not in _TRANSPORTS:
        raise spec.error("The server runs elsewhere, so there is nothing to connect to.")
    deadline = anyio.current_time() + spec.timeout_seconds
    async with AsyncExitStack() as stack:
        failure = TransportFailure()
        # The SSE transport is older than the handshake-free era.
        mode = "legacy" if spec.transport == "sse" else "auto"
        try:
            connection = await stack.enter_async_context(_attempt(spec, failure, mode, deadline, client_options))
        except UpstreamError:
            if not failure.has_exited:
                raise
            # Servers built on early SDKs crash on `server/discover`, as on any method that they don't know.
            connection = await stack.enter_async_context(
                _attempt(spec, TransportFailure(), "legacy", deadline, client_options)
            )
        yield connection


@asynccontextmanager
async def _attempt(
    spec: ServerSpec, failure: TransportFailure, mode: str, deadline: float, client_options: dict[str, Any]
) -> AsyncIterator[Connection]:
    async def on_message(message: Any) -> None:
        # Legacy SSE drops what it cannot parse, and the request would be left waiting.
        if isinstance(message, ValidationError) and is_too_deep(message):
            failure.abort(TOO_DEEP)
        elif handler := client_options.get("message_handler"):
            await handler(message)

    defaults = {
        "cache": None,
        "client_info": IDENTITY,
        "read_timeout_seconds": spec.timeout_seconds,
        # Some servers list more tools to a client that can be asked, so discovery and calls declare the same.
        "elicitation_callback": _nobody_to_ask,
    }
    multiplexer = Multiplexer(spec, failure)
    transport = multiplexer.around(_TRANSPORTS[spec.transport](spec, failure))
    options: dict[str, Any] = {**defaults, **client_options, "message_handler": on_message}
    is_open = False
    failure.scope.deadline = deadline
    try:
        with failure.scope:
            async with Client(transport, mode=mode, **options) as client:
                failure.scope.deadline, is_open = math.inf, True
                is_modern = client.session.discover_result is not None
                yield Connection(spec, client, failure, multiplexer, client.protocol_version, is_modern)
    except Exception as raised:
        error = _first_cause(raised)
        if is_open and not isinstance(error, _FAILURES):
            # The caller's own, which the task groups wrapped on its way out.
            raise error from error.__cause__
        raise _explain(spec, failure, error) from None
    if failure.scope.cancelled_caught:
        raise _explain(spec, failure, TimeoutError())


async def _nobody_to_ask(context: Any, params: Any) -> ElicitResult:
    return ElicitResult(action="cancel")


def _first_cause(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _explain(spec: ServerSpec, failure: TransportFailure, error: Exception) -> UpstreamError:
    if isinstance(error, UpstreamError):
        return error
    if isinstance(error, ConnectionClosedError) and isinstance(error.__cause__, httpx2.TransportError):
        error = error.__cause__
    if isinstance(error, httpx2.TransportError) and not failure.scope.cancel_called:
        return spec.error(_describe(spec, error))
    if failure.cause and type(error) is MCPError and not error.message.startswith(_STAND_INS):
        return spec.error(f"{failure.cause} It said: {_words(error)}")
    return spec.error(failure.cause or _describe(spec, error))


def _words(error: MCPError) -> str:
    # The SDK quotes an unreadable message in part, and part of a secret would go unrecognized.
    return error.message.partition("input_value=")[0]


def _describe(spec: ServerSpec, error: Exception) -> str:
    match error:
        case TimeoutError() | RequestTimeoutError() | httpx2.TimeoutException():
            return f"The server did not answer within {spec.timeout_seconds:g} s."
        case ConnectionClosedError():
            return "The server closed the connection before it answered."
        case MCPError() if is_too_deep(error):
            return TOO_DEEP
        case MCPError():
            return f"The server answered with error {error.code}: {_words(error)}"
        case ValidationError():
            mistake = error.errors(include_input=False)[0]
            return f"The server's answer is not valid MCP: {'.'.join(map(str, mistake['loc']))}: {mistake['msg']}."
        case httpx2.TransportError():
            return f"The connection to the server failed: {_network_cause(error)}"
        case _:
            return f"The server does not speak MCP as expected: {error or type(error).__name__}"


def _network_cause(error: BaseException) -> str:
    """The operating system's own words, which say more than httpx's "All connection attempts failed"."""
    while deeper := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__ or error.__context__:
        error = deeper
    return "connection refused." if isinstance(error, ConnectionRefusedError) else str(error) or type(error).__name__
