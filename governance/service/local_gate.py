"""Starts and stops the gate that runs in the background on this state folder.

The running gate holds a lock on its pid file. The kernel frees that lock however the gate ends, so a pid that is read
under it is never one that another program has since been given.
"""

import fcntl
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import IO

from gate.client.connect.edits import own_command
from gate.client.files import home_folder
from gate.client.machine import Machine
from gate.client.on_demand import SERVICE_FILE, ServiceSettings
from governance.cli import CommandError
from governance.service.managers import manager_for
from governance.state.home import file_lock, private_file, state_folder
from registry.mcp.environment import network_settings

# Development servers keep to 3000-9999, and systems hand out ports from 32768 on.
PORTS = range(18744, 18844)
# A first start after an upgrade backs the database up and migrates it.
_START_SECONDS = 150
_STOP_SECONDS = 30
# What the gate keeps of the environment that it was set up in. The rest may hold other programs' secrets.
_KEPT_VARIABLES = re.compile(
    r"TRIGATE_(?!(URL|KEY|KEY_FILE|TIMEOUT)\Z)\w+|PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|XDG_\w+_(HOME|DIR)"
    r"|DBUS_SESSION_BUS_ADDRESS"
)


class LocalGate:
    def __init__(self) -> None:
        self.folder = home_folder()
        self.manager = manager_for(self.folder, Machine())
        self.log = self.folder / "service.log"
        self._pid_file = self.folder / "service.pid"
        self._settings_file = self.folder / "clients" / SERVICE_FILE
        self.settings = ServiceSettings.read(self._settings_file)

    def settings_for(self, port: int | None) -> ServiceSettings:
        """For this installation of Trigate, on the given port, the earlier one or a free one. Nothing is stored."""
        earlier = self.settings
        wanted = [port] if port else [*([earlier.port] if earlier else []), *PORTS]
        if not (port := next(filter(self._can_use, wanted), None)):
            raise CommandError(f"Port {wanted[0]} is taken. Stop what listens there, or give another --port.")
        current = {name: value for name, value in os.environ.items() if _KEPT_VARIABLES.fullmatch(name)}
        own = {name: value for name, value in current.items() if name.startswith("TRIGATE_")}
        # A second set-up from another shell keeps the first one's environment, except for Trigate's own variables.
        environment = current | network_settings() | (earlier.environment if earlier else {}) | own
        environment["TRIGATE_HOME"] = str(self.folder)
        return ServiceSettings(own_command(), port, environment)

    def _can_use(self, port: int) -> bool:
        is_ours = self.settings and self.settings.port == port and (self.pid is not None or self.is_ready)
        return bool(is_ours) or _is_free(port)

    @property
    def has_clients(self) -> bool:
        """Whether any client that is set up from this folder points at this gate."""
        receipts = (file.read_text("utf-8", "replace") for file in self.folder.glob("clients/*-*.json"))
        return any(self.settings and f'"{self.settings.url}"' in receipt for receipt in receipts)

    def configure(self, settings: ServiceSettings) -> None:
        """A gate that runs with other settings is stopped."""
        if settings != self.settings:
            self.stop()
            settings.save(self._settings_file)
            self.settings = settings

    def share_settings(self) -> None:
        """Makes this process open the database that the gate uses, whatever its own shell says."""
        for name, value in self.settings.environment.items() if self.settings else ():
            if name.startswith("TRIGATE_"):
                os.environ[name] = value

    def forget(self) -> None:
        """After this, nothing starts the gate by itself."""
        self._settings_file.unlink(missing_ok=True)
        self.settings = None
        self.uninstall()

    @property
    def pid(self) -> int | None:
        """That of the gate's parent process while it runs, or 0 just before it is known."""
        with suppress(FileNotFoundError), self._pid_file.open() as file:
            if not _try_lock(file, fcntl.LOCK_SH):
                return int(file.read() or 0)
        return None

    @property
    def is_ready(self) -> bool:
        if not self.settings:
            return False
        with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", self.settings.port, 5)) as link:
            link.request("GET", "/readyz")
            return link.getresponse().read(100) == b'{"status": "ok"}'
        return False

    @property
    def failure(self) -> str:
        """Why the gate last ended, if it said so. The rest of the log may hold a sign-in link."""
        with suppress(FileNotFoundError):
            return "".join(re.findall(r"(?m)^trigate: (.*)", self.log.read_text("utf-8", "replace"))[-1:])
        return ""

    def start(self) -> bool:
        """Returns once the gate answers, and says whether this call started it."""
        with self._turn():
            # A gate that holds the lock and does not answer is on its way up or down.
            _wait(lambda: self.pid is None or self.is_ready, _START_SECONDS)
            if self.is_ready:
                return False
            if self.pid is None:
                self._launch()
                _wait(lambda: self.pid is not None or bool(self.failure), _STOP_SECONDS)
                _wait(lambda: self.pid is None or self.is_ready, _START_SECONDS)
            if not self.is_ready:
                raise CommandError(f"The gate did not start. {self.failure or f'Its log is {self.log}'}")
            return True

    def stop(self) -> bool:
        """Returns once it has ended, and says whether it was running. No manager restarts after this orderly end."""
        if self.pid is None:
            return False
        with self._turn():
            _wait(lambda: self.pid != 0, _STOP_SECONDS)
            if pid := self.pid:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            if not _wait(lambda: self.pid is None, _STOP_SECONDS):
                raise CommandError(f"The gate (process {pid}) did not stop within {_STOP_SECONDS} seconds.")
        return True

    def install(self) -> bool:
        """Says whether anything changed. A running gate is stopped, so that the next start is the manager's."""
        if self.manager.is_current(self._run_command):
            return False
        self.manager.install(self._run_command)
        self.stop()
        return True

    def uninstall(self) -> bool:
        if was_installed := self.manager.is_installed:
            self.manager.uninstall()
        self.stop()
        return was_installed

    def occupy(self) -> bool:
        """Makes this process the gate, with its environment and its log, unless another already is."""
        assert self.settings
        # The file is never closed: its lock has to last until this process and its children have ended.
        descriptor = os.open(private_file(self._pid_file), os.O_RDWR)
        # Whoever reads the pid holds the lock for an instant.
        if not _wait(lambda: _try_lock(descriptor, fcntl.LOCK_EX), 1):
            return False
        os.ftruncate(descriptor, 0)
        os.write(descriptor, b"%d\n" % os.getpid())
        self._rotate_log()
        with private_file(self.log).open("ab") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        os.environ.clear()
        os.environ.update(self.settings.environment)
        os.chdir(self.folder)
        return True

    @property
    def _run_command(self) -> list[str]:
        assert self.settings
        return [*self.settings.command, "service", "run"]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with file_lock(state_folder() / "service.lock"):
            yield

    def _launch(self) -> None:
        assert self.settings
        self._rotate_log()
        if self.manager.is_installed:
            # A shell without a user session, as over SSH, cannot reach the manager.
            with suppress(CommandError):
                self.manager.start()
                return
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            self._run_command,
            env=self.settings.environment,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )

    def _rotate_log(self) -> None:
        with suppress(FileNotFoundError):
            self.log.replace(self.log.with_suffix(".log.1"))


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def _try_lock(file: IO[str] | int, kind: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(file, kind | fcntl.LOCK_NB)
        return True
    return False


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds
