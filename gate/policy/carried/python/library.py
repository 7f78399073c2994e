"""What the built-ins, and the methods of dicts, lists and text, do to the values that are followed."""

import json
from collections.abc import Callable
from functools import partial
from itertools import product
from math import prod
from typing import Any

from gate.policy.arguments import holds_unknown
from gate.policy.carried.python.memory import Memory
from gate.policy.carried.python.values import (
    ABSENT,
    ANYTHING,
    Box,
    Fields,
    Given,
    Items,
    Partial,
    Value,
    any_of,
    constant,
    constants_of,
    either,
    entry,
    field_of,
    parts_of,
    present,
    updated,
)

_MOST_RESULTS = 200
# They neither keep nor change what they are given.
_ONLY_LOOK = frozenset(
    {"print", "len", "repr", "isinstance", "any", "all", "format", "hasattr", "str", "bool", "int", "float"}
    | {"json.dumps", "pprint.pprint", "pprint.pformat", "Exception", "ValueError", "RuntimeError"}
)
_CONVERSIONS: dict[str, Callable[..., object]] = {"str": str, "bool": bool, "int": int}
_TEXT_METHODS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "removeprefix", "removesuffix", "split"})
_NONE = constant(None)


def computed(memory: Memory, function: Callable[..., object], *values: Value) -> Value:
    """The results of a harmless function, if all it is given is constant."""
    choices = [constants_of(value) or [] for value in values]
    if not 0 < prod(map(len, choices)) <= _MOST_RESULTS:
        return ANYTHING
    rows = list(product(*choices))
    memory.spend(len(rows) + sum(len(each) for row in rows for each in row if isinstance(each, str)) // 200)
    try:
        return either(*(memory.lifted(function(*row)) for row in rows))
    except (TypeError, ValueError, OverflowError, LookupError):
        return ANYTHING


def filled(blank: str, template: object, *values: object) -> str:
    """Only plain blanks: a format's width could ask for gigabytes."""
    parts = str(template).split(blank)
    if not isinstance(template, str) or blank[0] in "".join(parts) or "}" in "".join(parts):
        raise ValueError
    return "".join(part + str(value) for part, value in zip(parts, [*values, ""], strict=True))


def item_of(memory: Memory, holder: Value, key: Value) -> Value:
    """What `holder[key]` gives, with ABSENT if the key may be missing."""
    keys, found = constants_of(key), []
    for option in holder:
        contents = memory.contents(option)
        if keys and isinstance(contents, Fields):
            found += [field_of(contents, each) for each in key]
        elif keys and isinstance(contents, Items) and contents.is_exact:
            size = len(contents.values)
            found += [
                contents.values[each] if type(each) is int and -size <= each < size else ANYTHING for each in keys
            ]
        else:
            found += [*parts_of(contents), (ABSENT,)]
    memory.spend(len(found) // 10)
    return either(*found)


def item_set(memory: Memory, holder: Value, key: Value, value: Value) -> None:
    for option in holder:
        contents = memory.contents(option)
        if isinstance(contents, Fields):
            memory.change(holder, option, updated(contents, entry(key, value)))
        elif isinstance(contents, Items):
            memory.change(holder, option, any_of([*contents.values, value]))
        else:
            memory.lose(value)


def item_delete(memory: Memory, holder: Value, key: Value) -> None:
    for option in holder:
        contents = memory.contents(option)
        if isinstance(contents, Fields):
            is_named = constants_of(key) is not None
            known = {
                name: either(value, (ABSENT,)) if name in key or not is_named else value
                for name, value in contents.known.items()
                if (name,) != key
            }
            memory.change(holder, option, Fields(known, contents.others))
        elif isinstance(contents, Items):
            memory.change(holder, option, any_of(contents.values))


def chained(first: Items, second: Items) -> Items:
    values = (*first.values, *second.values)
    return Items(values) if first.is_exact and second.is_exact else any_of(values)


def function_result(memory: Memory, name: str, given: Given) -> Value | None:
    """None for a function that is not known."""
    if name in _CONVERSIONS and len(given.positional) == 1:
        return computed(memory, _CONVERSIONS[name], given.at(0))
    if name == "json.dumps" and not holds_unknown(variants := memory.variants(given.at(0))):
        return either(*(constant(json.dumps(variant)) for variant in variants)) or ANYTHING
    if name in _ONLY_LOOK:
        return ANYTHING
    if name == "json.loads" and given.everything == given.at(0):
        return computed(memory, json.loads, given.at(0))
    if name == "functools.partial" and given.positional:
        return (Partial(given.at(0), Given(given.positional[1:], given.named, given.more)),)
    if name in ("copy.copy", "copy.deepcopy"):
        return _copied(memory, given.at(0), is_deep=name == "copy.deepcopy")
    contents = None if given.more else _built(memory, name, given)
    return None if contents is None else memory.box(contents)


def _built(memory: Memory, name: str, given: Given) -> Fields | Items | None:
    if name == "dict":
        return _as_dict(memory, given)
    if name == "dict.fromkeys":
        return _from_pairs(memory.items(given.at(0)), lambda key: (key, given.at(1) or _NONE))
    if name in ("list", "tuple", "set", "frozenset", "reversed"):
        items = memory.items(given.at(0)) if given.positional else Items()
        return items if name in ("list", "tuple") else any_of(items.values)
    if name in ("zip", "enumerate") and given.positional:
        columns = [memory.items(each) for each in given.positional[: 1 if name == "enumerate" else None]]
        counter = (ANYTHING,) if name == "enumerate" else ()
        if all(column.is_exact for column in columns):
            rows = zip(*(column.values for column in columns), strict=False)
            return Items(tuple(memory.box(Items((*counter, *row))) for row in rows))
        return any_of([memory.box(Items((*counter, *(either(*column.values) for column in columns))))])
    return None


def _as_dict(memory: Memory, given: Given) -> Fields:
    source = given.at(0)
    if len(source) == 1 and isinstance(pairs := memory.contents(source[0]), Items):
        halves = constant(0), constant(1)
        fields = _from_pairs(pairs, lambda pair: tuple(present(item_of(memory, pair, half)) for half in halves))
    else:
        fields = memory.fields(source)
    return updated(fields, given.named)


def _from_pairs(items: Items, split: Callable[[Value], tuple[Value, ...]]) -> Fields:
    fields = Fields()
    for item in items.values:
        key, value = split(item)
        fields = updated(fields, entry(key, value if items.is_exact or not constants_of(key) else (*value, ABSENT)))
    return fields


def _copied(memory: Memory, value: Value, *, is_deep: bool) -> Value:
    def inner(part: Value) -> Value:
        return _copied(memory, part, is_deep=True) if is_deep else part

    copies = []
    for option in value:
        contents = memory.contents(option)
        if isinstance(contents, Fields):
            contents = Fields({key: inner(part) for key, part in contents.known.items()}, inner(contents.others))
        elif isinstance(contents, Items):
            contents = Items(tuple(map(inner, contents.values)), contents.is_exact)
        copies.append(memory.box(contents) if contents else (option,))
    return either(*copies)


def method_result(memory: Memory, holder: Value, option: Any, name: str, given: Given) -> Value | None:
    """Of one of the things that the holder may be. None for a method that is not known."""
    contents = memory.contents(option)
    if contents is not None and name == "copy":
        return memory.box(contents)
    if isinstance(contents, Fields):
        return _dict_reading(memory, option, contents, name, given) or _dict_change(memory, holder, option, name, given)
    if isinstance(contents, Items):
        return _list_method(memory, holder, option, contents, name, given)
    if constants_of((option,)) is None:
        return None
    if name in _TEXT_METHODS and given.everything == either(*given.positional):
        return computed(memory, getattr(str, name), (option,), *given.positional)
    if name == "format" and not given.more:
        return computed(memory, partial(filled, "{}"), (option,), *given.positional)
    parts = memory.items(given.at(0)) if name == "join" else None
    if parts and parts.is_exact and len(parts.values) < 20:
        return computed(memory, lambda glue, *texts: str.join(glue, texts), (option,), *parts.values)
    return ANYTHING


def _dict_reading(memory: Memory, box: Box, fields: Fields, name: str, given: Given) -> Value | None:
    if name == "get":
        return _or_default(item_of(memory, (box,), given.at(0)), given.at(1) or _NONE)
    if name not in ("keys", "values", "items"):
        return None
    pairs = [((key,), present(value)) for key, value in fields.known.items()]
    pairs += [(ANYTHING, fields.others)] if fields.others else []
    rows = [memory.box(Items(pair)) if name == "items" else pair[name == "values"] for pair in pairs]
    return memory.box(Items(tuple(rows), memory.items((box,)).is_exact))


def _dict_change(memory: Memory, holder: Value, box: Box, name: str, given: Given) -> Value | None:
    fields = memory.fields((box,))
    if name in ("update", "clear"):
        memory.change(holder, box, updated(fields, _as_dict(memory, given)) if name == "update" else Fields())
        return _NONE
    if name not in ("pop", "setdefault"):
        return None
    result = _or_default(item_of(memory, (box,), given.at(0)), given.at(1) or _NONE)
    if name == "pop":
        item_delete(memory, holder, given.at(0))
    else:
        memory.change(holder, box, updated(fields, entry(given.at(0), result)))
    return result


def _or_default(found: Value, default: Value) -> Value:
    return either(present(found), default) if ABSENT in found else found


def _list_method(memory: Memory, holder: Value, box: Box, items: Items, name: str, given: Given) -> Value | None:
    if name in ("append", "extend"):
        added = Items((given.at(0),)) if name == "append" else memory.items(given.at(0))
        memory.change(holder, box, chained(items, added))
    elif name in ("add", "insert", "pop", "remove", "discard", "reverse", "clear"):
        added_value = given.at(name == "insert") if name in ("add", "insert") else ()
        memory.change(holder, box, any_of([*items.values, added_value]))
    elif name not in ("index", "count"):
        return None
    return (either(*items.values) if name == "pop" else ()) or ANYTHING
