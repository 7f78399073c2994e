"""The system's manager of user services, which starts the gate at login and after a crash."""

import hashlib
import os
import plistlib
import subprocess
from contextlib import suppress
from pathlib import Path

from gate.client.files import write_in_place
from gate.client.machine import Machine
from governance.cli import CommandError

_PATIENCE_SECONDS = 30


class Manager:
    title: str
    file: Path

    def __init__(self, state: Path) -> None:
        # Each state folder has a service of its own.
        self.state, self.name = state, f"trigate-{hashlib.sha256(bytes(state)).hexdigest()[:8]}"

    @property
    def is_installed(self) -> bool:
        return self.file.exists()

    def is_current(self, command: list[str]) -> bool:
        return self.is_installed and self.file.read_bytes() == self.definition(command)

    def install(self, command: list[str]) -> None:
        """Leaves no file behind if the manager does not take it."""
        write_in_place(self.file, self.definition(command))
        try:
            self.enable()
        except CommandError:
            self.file.unlink()
            raise

    def uninstall(self) -> None:
        with suppress(CommandError):
            self.disable()
        self.file.unlink()

    def definition(self, command: list[str]) -> bytes:
        raise NotImplementedError

    def enable(self) -> None:
        raise NotImplementedError

    def disable(self) -> None:
        raise NotImplementedError

    def start(self) -> None:
        raise NotImplementedError


class Systemd(Manager):
    title = "systemd"

    def __init__(self, state: Path, machine: Machine) -> None:
        super().__init__(state)
        self.file = machine.application_data / "systemd/user" / f"{self.name}.service"

    def definition(self, command: list[str]) -> bytes:
        program, *arguments = map(_unit_word, command)
        return f"""\
[Unit]
Description=Trigate

[Service]
Environment={_unit_word(f"TRIGATE_HOME={self.state}")}
ExecStart={program} {" ".join(arguments).replace("$", "$$")}
# Only the parent gets SIGTERM, and it stops the rest in order.
KillMode=mixed
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
""".encode()

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.file.name)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)

    def start(self) -> None:
        _run("systemctl", "--user", "start", self.file.name)


class Launchd(Manager):
    title = "launchd"

    def __init__(self, state: Path, machine: Machine) -> None:
        super().__init__(state)
        self.file = machine.home / "Library/LaunchAgents" / f"{self.name}.plist"
        self._domain = f"gui/{os.getuid()}"

    def definition(self, command: list[str]) -> bytes:
        agent = {
            "Label": self.name,
            "ProgramArguments": command,
            "EnvironmentVariables": {"TRIGATE_HOME": str(self.state)},
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # Every tool call waits for the gate, so it must not be throttled as background work.
            "ProcessType": "Interactive",
        }
        return plistlib.dumps(agent)

    def enable(self) -> None:
        # launchd refuses to load an agent that is already loaded.
        with suppress(CommandError):
            self.disable()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def disable(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self.name}")

    def start(self) -> None:
        _run("launchctl", "kickstart", f"{self._domain}/{self.name}")


def manager_for(state: Path, machine: Machine) -> Manager:
    return Launchd(state, machine) if machine.platform == "darwin" else Systemd(state, machine)


def _unit_word(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'


def _run(*words: str) -> None:
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CommandError(f"Cannot run {words[0]}: {getattr(error, 'strerror', 'it did not answer')}.") from None
    if done.returncode:
        raise CommandError(f"`{' '.join(words)}` failed: {done.stderr.strip().rstrip('.')}.")
