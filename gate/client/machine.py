"""The agent's machine, as far as a client's set-up depends on it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Machine:
    platform: str = sys.platform
    home: Path = field(default_factory=Path.home)
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def folder(self, variable: str, default: Path) -> Path:
        """The folder that this environment variable names, if it is set."""
        given = self.environment.get(variable)
        return Path(given).expanduser().absolute() if given else default

    @property
    def application_data(self) -> Path:
        if self.platform == "win32":
            return self.folder("APPDATA", self.home / "AppData/Roaming")
        if self.platform == "darwin":
            return self.home / "Library/Application Support"
        return self.folder("XDG_CONFIG_HOME", self.home / ".config")
