"""Tells a listening client when one of its lists has changed."""

import asyncio
from collections.abc import Callable, Sequence

from django.db import InterfaceError, OperationalError

from gate.http.threads import on_decision_thread
from gate.proxy import offered, rpc
from gate.proxy.replies import Reply
from gate.proxy.revisions import META
from gate.services.callers import Caller
from registry import resources

POLL_SECONDS = 2.0

LISTS = {
    "tools": [resources.TOOL],
    "prompts": [resources.PROMPT],
    "resources": [resources.RESOURCE, resources.TEMPLATE],
}

Snapshot = dict[str, list[list[offered.OfferedTool]]]


async def notices_send(
    reply: Reply, identify: Callable[[], Caller | None], lists: Sequence[str], subscription: str | int | None = None
) -> None:
    """Returns when the agent's key is no longer in force. It polls, since grants also run out with no event."""

    def look() -> Snapshot | None:
        caller = identify()
        return {name: [offered.offered(caller, kind) for kind in LISTS[name]] for name in lists} if caller else None

    known = await on_decision_thread(look)
    params: rpc.Json = {} if subscription is None else {"_meta": {f"{META}subscriptionId": subscription}}
    if subscription is None:
        await reply.keep_alive()
    else:
        granted = {"notifications": {f"{name}ListChanged": True for name in lists}}
        await reply.tell(rpc.notification("notifications/subscriptions/acknowledged", params | granted))
    while known is not None:
        await asyncio.sleep(POLL_SECONDS)
        try:
            current = await on_decision_thread(look)
        except (OperationalError, InterfaceError):
            continue
        for name in current or ():
            if current and current[name] != known[name]:
                await reply.tell(rpc.notification(f"notifications/{name}/list_changed", params))
        known = current
