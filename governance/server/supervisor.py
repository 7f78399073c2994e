"""Keeps child processes running, and leaves none behind.

Every child holds the reading end of one pipe, the lifeline, and stops when it closes. Only the parent holds the other
end, so the kernel closes it however the parent ends.
"""

import gc
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from governance.cli import CommandError, one_line

# How long a child has to stop before it is killed.
STOP_SECONDS = 8
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_LONGEST_PAUSE_SECONDS = 30

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parent:
    """The parent, as a child sees it."""

    lifeline: int
    report_ready: Callable[[], None]

    def wants_stop(self, timeout: float | None = None) -> bool:
        return bool(wait([self.lifeline], timeout))


@dataclass
class Child:
    name: str
    work: Callable[[Parent], None]
    # A child that starts processes of its own leads a group, so that they all end with it.
    leads_group: bool = False
    process: BaseProcess | None = None
    started_at: float = 0
    pause: float = 0
    start_at: float = 0

    def end(self) -> int | None:
        process, self.process = self.process, None
        if process is None or process.pid is None:
            return None
        if self.leads_group:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.join()
        code = process.exitcode
        process.close()
        return code


class Supervisor:
    def __init__(self, children: Sequence[Child]) -> None:
        self._children = children
        self._lifeline, self._lifeline_hold = os.pipe()
        # Carries None from a child that is ready, or the reason why it failed.
        self._reports, self._report = multiprocessing.Pipe(duplex=False)
        self._starting = len(children)
        self._stop_requests = 0

    def run(self, *, on_ready: Callable[[], None], on_stop: Callable[[], None]) -> None:
        """Runs until a signal asks it to stop. A child that fails before all are ready ends the run."""
        for number in _STOP_SIGNALS:
            # nohup asks for SIGHUP to stay ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._request_stop)
        # What is loaded so far stays shared with the children only if no collection writes to it.
        gc.freeze()
        try:
            while not self._stop_requests:
                for child in self._children:
                    self._tend(child)
                if self._reports.poll(0.2):
                    self._read_report(on_ready)
        finally:
            on_stop()
            self._stop()

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

    def _read_report(self, on_ready: Callable[[], None]) -> None:
        failure = self._reports.recv()
        if failure and self._starting:
            raise CommandError(failure)
        if failure:
            logger.error("%s", failure)
        elif self._starting:
            self._starting -= 1
            if not self._starting:
                on_ready()

    def _tend(self, child: Child) -> None:
        now = time.monotonic()
        if child.process and not child.process.is_alive() and not self._stop_requests and not self._reports.poll():
            code = child.end()
            if self._starting:
                raise CommandError(f"The {child.name} ended with status {code} as it started.")
            steady = now - child.started_at > _LONGEST_PAUSE_SECONDS
            child.pause = 0.25 if steady else min(max(child.pause * 2, 0.25), _LONGEST_PAUSE_SECONDS)
            child.start_at = now + child.pause
            logger.warning("The %s ended with status %s; starting another.", child.name, code)
        if child.process is None and now >= child.start_at:
            child.process = multiprocessing.get_context("fork").Process(target=self._become, args=(child,))
            child.process.start()
            child.started_at = now

    def _become(self, child: Child) -> None:
        os.close(self._lifeline_hold)
        if child.leads_group:
            os.setpgid(0, 0)
        # A terminal signals the whole group; the parent passes that on through the lifeline.
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        try:
            child.work(Parent(self._lifeline, lambda: self._report.send(None)))
        except Exception as error:
            if os.environ.get("TRIGATE_TRACEBACK"):
                raise
            self._report.send(f"The {child.name} failed: {one_line(error)[:1000]}")
            raise SystemExit(1) from None

    def _stop(self) -> None:
        os.close(self._lifeline_hold)
        deadline = time.monotonic() + STOP_SECONDS
        for child in self._children:
            # A second Ctrl-C does not wait.
            while (
                child.process and child.process.is_alive() and time.monotonic() < deadline and self._stop_requests < 2
            ):
                child.process.join(0.1)
            child.end()
