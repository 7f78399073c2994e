"""The fixed threads on which async entry points reach the database. Each keeps its connection.

Every caller has a quota, which leads to only some of the threads. So a flood queues behind itself.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from django.db import close_old_connections

P = ParamSpec("P")
R = TypeVar("R")

DECISION_THREADS = ThreadPoolExecutor(4, thread_name_prefix="decisions")


class Turns:
    """Lets so many through at a time, in order, and counts those that are in line."""

    def __init__(self, at_once: int) -> None:
        self._free = asyncio.Semaphore(at_once)
        self.in_line = 0

    async def __aenter__(self) -> None:
        self.in_line += 1
        try:
            await self._free.acquire()
        finally:
            self.in_line -= 1

    async def __aexit__(self, *_: object) -> None:
        self._free.release()


@dataclass(slots=True, eq=False)
class CallerQuota:
    """One caller's use of this process."""

    agent_id: int | None = None
    decisions: Turns = field(default_factory=lambda: Turns(2))
    pages: Turns = field(default_factory=lambda: Turns(3))
    held_calls: int = 0
    body_bytes: int = 0


current_quota: ContextVar[CallerQuota | None] = ContextVar("quota", default=None)


async def on_decision_thread(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    def run() -> R:
        close_old_connections()
        return function(*args, **kwargs)

    return await in_turn(run)


async def in_turn(work: Callable[[], R]) -> R:
    """For work that checks its own connection."""
    loop = asyncio.get_running_loop()
    if (quota := current_quota.get()) is None:
        return await loop.run_in_executor(DECISION_THREADS, work)
    async with quota.decisions:
        return await loop.run_in_executor(DECISION_THREADS, work)
