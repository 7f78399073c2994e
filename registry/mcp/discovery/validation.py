"""Sorts the entries of a tool list into definitions that can be stored and those that are refused."""

import json
import math
import re
from collections import defaultdict
from typing import Any

import mcp  # noqa: F401
from mcp.types import Prompt, Resource, ResourceTemplate, Tool
from pydantic import BaseModel, ValidationError

from registry import resources
from registry.drift import unordered_fingerprint
from registry.mcp import limits
from registry.mcp.errors import Refusal
from registry.mcp.redaction import Redactor
from registry.mcp.transport import UNREADABLE
from registry.spec.json_schema import problem_with
from registry.validators import TOOL_NAME

_LOOK_ALIKES = str.maketrans("I10", "llo")
_RESERVED = re.compile(r"^[_.-]*tr[il]gate[_.-]|tr[il]gate__")
_NOT_TEXT = re.compile(f"[\0\ud800-\udfff{UNREADABLE}]")
# Calls are checked against these, so a mere setting that happens to match must stay in them.
_EXACT_KEYS = frozenset({"name", "type", "enum", "const", "required", "pattern", "format", "$ref", "$schema"})
_MODELS: dict[str, type[BaseModel]] = {
    resources.RESOURCE: Resource,
    resources.TEMPLATE: ResourceTemplate,
    resources.PROMPT: Prompt,
}


class _BrokenError(Exception):
    pass


def screen(entries: list[Any], redactor: Redactor) -> tuple[dict[str, dict[str, Any]], tuple[Refusal, ...]]:
    names = [name_of(entry) for entry in entries]
    collisions = _collisions([name for name in names if TOOL_NAME.fullmatch(name)])
    tools, refused = {}, []
    for position, (name, entry) in enumerate(zip(names, entries, strict=True), start=1):
        try:
            _check_name(name, entry, collisions, redactor)
            tools[name] = _definition(entry, redactor)
        except _BrokenError as error:
            is_plain = TOOL_NAME.fullmatch(name)
            shown = redactor.redact_credentials(name) if is_plain else redactor.line(name, 128)
            refused.append(Refusal(shown or f"Entry {position}", redactor.line(str(error), 300)))
    return tools, tuple(dict.fromkeys(refused))


def screen_resources(
    kind: str, entries: list[Any], redactor: Redactor
) -> tuple[dict[str, dict[str, Any]], tuple[Refusal, ...]]:
    """As `screen`, but for a list of resources, templates or prompts."""
    found: dict[str, dict[str, Any]] = {}
    refused: dict[str, Refusal] = {}
    for position, entry in enumerate(entries, start=1):
        key = entry.get(resources.KEYS[kind]) if isinstance(entry, dict) else None
        name = f"{kind.capitalize()} {position}"
        try:
            if not key or not isinstance(key, str):
                raise _BrokenError(f"it has no {resources.KEYS[kind]}.")
            if redactor.redact_credentials(key) != key:
                raise _BrokenError(f"its {resources.KEYS[kind]} holds one of the server's secrets.")
            name = resources.name_of(kind, key)
            definition = _offer(kind, key, entry, redactor)
            if found.setdefault(name, definition) != definition:
                raise _BrokenError("it is listed more than once.")
        except _BrokenError as error:
            refused[name] = Refusal(name, redactor.line(str(error), 300))
    return {name: each for name, each in found.items() if name not in refused}, tuple(refused.values())


def screen_instructions(text: str | None, redactor: Redactor) -> tuple[dict[str, dict[str, Any]], tuple[Refusal, ...]]:
    """As `screen`, but for what a server tells models about its use."""
    name = resources.INSTRUCTIONS_NAME
    try:
        return {name: resources.instructions_definition(_sound(text, redactor))} if text and text.strip() else {}, ()
    except _BrokenError as error:
        return {}, (Refusal(name, str(error)),)


def fingerprints(entries: list[Any], redactor: Redactor) -> dict[str, str]:
    """Name → `unordered_fingerprint` of what a sync would store, without its slow checks. Empty for none."""
    found: dict[str, str] = {}
    for entry in entries:
        try:
            fingerprint = unordered_fingerprint(_sound(entry, redactor)) if isinstance(entry, dict) else ""
        except _BrokenError:
            fingerprint = ""
        name = name_of(entry)
        found[name] = "" if name in found else fingerprint
    return found


def _offer(kind: str, key: str, entry: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    # Clients ask by the key, so a mere setting that it holds must stay.
    cleaned = _sound(entry, redactor) | {resources.KEYS[kind]: key}
    _check_fields(_MODELS[kind], cleaned)
    try:
        return resources.definition_of(kind, cleaned)
    except ValueError as error:
        raise _BrokenError(f"its uriTemplate cannot be read: {error}") from None


def name_of(entry: Any) -> str:
    name = entry.get("name") if isinstance(entry, dict) else None
    return name if isinstance(name, str) else ""


def _collisions(names: list[str]) -> dict[str, str]:
    """Name → the problem, for every party to a collision: nothing tells which of them is the real one."""
    alike: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name in names:
        alike["case", name.lower()].append(name)
        alike["shape", name.translate(_LOOK_ALIKES).lower()].append(name)
    problems = {}
    for group in (group for group in alike.values() if len(group) > 1):
        for name in group:
            other = next((other for other in group if other != name), None)
            problems[name] = (
                f"its name is too easily mistaken for {other}." if other else "it is listed more than once."
            )
    return problems


def _check_name(name: str, entry: Any, collisions: dict[str, str], redactor: Redactor) -> None:
    if not isinstance(entry, dict):
        raise _BrokenError("it is not an object.")
    if not name:
        raise _BrokenError("it has no name.")
    if not TOOL_NAME.fullmatch(name):
        raise _BrokenError("a name is up to 128 ASCII letters, digits, _, - and ., and does not start with a dot.")
    if redactor.redact_credentials(name) != name:
        raise _BrokenError("its name holds one of the server's secrets.")
    if _RESERVED.search(name.translate(_LOOK_ALIKES).lower()):
        raise _BrokenError("its name is reserved for the gate's own tools.")
    if (kind := resources.kind_of(name.lower())) != resources.TOOL:
        raise _BrokenError(f"names that start with {kind}-- are reserved for {kind}s.")
    if name.lower().startswith(("link--", "page--")):
        raise _BrokenError("names that start with link-- or page-- are reserved for what a tool links to.")
    if name in collisions:
        raise _BrokenError(collisions[name])


def _sound(entry: Any, redactor: Redactor) -> Any:
    if len(json.dumps(entry, separators=(",", ":"))) > limits.DEFINITION_BYTES:
        raise _BrokenError(f"its definition is over {limits.DEFINITION_BYTES // 1024} KiB.")
    return _cleaned(entry, redactor, depth=1, is_exact=False)


def _definition(entry: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    definition: dict[str, Any] = _sound(entry, redactor)
    _check_schema("inputSchema", definition.get("inputSchema"))
    if definition["inputSchema"].get("type") != "object":
        raise _BrokenError('its inputSchema does not have "type": "object".')
    if definition.get("outputSchema") is not None:
        _check_schema("outputSchema", definition["outputSchema"])
    _check_fields(Tool, definition)
    return definition


def _check_fields(model: type[BaseModel], entry: dict[str, Any]) -> None:
    try:
        # Clients refuse a whole list for one such entry, so it would take the others down at the gateway.
        model.model_validate(entry, by_name=False)
    except ValidationError as error:
        mistake = error.errors(include_input=False)[0]
        raise _BrokenError(f"its {'.'.join(map(str, mistake['loc']))} is not valid: {mistake['msg']}.") from None


def _cleaned(value: Any, redactor: Redactor, *, depth: int, is_exact: bool) -> Any:
    """The same value with the server's secrets hidden, provided that it is sound JSON."""
    if isinstance(value, dict | list) and depth > limits.DEFINITION_DEPTH:
        raise _BrokenError(f"its definition is nested more than {limits.DEFINITION_DEPTH} deep.")
    match value:
        case dict():
            return {
                _cleaned(key, redactor, depth=depth, is_exact=True): _cleaned(
                    item, redactor, depth=depth + 1, is_exact=key in _EXACT_KEYS
                )
                for key, item in value.items()
            }
        case list():
            return [_cleaned(item, redactor, depth=depth + 1, is_exact=is_exact) for item in value]
        case str() if _NOT_TEXT.search(value):
            raise _BrokenError("its definition holds NUL or text that is not valid Unicode.")
        case str():
            return redactor.redact_credentials(value) if is_exact else redactor.redact(value)
        case float() if not math.isfinite(value):
            raise _BrokenError("its definition holds NaN or an infinite number.")
        case int() if (hidden := redactor.redact_credentials(str(value))) != str(value) and type(value) is int:
            return hidden
    return value


def _check_schema(key: str, schema: Any) -> None:
    if not isinstance(schema, dict):
        raise _BrokenError(f"its {key} is missing or is not an object.")
    if problem := problem_with(schema):
        raise _BrokenError(f"its {key} is not a valid JSON Schema {problem}")
