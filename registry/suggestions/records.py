"""Finds, in an output schema, the records whose audience is the people that they list."""

from typing import Any

from registry.suggestions.features import Reading, vocabulary

# A file or a page is left out: it can be shared by link, or through its folder, with people that it does not list.
_KINDS = vocabulary("event meeting appointment conversation chat")
_PEOPLE = vocabulary("attendee participant invitee guest member organizer")


def record_shape(tool: Reading) -> dict[str, Any] | None:
    """The tool's `records` setting."""
    kind = next((word for word in reversed(tool.name_words) if word in _KINDS), "")
    ids = [each.path for each in tool.fields if each.key in ("id", f"{kind}_id")]
    if not kind or not ids:
        return None
    at, _, id = min(ids, key=lambda path: path.count(".")).rpartition(".")
    inside = {
        each.path.removeprefix(f"{at}."): each for each in tool.fields if not at or each.path.startswith(f"{at}.")
    }
    groups = [path for path, each in inside.items() if each.key in _PEOPLE and "." not in path]
    # Of a person who is an object, the address counts and the display name does not.
    parties = [path if inside[path].is_text else f"{path}.email" for path in groups]
    if not any(path.endswith("[]") for path in groups) or not inside.keys() >= set(parties):
        return None
    return {"kind": kind, **({"at": at} if at else {}), "id": id, "parties": parties}
