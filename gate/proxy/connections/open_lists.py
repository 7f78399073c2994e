"""Lets a sync read a server that allows one copy of itself, through the connection that the gateway has open."""

import asyncio
import threading
from contextlib import suppress

from gate.proxy.connections import records
from gate.proxy.connections.relay import NOT_DELIVERED, MovedError, Relay
from gate.proxy.connections.requests import READ_LISTS, Json, Request
from registry.mcp.errors import UpstreamFailure
from registry.mcp.server_spec import ServerSpec

# Several servers are synced at once, and the channel layers serve one event loop at a time.
_turn = threading.Lock()


def lists_read(spec: ServerSpec) -> Json | None:
    """The fields of `Pages`, or None if no web process has such a connection."""
    with _turn:
        return asyncio.run(_read(spec))


async def _read(spec: ServerSpec) -> Json | None:
    try:
        connections = await records.run(records.connections_to, spec)
    finally:
        await records.run(records.disconnect)
    for agent_id, holder in connections:
        relay = Relay(_serve_nothing)
        try:
            with suppress(*NOT_DELIVERED, UpstreamFailure):
                return await relay.send(holder, Request(agent_id, spec.name, None, READ_LISTS, {}, is_guest=True))
        finally:
            await relay.close()
    return None


async def _serve_nothing(request: Request) -> Json:
    raise MovedError
