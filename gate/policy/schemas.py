"""Checks arguments against a tool's pinned JSON Schema."""

from collections.abc import Iterator
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry

from gate.policy.arguments import UNKNOWN, OpenObject, holds_unknown
from gate.policy.model import Arguments, Tool
from gate.policy.text import excerpt

_PATTERN_SECONDS = 0.1
_NEED_EVERY_KEY = frozenset({"required", "minProperties", "dependentRequired", "dependencies"})
_NEED_EVERY_VALUE = frozenset(
    {"not", "if", "const", "enum", "uniqueItems", "contains", "unevaluatedProperties", "unevaluatedItems"}
)
_compiled: WeakKeyDictionary[Tool, Validator] = WeakKeyDictionary()


def mismatch(tool: Tool, arguments: Arguments) -> str:
    """What is wrong with the arguments; empty if they fit."""
    if not tool.schema or tool.schema == {"type": "object"}:
        return ""
    first = next(_validator(tool).iter_errors(arguments), None)
    if first is not None and holds_unknown(arguments):
        first = next(_lenient(type(_validator(tool)))(tool.schema, registry=Registry()).iter_errors(arguments), None)
    if first is None:
        return ""
    error = best_match([first]) or first
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.absolute_path).lstrip(".")
    # The message starts with the value, which may be long; the rule is at its end.
    said = error.message if len(error.message) <= 200 else f"{error.message[:60]}… {error.message[-120:]}"
    return excerpt(f"{excerpt(place, 80)}: {said}" if place else said, 300)


def _validator(tool: Tool) -> Validator:
    if (validator := _compiled.get(tool)) is None:
        draft = _guarded(validators.validator_for(tool.schema, default=Draft202012Validator))
        # An empty registry: a remote $ref fails instead of being fetched.
        validator = _compiled[tool] = draft(tool.schema, registry=Registry())
    return validator


@cache
def _guarded(draft: Any) -> Any:
    return validators.extend(draft, {"pattern": _pattern, "uniqueItems": _unique_items})  # type: ignore[no-untyped-call]


@cache
def _lenient(draft: Any) -> Any:
    """Finds only what is wrong whatever the unknown values turn out to be."""

    def lenient(keyword: str) -> Any:
        def check(validator: Validator, wanted: object, instance: object, schema: object) -> Any:
            if instance is UNKNOWN or (keyword in _NEED_EVERY_KEY and isinstance(instance, OpenObject)):
                return ()
            if keyword in _NEED_EVERY_VALUE and holds_unknown(instance):
                return ()
            name = "anyOf" if keyword == "oneOf" and holds_unknown(instance) else keyword
            return draft.VALIDATORS[name](validator, wanted, instance, schema)

        return check

    return validators.extend(draft, {keyword: lenient(keyword) for keyword in draft.VALIDATORS})  # type: ignore[no-untyped-call]


def _pattern(_: Validator, pattern: str, instance: object, __: object) -> Iterator[ValidationError]:
    """Unlike `re`, `regex` reads JavaScript's Unicode classes and can give up."""
    try:
        if isinstance(instance, str) and not regex.search(pattern, instance, timeout=_PATTERN_SECONDS):
            yield ValidationError(f"{instance!r} does not match {pattern!r}")
    except TimeoutError:
        yield ValidationError(f"the value takes too long to match against {pattern!r}")


def _unique_items(_: Validator, wanted: bool, instance: object, __: object) -> Iterator[ValidationError]:
    """The library compares every pair of objects, which takes hours on a large call."""
    if wanted and isinstance(instance, list) and len(set(map(_comparable, instance))) < len(instance):
        yield ValidationError("the list repeats an item")


def _comparable(value: object) -> str:
    """Equal for values that JSON Schema calls equal: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key!r}:{_comparable(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_comparable, value)) + "]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
