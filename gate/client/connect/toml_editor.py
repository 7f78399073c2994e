"""Changes one value of a TOML text, and keeps its comments and layout."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit

from gate.client.connect.jsonc_editor import Where

parse = tomllib.loads


def put(text: str, where: Where, value: Any, newline: str) -> str:
    if isinstance(value, dict) and all(isinstance(name, str) for name in where):
        # A new table goes last if it can: further up, it would part a comment from the table that it introduces.
        table = _table(value) if not _holds_tables(value) else value
        for name in reversed(where):
            table = {name: table}
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        longer = text + gap + tomlkit.dumps(table).replace("\n", newline)
        with suppress(tomllib.TOMLDecodeError):
            parse(longer)
            return longer

    def assign(parent: Any) -> None:
        if where[-1] == len(parent):
            parent.append(value)
        else:
            parent[where[-1]] = value

    return _changed(text, where, assign, newline)


def remove(text: str, where: Where) -> str:
    old, new = text.splitlines(True), _changed(text, where, lambda parent: parent.pop(where[-1]), "\n").splitlines(True)
    lines = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        lines += new[new_start:new_end]
        if change != "equal":
            # tomlkit counts the comments above the next table as part of the one that it removes.
            lines += [line for line in old[old_start:old_end] if line.lstrip().startswith("#")]
    return "".join(lines)


def _holds_tables(value: dict[str, Any]) -> bool:
    return all(isinstance(each, dict) for each in value.values())


def _table(value: dict[str, Any]) -> Any:
    """One table, with any inner ones written inline."""
    table = tomlkit.table()
    for name, each in value.items():
        if isinstance(each, dict):
            table[name] = tomlkit.inline_table()
            table[name].update(each)
        else:
            table[name] = each
    return table


def _changed(text: str, where: Where, change: Callable[[Any], object], newline: str) -> str:
    # tomlkit ends the lines that it adds with LF.
    is_crlf = newline == "\r\n" and text.count("\n") == text.count("\r\n")
    parent: Any = (document := tomlkit.parse(text.replace("\r\n", "\n") if is_crlf else text))
    for name in where[:-1]:
        parent = parent[name]
    change(parent)
    return document.as_string().replace("\n", newline) if is_crlf else document.as_string()
