"""Waits for a person's answer without holding a thread."""

import asyncio

from django.db import InterfaceError, OperationalError

from gate import events
from gate.http.threads import CallerQuota, current_quota, on_decision_thread
from gate.services.approvals import approval_is_pending

MAX_WAIT_SECONDS = 50
MAX_WAITING = 2000
MAX_WAITING_EACH = 100
# Events are only hints, so the approval is also read now and then.
_RECHECK_SECONDS = 5

_all_callers = CallerQuota()


async def answer_arrives(approval_id: str, seconds: float) -> bool:
    """True as soon as the approval is no longer pending; False when the time is up, or too many calls wait."""
    quota = current_quota.get() or CallerQuota()
    if quota.held_calls >= MAX_WAITING_EACH or _all_callers.held_calls >= MAX_WAITING:
        return False
    quota.held_calls += 1
    _all_callers.held_calls += 1
    try:
        return await _wait(approval_id, min(seconds, MAX_WAIT_SECONDS))
    finally:
        quota.held_calls -= 1
        _all_callers.held_calls -= 1


async def _wait(approval_id: str, seconds: float) -> bool:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    async with events.listen(events.APPROVALS, approval_id) as listener:
        while await on_decision_thread(_may_be_pending, approval_id):
            if (left := deadline - loop.time()) <= 0:
                return False
            await listener.next(min(left, _RECHECK_SECONDS))
    return True


def _may_be_pending(approval_id: str) -> bool:
    try:
        return approval_is_pending(approval_id)
    except (OperationalError, InterfaceError):
        # The ask is logged and still the truth, and the database may be back before the time is up.
        return True
