"""Checks arguments against a tool's pinned JSON Schema."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from importlib import import_module
from types import FunctionType, SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from jsonschema import ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from gate.policy import schema_budget
from gate.policy.arguments import UNKNOWN, OpenObject, holds_unknown
from gate.policy.model import Arguments, Tool
from gate.policy.text import excerpt
from registry.spec.json_schema import draft_of, repaired

_NEED_EVERY_KEY = frozenset({"required", "minProperties", "dependentRequired", "dependencies"})
_NEED_EVERY_VALUE = frozenset(
    {"not", "if", "const", "enum", "uniqueItems", "contains", "unevaluatedProperties", "unevaluatedItems"}
)
_MATCH_PATTERNS = ("jsonschema._keywords", "jsonschema._legacy_keywords", "jsonschema._utils")
_FAULTS_OF_A_SCHEMA = (schema_budget.UnreadablePatternError, Unresolvable, RecursionError)
_compiled: WeakKeyDictionary[Tool, Validator] = WeakKeyDictionary()


def mismatch(tool: Tool, arguments: Arguments) -> str:
    """What is wrong with the arguments; empty if they fit."""
    if not tool.schema or tool.schema == {"type": "object"}:
        return ""
    try:
        validator = _validator(tool)
        first = _first_error(validator, arguments)
        if first is not None and holds_unknown(arguments):
            first = _first_error(_lenient(type(validator))(validator.schema, registry=Registry()), arguments)
    except schema_budget.TooMuchWorkError:
        return "they take too long to check against the schema; send fewer or shorter values"
    except _FAULTS_OF_A_SCHEMA:
        return "the schema has a pattern or a reference that cannot be followed, so its server has to mend it"
    if first is None:
        return ""
    error = best_match([first]) or first
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.absolute_path).lstrip(".")
    # The message starts with the value, which may be long; the rule is at its end.
    said = error.message if len(error.message) <= 200 else f"{error.message[:60]}… {error.message[-120:]}"
    return excerpt(f"{excerpt(place, 80)}: {said}" if place else said, 300)


def errors(tool: Tool, arguments: Arguments) -> list[ValidationError]:
    """Every error, or none if the check cannot be finished. Only `mismatch` says whether the arguments fit."""
    with suppress(schema_budget.TooMuchWorkError, *_FAULTS_OF_A_SCHEMA), schema_budget.bounded(arguments):
        return list(_validator(tool).iter_errors(arguments))
    return []


def _first_error(validator: Validator, arguments: Arguments) -> ValidationError | None:
    with schema_budget.bounded(arguments):
        return next(validator.iter_errors(arguments), None)


def _validator(tool: Tool) -> Validator:
    if (validator := _compiled.get(tool)) is None:
        # An empty registry: a remote $ref is never fetched.
        validator = _compiled[tool] = _guarded(draft_of(tool.schema))(repaired(tool.schema), registry=Registry())
    return validator


@cache
def _guarded(draft: Any) -> Any:
    keywords = {keyword: _with_bounded_patterns(check) for keyword, check in draft.VALIDATORS.items()}
    keywords |= {"uniqueItems": _unique_items, "multipleOf": _multiple_of}
    return _extended(draft, {keyword: _counted(check) for keyword, check in keywords.items()})


def _with_bounded_patterns(value: Any) -> Any:
    """A copy of one of the library's functions that matches patterns within the budget. Anything else is unchanged.

    The library has no setting for its pattern engine, and matches property names deep inside its helpers.
    """
    if not isinstance(value, FunctionType) or value.__module__ not in _MATCH_PATTERNS:
        return value
    return FunctionType(value.__code__, _own_globals[value.__module__], None, value.__defaults__, value.__closure__)


# The copies run with their own globals, so other users of the library keep Python's `re`.
_own_globals: dict[str, dict[str, Any]] = {module: {} for module in _MATCH_PATTERNS}
for _module, _globals in _own_globals.items():
    _globals |= {name: _with_bounded_patterns(value) for name, value in vars(import_module(_module)).items()}
    _globals["re"] = SimpleNamespace(search=schema_budget.search)


def _counted(check: Any) -> Any:
    def counted(validator: Validator, wanted: object, instance: object, schema: Mapping[str, Any]) -> Any:
        # OpenAPI's `nullable` lets null pass every keyword beside it.
        if instance is None and schema.get("nullable") is True:
            return ()
        schema_budget.spend(1 + sum(len(each) for each in (wanted, instance) if isinstance(each, dict | list)) // 20)
        return map(_charged, check(validator, wanted, instance, schema) or ())

    return counted


def _charged(error: ValidationError) -> ValidationError:
    """An error costs steps by its length, since its message quotes the value, however large."""
    schema_budget.spend(1 + (0 if error.schema_path else len(error.message) // 200))
    return error


def _extended(draft: Any, keywords: dict[str, Any]) -> Any:
    extended = validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
    stock_evolve = extended.evolve

    def evolve(self: Validator, **changes: Any) -> Any:
        schema_budget.spend(1)
        # A part that names its own draft would be handed to the library's validator, which counts nothing.
        if isinstance(schema := changes.get("schema"), dict) and "$schema" in schema:
            changes["schema"] = {key: value for key, value in schema.items() if key != "$schema"}
        return stock_evolve(self, **changes)

    extended.evolve = evolve
    return extended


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

    return _extended(draft, {keyword: lenient(keyword) for keyword in draft.VALIDATORS})


def _unique_items(_: Validator, wanted: bool, instance: object, __: object) -> Iterator[ValidationError]:
    """The library compares every pair of objects, which takes hours on a large call."""
    if wanted and isinstance(instance, list):
        items = list(map(_comparable, instance))
        schema_budget.spend(sum(map(len, items)) // 50)
        if len(set(items)) < len(items):
            yield ValidationError("the list repeats an item")


def _multiple_of(_: Validator, wanted: float, instance: object, __: object) -> Iterator[ValidationError]:
    """Divides the decimals as they were written. In binary, 19.99 is no multiple of 0.01."""
    if type(instance) in (int, float) and Fraction(str(instance)) % Fraction(str(wanted)):
        yield ValidationError(f"{instance} is not a multiple of {wanted}")


def _comparable(value: object) -> str:
    """Equal for values that JSON Schema calls equal: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key!r}:{_comparable(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_comparable, value)) + "]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
