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

from gate.policy.model import Arguments, Tool
from gate.policy.text import excerpt

_PATTERN_SECONDS = 0.1
_compiled: WeakKeyDictionary[Tool, Validator] = WeakKeyDictionary()


def mismatch(tool: Tool, arguments: Arguments) -> str:
    """What is wrong with the arguments; empty if they fit."""
    if not tool.schema or tool.schema == {"type": "object"}:
        return ""
    first = next(_validator(tool).iter_errors(arguments), None)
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
    return validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def _pattern(_: Validator, pattern: str, instance: object, __: object) -> Iterator[ValidationError]:
    """Unlike `re`, `regex` reads JavaScript's Unicode classes and can give up."""
    try:
        if isinstance(instance, str) and not regex.search(pattern, instance, timeout=_PATTERN_SECONDS):
            yield ValidationError(f"{instance!r} does not match {pattern!r}")
    except TimeoutError:
        yield ValidationError(f"the value takes too long to match against {pattern!r}")
