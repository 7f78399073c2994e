"""Each agent's rate. The database keeps the count; a process remembers a refusal, so that a flood takes no lock."""

import math
from datetime import datetime

from django.utils import timezone

from gate import sql
from gate.services.callers import Caller

_MINUTE = 60

# By agent: the policy's version, and the Unix time before which no call can fit.
_refused: dict[int, tuple[int | None, float]] = {}


class RateLimitedError(Exception):
    def __init__(self, calls_per_minute: int, retry_after: float) -> None:
        self.retry_after = math.ceil(retry_after)
        super().__init__(f"This agent is past its {calls_per_minute} calls a minute. Retry in {self.retry_after} s.")


def rate_check(caller: Caller, now: datetime) -> None:
    """Refuses an agent that is known to be past its rate. Reads no database."""
    if refusal := _refused.get(caller.agent_id):
        left = refusal[1] - now.timestamp()
        # More than a minute is left only if the clock was set back.
        if refusal[0] == caller.policy.version and 0 < left <= _MINUTE:
            raise RateLimitedError(caller.agent.profile.calls_per_minute, left)
        _refused.pop(caller.agent_id, None)


def rate_charge(caller: Caller, now: datetime, requests: float = 1) -> int | None:
    """Locks the agent and counts one request against its rate. Returns the policy's version."""
    rate = caller.agent.profile.calls_per_minute
    owed, version = sql.rate_add(caller.agent_id, now, requests * _MINUTE / rate)
    # The margin absorbs rounding, and a small difference between the nodes' clocks.
    fits_at = now.timestamp() + owed - _MINUTE - 0.5 * _MINUTE / rate
    # The clock is read again under the lock, since calls that began later may have been charged first.
    if (left := fits_at - timezone.now().timestamp()) > 0:
        _refused[caller.agent_id] = caller.policy.version, fits_at
        raise RateLimitedError(rate, left)
    return version


def was_refused(agent_id: int) -> bool:
    """Whether this process refused the agent's latest call for its rate."""
    return agent_id in _refused
