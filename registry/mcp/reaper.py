"""Runs one stdio server, and ends it and all its descendants when the gate lets go.

This is a script, run with the standard library alone and in a session of its own, so that it survives whatever
kills the gate. Its argument is a socket to the gate. The gate sends one line saying what to launch; the reaper
answers with one line saying how it ended. The socket closes when the gate is done or dead, even by `kill -9`.
The server inherits the gate's pipes, so no message passes through here.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import subprocess
import sys
import time
from typing import Any

GRACE_SECONDS = 1.0
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class Reaper:
    def __init__(self, lifeline: int) -> None:
        self.lifeline, self.gate = lifeline, os.getppid()
        self.is_asked_to_stop = False
        self.exit_code: int | None = None
        self.signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._on_signal)

    def run(self, launch: dict[str, Any]) -> dict[str, Any]:
        # Descendants that detach themselves then become our children, not init's.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        try:
            self.server = subprocess.Popen(
                launch["command"],
                cwd=launch["cwd"] or None,
                env=launch["env"],
                process_group=0,
                preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        except (OSError, ValueError) as error:
            return {"errno": getattr(error, "errno", None), "error": getattr(error, "strerror", None) or str(error)}
        try:
            nothing = os.open(os.devnull, os.O_RDWR)
            for pipe in (0, 1, 2):
                os.dup2(nothing, pipe)
            self._wait_for_an_end()
            self._wait_for_exit()
            ended_by_itself = self.exit_code
            self._signal_group(signal.SIGTERM)
            self._wait_for_exit()
        finally:
            self._kill_everything()
        return {"exit_code": ended_by_itself}

    def _on_signal(self, number: int, _: object) -> None:
        self.is_asked_to_stop |= number != signal.SIGCHLD

    def _wait_for_an_end(self) -> None:
        # A fork of the gate could hold the socket open, so the parent is watched too.
        while self._is_running() and not self.is_asked_to_stop and os.getppid() == self.gate:
            if self.lifeline in self._sleep(2, self.lifeline):
                return

    def _wait_for_exit(self) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        while self._is_running() and (left := deadline - time.monotonic()) > 0:
            self._sleep(left)

    def _sleep(self, seconds: float, *watched: int) -> list[int]:
        # Not select(): a busy gate hands over descriptors past its limit of 1,024.
        poller = select.poll()
        for descriptor in (self.signals, *watched):
            poller.register(descriptor, select.POLLIN)
        ready = [descriptor for descriptor, _ in poller.poll(seconds * 1000)]
        if self.signals in ready:
            os.read(self.signals, 4096)
        return ready

    def _is_running(self) -> bool:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.server.pid:
                    self.exit_code = os.waitstatus_to_exitcode(ended[1])
        return self.exit_code is None

    def _signal_group(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.server.pid, number)

    def _kill_everything(self) -> None:
        self._signal_group(signal.SIGKILL)
        deadline = time.monotonic() + GRACE_SECONDS
        # When a process dies, its children become ours, so this repeats until none is left.
        while (children := _children()) and time.monotonic() < deadline:
            for child in children:
                with contextlib.suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            self._sleep(0.02)
            self._is_running()


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _children() -> list[int]:
    if sys.platform != "linux":
        return []
    children = []
    # pathlib would slow every launch.
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:  # noqa: PTH123
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children


def main(lifeline: int) -> None:
    with os.fdopen(lifeline, "rb", closefd=False) as orders:
        order = orders.readline()
    if order.endswith(b"\n"):
        ending = Reaper(lifeline).run(json.loads(order))
        with contextlib.suppress(OSError):
            os.write(lifeline, json.dumps(ending).encode())


if __name__ == "__main__":
    main(int(sys.argv[1]))
