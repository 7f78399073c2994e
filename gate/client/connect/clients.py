"""Where each client keeps its settings, and the edits that point it at the gate."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.client.connect.hooks import hook_entries
from gate.client.files import home_folder
from gate.client.hook.clients import GATEWAY_ENTRY, HOOKS
from gate.client.settings import DEFAULT_TIMEOUT_SECONDS, ClientError

ENTRY_NAME = GATEWAY_ENTRY


@dataclass(frozen=True)
class Edit:
    """Sets the value at `where` in a file or, with `in_list`, makes it an item of the list there."""

    file: Path
    where: tuple[str, ...]
    value: Any
    in_list: bool = False


@dataclass(frozen=True)
class Launch:
    """How a client starts `trigate`, and finds the gate."""

    command: list[str]
    url: str
    key_file: Path
    timeout: str = ""


@dataclass(frozen=True)
class Machine:
    platform: str = sys.platform
    home: Path = field(default_factory=Path.home)
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def folder(self, variable: str, default: Path) -> Path:
        given = self.environment.get(variable)
        return Path(given).expanduser().absolute() if given else default

    @property
    def application_data(self) -> Path:
        if self.platform == "win32":
            return self.folder("APPDATA", self.home / "AppData/Roaming")
        if self.platform == "darwin":
            return self.home / "Library/Application Support"
        return self.folder("XDG_CONFIG_HOME", self.home / ".config")


@dataclass(frozen=True)
class Client:
    title: str
    user_file: Callable[[Machine], Path]
    project_file: str = ""
    root: str = "mcpServers"
    names_transport: bool = False
    project_note: str = ""

    def file(self, machine: Machine, project: Path | None) -> Path:
        if project is None:
            return self.user_file(machine)
        if not self.project_file:
            raise ClientError(f"{self.title} has no settings for one project. Leave --project out.")
        return project / self.project_file

    def edits(self, machine: Machine, project: Path | None, launch: Launch) -> list[Edit]:
        """What points this client at the gateway. Printing, installing and undoing follow from such lists."""
        environment = {"TRIGATE_URL": launch.url, "TRIGATE_KEY_FILE": str(launch.key_file)}
        if launch.timeout:
            environment["TRIGATE_TIMEOUT"] = launch.timeout
        entry: dict[str, Any] = {"type": "stdio"} if self.names_transport else {}
        entry |= {"command": launch.command[0], "args": [*launch.command[1:], "stdio"], "env": environment}
        return [Edit(self.file(machine, project), (self.root, ENTRY_NAME), entry)]


def hook_edits(client: str, machine: Machine, project: Path | None, launch: Launch) -> list[Edit]:
    """What makes it run `trigate hook`; nothing for a client without hooks."""
    if (hooks := HOOKS.get(client)) is None:
        return []
    users = machine.folder(hooks.folder_variable, machine.folder(hooks.home_variable, machine.home) / hooks.folder)
    file = (project / hooks.folder if project else users) / hooks.settings[0]
    words = [*launch.command, "hook", client, "--url", launch.url, "--key-file", str(launch.key_file)]
    words += ["--guard", str(home_folder())]
    entries = hook_entries(client, words, float(launch.timeout or DEFAULT_TIMEOUT_SECONDS), machine.platform)
    version = [Edit(file, ("version",), 1)] if client == "cursor" else []
    return version + [Edit(file, ("hooks", event), item, in_list=True) for event, item in entries]


def _claude_desktop_file(machine: Machine) -> Path:
    name = "Claude/claude_desktop_config.json"
    if machine.platform == "win32":
        # The packaged app sees its own copy of the roaming folder, where it has one.
        packages = machine.folder("LOCALAPPDATA", machine.home / "AppData/Local") / "Packages"
        for folder in sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")):
            return folder.parent / name
    return machine.application_data / name


def _vscode_file(machine: Machine) -> Path:
    if machine.environment.get("VSCODE_PORTABLE"):
        return machine.folder("VSCODE_PORTABLE", machine.home) / "user-data/User/mcp.json"
    return machine.folder("VSCODE_APPDATA", machine.application_data) / "Code/User/mcp.json"


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop_file),
    "claude-code": Client(
        "Claude Code",
        lambda machine: machine.folder("CLAUDE_CONFIG_DIR", machine.home) / ".claude.json",
        ".mcp.json",
        names_transport=True,
        project_note="Claude Code asks before it first uses a project's server.",
    ),
    "cursor": Client(
        "Cursor", lambda machine: machine.home / ".cursor/mcp.json", ".cursor/mcp.json", names_transport=True
    ),
    "vscode": Client("VS Code", _vscode_file, ".vscode/mcp.json", root="servers", names_transport=True),
    "codex": Client(
        "Codex",
        lambda machine: machine.folder("CODEX_HOME", machine.home / ".codex") / "config.toml",
        ".codex/config.toml",
        root="mcp_servers",
        project_note="Codex reads it only in a project that you have trusted.",
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda machine: machine.folder("GEMINI_CLI_HOME", machine.home) / ".gemini/settings.json",
        ".gemini/settings.json",
    ),
}


def own_command() -> list[str]:
    """This `trigate`, by its full path: a desktop application does not have the shell's PATH."""
    started = Path(sys.argv[0]).absolute()
    if started.stem == "trigate" and started.is_file():
        return [str(started)]
    if script := shutil.which(str(Path(sysconfig.get_path("scripts")) / "trigate")):
        return [script]
    # -P keeps the client's working folder off the import path.
    return [sys.executable, "-P", "-m", "governance"]
