"""Descriptions that name the host's time zone or folder, and so differ from one install to the next."""

import os.path
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from registry.documents import values
from registry.documents.entries import Entry
from registry.models import Server

_KEYS = ("kind", "after", "recorded")
_KINDS = ("time_zone", "folder")


@dataclass(frozen=True)
class HostValue:
    """A value that follows the words `after` in a description. The fingerprints were taken with `recorded` there."""

    kind: str
    after: str
    recorded: str


def host_value_read(given: Entry) -> HostValue:
    given.allow((), *_KEYS)
    read = HostValue(*((given.require(key) and given.get(key, values.text)) or "" for key in _KEYS))
    if "kind" in given and read.kind not in _KINDS:
        given.refuse(f"Use one of: {', '.join(_KINDS)}.", "kind")
    return read


def as_recorded(definition: Any, host_values: Sequence[HostValue], server: Server) -> Any:
    """The definition with the recorded values in place of this host's.

    A server could put orders in any text of its own choosing, even a path. So only a zone of the IANA database is
    replaced, or a folder that the server was given.
    """
    for each in host_values:
        allowed = _time_zones() if each.kind == "time_zone" else _folders(server)
        choices = "|".join(map(re.escape, sorted(allowed, key=len, reverse=True)))
        definition = _replaced(definition, re.compile(f"(?<={re.escape(each.after)})(?:{choices})"), each.recorded)
    return definition


def _replaced(node: Any, pattern: re.Pattern[str], recorded: str, key: str = "") -> Any:
    if isinstance(node, dict):
        return {name: _replaced(value, pattern, recorded, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_replaced(item, pattern, recorded) for item in node]
    return pattern.sub(lambda _: recorded, node) if key == "description" and isinstance(node, str) else node


_time_zones = cache(available_timezones)


def _folders(server: Server) -> Collection[str]:
    start = server.cwd or str(Path.cwd())
    given = (os.path.normpath(Path(start, word.rpartition("=")[2])) for word in server.command)
    return {str(Path.home()), start, *given}
