"""A server's entry in a client's settings, with `trigate wrap` around its command."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from gate.client.connect.edits import Launch


@dataclass(frozen=True)
class Wrap:
    """An edit that runs the entry at `where` under `trigate wrap`. Its other members, such as `env`, stay."""

    file: Path
    where: tuple[str, ...]
    # The server's name at the gate, and its own command.
    name: str
    command: list[str]
    launch: Launch
    # The entry's key until now, if it has to take a new one.
    former_key: str = ""

    @property
    def words(self) -> list[str]:
        return [*self.launch.command, "wrap", self.name, *self.launch.options, "--", *self.command]


@dataclass(frozen=True)
class Wrapped:
    """What the entry of a wrapped server says."""

    name: str
    options: list[str]
    command: list[str]

    def uses(self, key_file: Path) -> bool:
        return str(key_file) in self.options


def wrapped_in(entry: Any) -> Wrapped | None:
    if not (isinstance(entry, dict) and isinstance(entry.get("args"), list)):
        return None
    words = [str(word) for word in [entry.get("command"), *entry["args"]]]
    if "--" not in words[:-1]:
        return None
    ours, command = words[: words.index("--")], words[words.index("--") + 1 :]
    for at, word in enumerate(ours[:-2]):
        if PureWindowsPath(word).stem in ("trigate", "governance") and ours[at + 1] == "wrap":
            return Wrapped(ours[at + 2], ours[at + 3 :], command)
    return None
