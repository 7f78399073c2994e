"""What a config says, in one shape for every client."""

from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError


class ConfigError(ValidationError):
    """The whole file cannot be used."""


class EntryError(Exception):
    """One entry is wrong. The message never quotes a value, which could be a secret."""


class NotForImportError(EntryError):
    """The entry is sound, but there is nothing in it for Trigate to run."""


@dataclass
class ImportedServer:
    """One server, as it is written there."""

    name: str
    transport: str
    command: str = ""
    args: list[str] = field(default_factory=list, repr=False)
    url: str = field(default="", repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: str = ""
    description: str = ""
    timeout_seconds: int = 0
    # The key under which Claude Code keeps a project's servers.
    project: str = ""
    # What ${workspaceFolder} stands for, where that is known.
    workspace: str = ""
    disabled: bool = False
    # Another way to run the entry before it, so it is imported only when asked for.
    alternative: bool = False
    tools_off: list[str] = field(default_factory=list)
    tools_only: list[str] = field(default_factory=list)
    # By a placeholder's name: what to enter for it. Those in `secret_inputs` are declared to be secrets.
    inputs: dict[str, str] = field(default_factory=dict)
    secret_inputs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_written(self) -> dict[str, Any]:
        where = {"command": self.command, "args": self.args} if self.transport == "stdio" else {"url": self.url}
        return {"name": self.name, "transport": self.transport, **where}


@dataclass
class Config:
    entries: list[ImportedServer] = field(default_factory=list)
    # A sentence for each entry that is wrong, and for each that was passed over.
    problems: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def text_of(value: Any, key: str) -> str:
    """People write a port as a number and a switch as true; a program receives either as text."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        raise EntryError(f"{key} must be text.")
    text = str(value)
    if any(each == "\0" or "\ud800" <= each <= "\udfff" for each in text):
        raise EntryError(f"{key} holds a NUL or half of a surrogate pair.")
    return text


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mapping_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
