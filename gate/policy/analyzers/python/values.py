"""What is known about a script's values.

A `Value` is a tuple of all the things that an expression may be, and the code calls each of them an option. After `x =
"a" if flag else "b"`, the value of `x` has two options. A value *escapes* when the script hands it to code that the
reader does not follow, which may then change it or call it.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from gate.policy.arguments import UNKNOWN

_MAX_CONSTANTS = 200
_MAX_TEXT = 100_000

Value = tuple[Any, ...]
"""Each option is an instance of a class below, or UNKNOWN, or ABSENT for a dict key that may be missing."""

ABSENT = object()
ANYTHING: Value = (UNKNOWN,)


class TooComplex(Exception):
    """The script has used up the work that reading one may take."""


@dataclass(frozen=True, slots=True)
class Constant:
    value: str | int | float | None
    kind: type
    """The type keeps True apart from 1, which Python considers equal."""


class Box:
    """The identity of a dict or a sequence. Its contents are in the state, so that each branch has its own."""


@dataclass(frozen=True, slots=True)
class Fields:
    """The contents of a dict."""

    known: Mapping[Any, Value] = field(default_factory=dict)
    """Each key is a Constant."""
    others: Value = ()
    """The values that may be stored under unknown keys."""


@dataclass(frozen=True, slots=True)
class Items:
    """The contents of a list, tuple, set or queue."""

    values: tuple[Value, ...] = ()
    is_exact: bool = True
    """If this is false, the container holds any number of the values, in any order."""


Contents = Fields | Items | None
"""None means that the container has escaped, so it may hold anything at any time."""


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    outer_names: dict[str, "Scope"] = field(default_factory=dict)
    """The scope that owns each name declared `global` or `nonlocal`."""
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
    """What any further positional arguments may be, after a `*args` of unknown length."""
    is_awaited: bool = False

    def at(self, index: int) -> Value:
        return self.positional[index] if index < len(self.positional) else self.more

    @property
    def everything(self) -> Value:
        return either(*self.positional, self.more, *parts_of(self.named))


@dataclass(frozen=True, eq=False, slots=True)
class Partial:
    """A callable with some arguments already bound, such as a method or a `functools.partial`."""

    callee: Value
    given: CallArguments


@dataclass(frozen=True, eq=False, slots=True)
class ScriptObject:
    """A class that the script defines, or an instance of one."""

    attributes: Box
    of_class: "ScriptObject | None" = None
    is_class: bool = False
    fields: tuple[str, ...] | None = None
    """The names of the fields, in order, if this is a dataclass or a named tuple."""


@dataclass(frozen=True, slots=True)
class Property:
    """A method that is decorated with `@property`."""

    function: Value


@dataclass(frozen=True, slots=True)
class JsonText:
    """The JSON text of an object that is only partly known."""

    spelling: str
    variants: list[Any] = field(compare=False)


class DeferredKind(Enum):
    VIEW = auto()
    """A view such as `dict.items()` shows the dict as it is when the view is read."""
    ITERATOR = auto()
    """An iterator such as `zip()` goes through other containers once."""
    GENERATOR = auto()
    """A generator runs the script's own code for each item."""
    COROUTINE = auto()


Site = tuple[ast.AST, ...]
"""A place in the script, given as the stack of calls that leads to it."""


@dataclass(eq=False, slots=True)
class Deferred:
    """Work that runs only when it is awaited or iterated over, with the state of that moment."""

    run: Callable[[], Value]
    """Returns a coroutine's result, or a box of the items for any other kind."""
    kind: DeferredKind
    site: Site
    dead_branches: int
    is_named: bool = False
    """A variable holds this iterator, so some of its items may have been consumed."""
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
    """Returns the union of the values. If it has too many options, the constants among them become UNKNOWN."""
    options = tuple(dict.fromkeys(option for value in values for option in value))
    if len(options) <= _MAX_CONSTANTS:
        return options
    kept = tuple(dict.fromkeys(UNKNOWN if isinstance(option, Constant) else option for option in options))
    if len(kept) > 2 * _MAX_CONSTANTS:
        raise TooComplex
    return kept


def present(value: Value) -> Value:
    """Returns the value without ABSENT."""
    return tuple(option for option in value if option is not ABSENT)


def constants_of(value: Value) -> list[Any] | None:
    """Returns the options as Python values, or None unless all of them are constants."""
    return [option.value for option in value] if value and all(type(option) is Constant for option in value) else None


def texts_of(value: Value) -> list[str] | None:
    """Returns the options as strings, or None unless all of them are constant strings."""
    found = constants_of(value)
    return found if found and all(isinstance(each, str) for each in found) else None


def parts_of(contents: Contents) -> tuple[Value, ...]:
    """Returns the values that a container holds."""
    if isinstance(contents, Fields):
        return (*map(present, contents.known.values()), contents.others)
    return contents.values if contents else (ANYTHING,)


def any_of(values: Iterable[Value]) -> Items:
    """Returns a sequence of unknown length and order, whose items are drawn from the values."""
    merged = either(*values)
    return Items((merged,) if merged else (), is_exact=False)


def field_of(fields: Fields, key: Constant) -> Value:
    return fields.known.get(key) or (ABSENT, *fields.others)


def updated(fields: Fields, newer: Fields) -> Fields:
    """Returns the contents that `fields.update(newer)` would leave."""
    known = (
        {key: either(value, newer.others) for key, value in fields.known.items()} if newer.others else {**fields.known}
    )
    for key, value in newer.known.items():
        known[key] = either(field_of(fields, key), present(value)) if ABSENT in value else value
    return Fields(known, either(fields.others, newer.others))


def entry(key: Value, value: Value) -> Fields:
    """Returns the contents of the dict `{key: value}`."""
    if constants_of(key) is None:
        return Fields(others=value)
    return Fields({key[0]: value} if len(key) == 1 else dict.fromkeys(key, either(value, (ABSENT,))))


def joined(first: Contents, second: Contents) -> Contents:
    """Returns contents that cover both the first and the second."""
    if isinstance(first, Fields) and isinstance(second, Fields):
        known = {key: either(field_of(first, key), field_of(second, key)) for key in {**first.known, **second.known}}
        return Fields(known, either(first.others, second.others))
    if isinstance(first, Items) and isinstance(second, Items):
        if first.is_exact and second.is_exact and len(first.values) == len(second.values):
            return Items(tuple(map(either, first.values, second.values)))
        return any_of([*first.values, *second.values])
    return None
