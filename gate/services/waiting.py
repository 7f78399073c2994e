"""Waits for a person's answer without holding a thread."""

import asyncio

from gate import events
from gate.services.approvals import approval_is_pending
from gate.services.threads import on_decision_thread

MAX_WAIT_SECONDS = 50
# Events are only hints, so the approval is also read now and then.
_RECHECK_SECONDS = 5


async def answer_arrives(approval_id: str, seconds: float) -> bool:
    """True as soon as the approval is no longer pending; False when the time is up."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + min(seconds, MAX_WAIT_SECONDS)
    async with events.listen(events.APPROVALS, approval_id) as listener:
        while await on_decision_thread(approval_is_pending, approval_id):
            if (left := deadline - loop.time()) <= 0:
                return False
            await listener.next(min(left, _RECHECK_SECONDS))
    return True
