"""Claude Desktop, which has no hooks and no settings for one project."""

from __future__ import annotations

from gate.client.adapters.base import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class ClaudeDesktop(Adapter):
    title = "Claude Desktop"

    def user_file(self, machine: Machine) -> Path:
        name = "Claude/claude_desktop_config.json"
        if machine.platform == "win32":
            # If the packaged app has its own copy of the roaming folder, it reads only that copy.
            packages = machine.folder("LOCALAPPDATA", machine.home / "AppData/Local") / "Packages"
            for folder in sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")):
                return folder.parent / name
        return machine.application_data / name


ADAPTER = ClaudeDesktop()
