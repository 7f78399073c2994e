"""The result of walking a script: the commands that it may run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Redirection(NamedTuple):
    operator: str
    path: str
    """The path as it was written. `located(path, command.folder)` resolves it."""

    @property
    def writes(self) -> bool:
        return ">" in self.operator


@dataclass(slots=True)
class Command:
    """One simple command. Any text in it may hold unknown parts, which `unknowns` explains."""

    program: str
    """The program's name without its folder. It is empty if the command has only redirections."""
    arguments: list[str]
    redirections: list[Redirection]
    """The redirections to and from files. Heredocs are in `stdin`."""
    stdin: str | None
    folder: str
    """The working folder, which is absolute, unknown, or relative to the folder in which the script began."""
    remote: str
    """The other machine or container that runs the command, which may be unknown. It is empty for this machine."""
    written: Mapping[str, str]
    """The contents of each file that the script wrote earlier and that an argument names."""
    environment: Mapping[str, str]
    """The variables that the script itself exports to the command."""


@dataclass(slots=True)
class Walk:
    commands: list[Command]
    """The commands in order. A wrapper such as `sudo` comes before the command that it runs."""
    unread: list[str]
    """The reasons why the list may be incomplete. Each completes the sentence "Runs a shell command that …"."""
    made: set[str]
    """Files whose whole content the script itself wrote."""
    has_branches: bool = False
    """A part of it may be skipped although the whole succeeds."""
    is_malformed: bool = False
    """Bash would reject the script. `unread` says why."""
