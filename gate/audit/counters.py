"""Counts decisions in memory that a server's processes share, for /metrics.

The memory is mapped as Django starts, before `trigate serve` forks. Each process writes to a row of its own, which
passes to a successor when it dies, so counts never go back. prometheus-client's own multiprocess mode maps files
instead: a full disk then kills the process that counts, and every dead worker leaves files behind.
"""

import fcntl
import logging
import mmap
import os
import threading
import time
from bisect import bisect_left
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING

from django.conf import settings

from gate.policy.verdict import Outcome, Reason

if TYPE_CHECKING:
    from gate.models import Decision

ENTRY_POINTS = ("api", "gateway", "hook", "wrap", "authzen", "other")
BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)

Cell = tuple[str | int, ...]

_cells: list[Cell] = [
    *product(["decisions"], ENTRY_POINTS, map(str, Outcome), map(str, Reason)),
    *product(["bucket"], ENTRY_POINTS, range(len(BOUNDS) + 1)),
    *product(["microseconds"], ENTRY_POINTS),
]
_PLACES = {cell: place for place, cell in enumerate(_cells)}
_ROWS = 256
_counts = memoryview(mmap.mmap(-1, _ROWS * len(_PLACES) * 8)).cast("q")
_lock = threading.Lock()
_row_starts: dict[int, int] = {}

logger = logging.getLogger("gate.decisions")


def decision_count(decision: "Decision") -> None:
    """Call it once the decision is durable."""
    seconds = max(time.time() - decision.at.timestamp(), 0)
    door = decision.door if decision.door in ENTRY_POINTS else "other"
    with _lock:
        start = _row_start()
        if (
            start is not None
            and (place := _PLACES.get(("decisions", door, decision.outcome, decision.reason))) is not None
        ):
            _counts[start + place] += 1
            _counts[start + _PLACES["bucket", door, bisect_left(BOUNDS, seconds)]] += 1
            _counts[start + _PLACES["microseconds", door]] += int(seconds * 1e6)
    if logger.isEnabledFor(logging.INFO):
        fields = {name: getattr(decision, name) for name in ("id", "agent_id", "door", "outcome", "reason")}
        # A name that was refused is the agent's own text, and could be anything.
        is_unchecked = decision.reason in (Reason.FROZEN, Reason.INVALID_NAME, Reason.NOT_GRANTED)
        known = {} if is_unchecked else {"tool": decision.tool}
        logger.info("Decided.", extra={"fields": {**fields, **known, "ms": round(seconds * 1000, 2)}})


def totals() -> dict[Cell, int]:
    return {cell: sum(_counts[place :: len(_PLACES)]) for cell, place in _PLACES.items()}


def _row_start() -> int | None:
    """This process's row. It holds the row as a lock on one byte of a file, which the kernel frees when it ends."""
    process = os.getpid()
    if process not in _row_starts:
        with suppress(OSError):
            descriptor = os.open(settings.TRIGATE_HOME / "metrics.lock", os.O_RDWR | os.O_CREAT, 0o600)
            for row in range(_ROWS):
                with suppress(OSError):
                    fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, row)
                    return _row_starts.setdefault(process, row * len(_PLACES))
            os.close(descriptor)
    return _row_starts.get(process)
