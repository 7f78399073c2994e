"""What the walk yields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Redirection(NamedTuple):
    operator: str
    path: str
    """As written: `located(path, command.folder)` places it."""

    @property
    def writes(self) -> bool:
        return ">" in self.operator


@dataclass(slots=True)
class Command:
    """One simple command. Any text here may hold unknown parts: see `marks`."""

    program: str
    """Without its folder. Empty where there are only redirections."""
    arguments: list[str]
    redirections: list[Redirection]
    """To and from files. Heredocs are in `stdin`."""
    stdin: str | None
    folder: str
    """Where it runs: absolute, unknown, or relative to where the walk began."""
    remote: str
    """The other machine or container that it runs on, which may be unknown. Empty for this machine."""
    written: Mapping[str, str]
    """The text of those arguments that name a file which the script wrote earlier."""
    environment: Mapping[str, str]
    """The variables that the script itself exports to it."""


@dataclass(slots=True)
class Walk:
    commands: list[Command]
    """In order. A program that runs another comes before it."""
    unread: list[str]
    """Why the list may be incomplete. Each completes "Runs a shell command that …"."""
    made: set[str]
    """Files whose whole content the script itself wrote."""
