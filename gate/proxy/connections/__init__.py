"""The gateway's side towards servers: one open connection for each agent and server, in one web process.

Importing this does not import the `mcp` SDK. The first connection loads it, off the event loop.
"""

import asyncio
from typing import Any

from gate.proxy.connections.pool import Pool
from gate.proxy.connections.requests import EVERY_MODE, OnElicit, OnProgress, Request
from gate.services.callers import Caller
from registry.mcp.errors import UpstreamFailure, UpstreamRpcError

__all__ = ["OnElicit", "OnProgress", "UpstreamFailure", "UpstreamRpcError", "close", "forward"]

_pool: Pool | None = None


async def forward(
    *,
    caller: Caller,
    server: str,
    method: str,
    params: dict[str, Any],
    on_progress: OnProgress | None = None,
    on_elicit: OnElicit | None = None,
    elicitation: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Sends a call that has been allowed, once, and returns the raw result. Cancelling this cancels the call.

    `elicitation` is the client's capability. Given without `on_elicit`, it lets a 2026-07-28 server's
    `input_required` result through, for the client to answer. Raises UpstreamFailure or UpstreamRpcError.
    """
    global _pool
    if _pool is None or _pool.loop is not asyncio.get_running_loop():
        _pool = Pool()
    if elicitation is None and on_elicit:
        elicitation = EVERY_MODE
    version = caller.policy.version
    return await _pool.forward(
        Request(caller.agent_id, server, version, method, params, elicitation, on_progress, on_elicit)
    )


async def close() -> None:
    """Ends this process's connections and gives up their leases."""
    global _pool
    closing, _pool = _pool, None
    if closing and closing.loop is asyncio.get_running_loop():
        await closing.close()
