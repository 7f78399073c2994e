"""What is known of a script's values. A value is the set of things that it may be."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from gate.policy.arguments import UNKNOWN

_MAX_CONSTANTS = 200
_MAX_TEXT = 100_000

Value = tuple[Any, ...]
"""Its alternatives: a Constant, a Box or another class below, UNKNOWN, or for a key that may be missing, ABSENT."""

ABSENT = object()
ANYTHING: Value = (UNKNOWN,)


class TooComplex(Exception):
    """The script has used up the work that reading one may take."""


@dataclass(frozen=True, slots=True)
class Constant:
    value: str | int | float | None
    kind: type
    """To Python, True equals 1."""


class Box:
    """The identity of a dict or a sequence. Its contents are in the state, so that each branch has its own."""


@dataclass(frozen=True, slots=True)
class Fields:
    known: Mapping[Any, Value] = field(default_factory=dict)
    """By Constant."""
    others: Value = ()
    """What may stand under keys that are not known."""


@dataclass(frozen=True, slots=True)
class Items:
    values: tuple[Value, ...] = ()
    is_exact: bool = True
    """Otherwise it holds any number of these, in any order."""


Contents = Fields | Items | None
"""None: code that was not followed has the box, and may change it at any time."""


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    outer_names: dict[str, "Scope"] = field(default_factory=dict)
    """Where its global and nonlocal names live."""
    is_hidden: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class Named:
    """A built-in, a module or one of its members, or something that the sandbox provides."""

    name: str


@dataclass(frozen=True, slots=True)
class CallArguments:
    """The arguments of a call."""

    positional: tuple[Value, ...] = ()
    named: Fields = field(default_factory=Fields)
    more: Value = ()
    """What further positions may hold, after a `*` of unknown length."""
    is_awaited: bool = False

    def at(self, index: int) -> Value:
        return self.positional[index] if index < len(self.positional) else self.more

    @property
    def everything(self) -> Value:
        return either(*self.positional, self.more, *parts_of(self.named))


@dataclass(frozen=True, eq=False, slots=True)
class Partial:
    callee: Value
    given: CallArguments


@dataclass(frozen=True, eq=False, slots=True)
class ScriptObject:
    """A plain class, or an instance."""

    attributes: Box
    of_class: "ScriptObject | None" = None
    is_class: bool = False
    fields: tuple[str, ...] | None = None
    """Of a dataclass."""


@dataclass(frozen=True, slots=True)
class Property:
    """A property."""

    function: Value


@dataclass(frozen=True, slots=True)
class JsonText:
    """The JSON text of an object that is only partly known."""

    spelling: str
    variants: list[Any] = field(compare=False)


class DeferredKind(Enum):
    VIEW = auto()
    """Shows a dict as it is at the time."""
    ITERATOR = auto()
    """Goes through other things, once."""
    GENERATOR = auto()
    """Runs the script's code for each item that it is asked for."""
    COROUTINE = auto()


Site = tuple[ast.AST, ...]
"""The calls that lead to a place in the script."""


@dataclass(eq=False, slots=True)
class Deferred:
    """Work that is done when it is awaited or iterated over, as things stand then, and perhaps never."""

    run: Callable[[], Value]
    """Gives a coroutine's result, or else a box of the items."""
    kind: DeferredKind
    site: Site
    dead_branches: int
    is_named: bool = False
    """A variable holds it, so it may have been partly used up."""
    has_escaped: bool = False
    """Code that is not followed may take its result."""
    is_running: bool = False


CALL_TOOL = Named("call_tool")
FAILURE = Named("<exception>")


def constant(value: object) -> Value:
    is_plain = value is None or isinstance(value, str | int | float)
    if not is_plain or (isinstance(value, str) and len(value) > _MAX_TEXT):
        return ANYTHING
    if isinstance(value, int) and value.bit_length() > 1000:
        return ANYTHING
    return (Constant(value, type(value)),)  # type: ignore[arg-type]


def either(*values: Value) -> Value:
    options = tuple(dict.fromkeys(option for value in values for option in value))
    if len(options) <= _MAX_CONSTANTS:
        return options
    kept = tuple(dict.fromkeys(UNKNOWN if isinstance(option, Constant) else option for option in options))
    if len(kept) > 2 * _MAX_CONSTANTS:
        raise TooComplex
    return kept


def present(value: Value) -> Value:
    return tuple(option for option in value if option is not ABSENT)


def constants_of(value: Value) -> list[Any] | None:
    """None unless every alternative is a constant."""
    return [option.value for option in value] if value and all(type(option) is Constant for option in value) else None


def texts_of(value: Value) -> list[str] | None:
    """None unless every alternative is a constant text."""
    found = constants_of(value)
    return found if found and all(isinstance(each, str) for each in found) else None


def parts_of(contents: Contents) -> tuple[Value, ...]:
    if isinstance(contents, Fields):
        return (*map(present, contents.known.values()), contents.others)
    return contents.values if contents else (ANYTHING,)


def any_of(values: Iterable[Value]) -> Items:
    merged = either(*values)
    return Items((merged,) if merged else (), is_exact=False)


def field_of(fields: Fields, key: Constant) -> Value:
    return fields.known.get(key) or (ABSENT, *fields.others)


def updated(fields: Fields, newer: Fields) -> Fields:
    """As `dict.update` leaves it."""
    known = (
        {key: either(value, newer.others) for key, value in fields.known.items()} if newer.others else {**fields.known}
    )
    for key, value in newer.known.items():
        known[key] = either(field_of(fields, key), present(value)) if ABSENT in value else value
    return Fields(known, either(fields.others, newer.others))


def entry(key: Value, value: Value) -> Fields:
    """A dict of one entry."""
    if constants_of(key) is None:
        return Fields(others=value)
    return Fields({key[0]: value} if len(key) == 1 else dict.fromkeys(key, either(value, (ABSENT,))))


def joined(first: Contents, second: Contents) -> Contents:
    """Contents that are one or the other."""
    if isinstance(first, Fields) and isinstance(second, Fields):
        known = {key: either(field_of(first, key), field_of(second, key)) for key in {**first.known, **second.known}}
        return Fields(known, either(first.others, second.others))
    if isinstance(first, Items) and isinstance(second, Items):
        if first.is_exact and second.is_exact and len(first.values) == len(second.values):
            return Items(tuple(map(either, first.values, second.values)))
        return any_of([*first.values, *second.values])
    return None
