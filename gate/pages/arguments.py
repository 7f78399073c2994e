"""Lays out a call's arguments for reading, in bounded space."""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import CharField
from django.db.models.functions import Substr

from gate.policy import strict_json
from gate.policy.flow.mask import WITHHELD
from gate.templatetags.trigate import indented_json

# Indentation can multiply the size of deeply nested JSON by a hundred.
INDENT_UP_TO = 50_000
LONGEST_NAME = 200
_KINDS = {bool: "boolean", int: "number", float: "number", list: "list", dict: "object", type(None): "null"}


@dataclass(frozen=True)
class Room:
    """The limits on how much of a call's arguments one page shows."""

    fields: int
    characters: int
    lines: int
    parties: int
    sources: int


IN_LIST = Room(fields=12, characters=1200, lines=16, parties=8, sources=3)
ON_PAGE = Room(fields=60, characters=20_000, lines=400, parties=2000, sources=200)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    text: str
    left_out: int


@dataclass(frozen=True)
class Arguments:
    fields: list[Field]
    fields_left_out: int

    @property
    def is_whole(self) -> bool:
        return not self.fields_left_out and not any(field.left_out for field in self.fields)

    @property
    def is_masked(self) -> bool:
        return any(WITHHELD in field.name + field.text for field in self.fields)


def stored_head(characters: int) -> Substr:
    """The start of a row's stored arguments, so that a list never loads megabytes. One longer, to show a cut."""
    return Substr("arguments", 1, characters + 1, output_field=CharField())


def as_json(value: Any) -> str:
    compact = json.dumps(value, ensure_ascii=False)
    return indented_json(value) if len(compact) <= INDENT_UP_TO else compact


def lay_out(arguments: dict[str, Any], room: Room) -> Arguments:
    shown = list(islice(arguments.items(), room.fields))
    parts = [part for name, value in shown for part in _opened(name, value)]
    fields = [_field(name, value, room) for name, value in parts[: room.fields]]
    return Arguments(fields, len(arguments) - len(shown) + len(parts) - len(fields))


def _opened(name: str, value: Any) -> list[tuple[str, Any]]:
    """A script among a dispatcher's arguments gets a field of its own, where JSON would escape its lines."""
    inner = value
    if isinstance(value, str) and value.startswith("{") and len(value) <= INDENT_UP_TO:
        with suppress(strict_json.JsonError):
            inner = strict_json.parse(value)
    if isinstance(inner, dict) and any(isinstance(each, str) and "\n" in each for each in inner.values()):
        return [(f"{name}.{key}", each) for key, each in inner.items()]
    return [(name, value)]


def _field(name: str, value: Any, room: Room) -> Field:
    whole = value if isinstance(value, str) else as_json(value)
    shown = "\n".join(whole[: room.characters].split("\n")[: room.lines])
    left_out = len(whole) - len(shown) + len(name[LONGEST_NAME:])
    return Field(name[:LONGEST_NAME], _KINDS.get(type(value), ""), shown, left_out)
