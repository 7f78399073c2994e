"""Reads a tool listing from a file, in the shapes in which people get hold of one."""

import json
import sys
from pathlib import Path
from typing import Any

from registry.suggestions.flags import shown
from registry.text import text_decode

MAX_BYTES = 16 * 2**20
MAX_TOOLS = 5000
# JSON5 takes about a second to read this much, so it reads only small files that are not strict JSON.
_MAX_LENIENT = 2**16


class ListingError(Exception):
    pass


def listing_load(path: str) -> list[dict[str, Any]]:
    """The definitions in the file, or on standard input for "-"."""
    try:
        if path == "-":
            return listing_parse(sys.stdin.buffer.read(MAX_BYTES + 1))
        with Path(path).open("rb") as file:
            return listing_parse(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise ListingError(f"{path}: {error.strerror}.") from None
    except ListingError as error:
        raise ListingError(f"{'standard input' if path == '-' else path}: {error}") from None


def listing_parse(content: bytes) -> list[dict[str, Any]]:
    if len(content) > MAX_BYTES:
        raise ListingError(f"A listing holds at most {MAX_BYTES // 2**20} MiB.")
    try:
        data = _data(text_decode(content))
    except UnicodeDecodeError:
        raise ListingError("This is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None
    except RecursionError:
        raise ListingError("Its values are nested too deep.") from None
    if isinstance(data, dict) and "tools" not in data and "result" in data:
        data = data["result"]
    tools = data.get("tools") if isinstance(data, dict) else data
    if not isinstance(tools, list):
        raise ListingError('Expected {"tools": [...]}, as a server answers tools/list.')
    if len(tools) > MAX_TOOLS:
        raise ListingError(f"A listing holds at most {MAX_TOOLS} tools.")
    definitions: dict[str, dict[str, Any]] = {}
    for position, entry in enumerate(tools, start=1):
        if not isinstance(entry, dict) or not isinstance(name := entry.get("name"), str) or not name.strip():
            raise ListingError(f"Tool {position} has no name.")
        if definitions.setdefault(name, _in_wire_spelling(entry)) != _in_wire_spelling(entry):
            raise ListingError(f"Tool {position}, {shown(name, 128)}, is listed twice with different definitions.")
    return list(definitions.values())


def _data(text: str) -> Any:
    if not text.strip():
        raise ListingError("It is empty.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        failure = ListingError(f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.")
    except ValueError:
        raise ListingError("It holds a number that is too long to read.") from None
    if len(text) > _MAX_LENIENT:
        raise failure
    # JSON5 allows comments and trailing commas.
    import json5

    try:
        return json5.loads(text)
    except ValueError:
        raise failure from None


def _in_wire_spelling(entry: dict[str, Any]) -> dict[str, Any]:
    """The Python SDK dumps its own field names, such as input_schema and read_only_hint."""
    entry = {"inputSchema" if key == "input_schema" else key: value for key, value in entry.items()}
    if isinstance(hints := entry.get("annotations"), dict):
        spelled = {"read_only_hint": "readOnlyHint", "destructive_hint": "destructiveHint"}
        spelled["open_world_hint"] = "openWorldHint"
        entry["annotations"] = {spelled.get(key, key): value for key, value in hints.items()}
    return entry
