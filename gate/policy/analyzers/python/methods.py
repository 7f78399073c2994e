"""Models what subscripts, and the methods of dicts, lists and strings, do to values."""

from collections.abc import Callable
from functools import partial
from itertools import islice, product
from math import prod
from string import Formatter
from typing import Any

from gate.policy.analyzers.python.deferred_calls import Scheduler
from gate.policy.analyzers.python.memory import Memory
from gate.policy.analyzers.python.values import (
    ABSENT,
    ANYTHING,
    Box,
    CallArguments,
    Deferred,
    DeferredKind,
    Fields,
    Items,
    ScriptObject,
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

_MAX_RESULTS = 200
_MAX_RESULT_LENGTH = 1_000_000
_TEXT_METHODS = frozenset(
    {"strip", "lstrip", "rstrip", "lower", "upper", "title", "removeprefix", "removesuffix", "split", "splitlines"}
    | {"startswith", "endswith"}
)
_ADDING = ("add", "appendleft", "insert", "put", "put_nowait")
_TAKING = ("pop", "popleft", "get_nowait")
NONE = constant(None)


def computed(memory: Memory, function: Callable[..., object], *values: Value) -> Value:
    """Really calls a harmless function, on every combination of constant arguments. Otherwise the result is unknown."""
    choices = [constants_of(value) or [] for value in values]
    if not 0 < prod(map(len, choices)) <= _MAX_RESULTS:
        return ANYTHING
    rows = list(product(*choices))
    memory.spend(len(rows) + sum(len(each) for row in rows for each in row if isinstance(each, str)) // 200)
    try:
        return either(*(memory.from_data(function(*row)) for row in rows))
    except (TypeError, ValueError, OverflowError, LookupError):
        return ANYTHING


def filled(template: object, *values: object) -> str:
    """Returns `template % values`. Only %s, %r and %d are allowed, since a width could ask for gigabytes."""
    if not isinstance(template, str) or template.count("%") != sum(map(template.count, ("%s", "%r", "%d"))):
        raise ValueError
    return template % values


def _formatted(names: list[str], template: str, *values: object) -> str:
    """Calls `str.format` with simple fields only. The last values are passed as the keywords in `names`."""
    parts = list(islice(Formatter().parse(template), _MAX_RESULTS + 1))
    blanks = [(name, spec) for _, name, spec, _ in parts if name is not None]
    if len(parts) > _MAX_RESULTS or any(spec or "." in name or "[" in name for name, spec in blanks):
        raise ValueError
    _check_size(len(blanks), values)
    count = len(values) - len(names)
    return template.format(*values[:count], **dict(zip(names, values[count:], strict=True)))


def _replaced(text: str, old: str, new: str) -> str:
    _check_size(str.count(text, old), (new,))
    return text.replace(old, new)


def _check_size(copies: int, values: tuple[object, ...]) -> None:
    if copies * sum(len(str(value)) for value in values) > _MAX_RESULT_LENGTH:
        raise ValueError


def item_of(memory: Memory, holder: Value, key: Value) -> Value:
    """Returns the value of `holder[key]`, which includes ABSENT if the key may be missing."""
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
            memory.escape((option,) if isinstance(option, ScriptObject) else ())
            found += [*parts_of(contents), (ABSENT,)]
    memory.spend(len(found) // 10)
    return either(*found)


def slice_of(memory: Memory, holder: Value, bounds: list[Value]) -> Value:
    if not any(isinstance(option, Box) for option in holder):
        return ANYTHING
    items, ends = memory.items(holder), constants_of(sum(bounds, ())) or []
    if items.is_exact and len(ends) == 3 and all(isinstance(end, int | None) for end in ends) and ends[2] != 0:
        return memory.box(Items(items.values[slice(*ends)]))
    return memory.box(any_of(items.values))


def item_set(memory: Memory, holder: Value, key: Value, value: Value) -> None:
    for option in holder:
        contents = memory.contents(option)
        if isinstance(contents, Fields):
            memory.change(holder, option, updated(contents, entry(key, value)))
        elif isinstance(contents, Items):
            memory.change(holder, option, any_of([*contents.values, value]))
        else:
            memory.escape(value)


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


def as_dict(memory: Memory, given: CallArguments) -> Fields:
    source = given.at(0)
    if source and all(isinstance(each, Deferred) or isinstance(memory.contents(each), Items) for each in source):
        pairs, halves = memory.items(source), (constant(0), constant(1))
        fields = from_pairs(pairs, lambda pair: tuple(present(item_of(memory, pair, half)) for half in halves))
    else:
        fields = memory.fields(source)
    return updated(fields, given.named)


def from_pairs(items: Items, split: Callable[[Value], tuple[Value, ...]]) -> Fields:
    fields = Fields()
    for item in items.values:
        key, value = split(item)
        fields = updated(fields, entry(key, value if items.is_exact or not constants_of(key) else (*value, ABSENT)))
    return fields


def method_result(memory: Scheduler, holder: Value, option: Any, name: str, given: CallArguments) -> Value | None:
    """Returns the result of calling a method on one option of the holder, or None if the method is not modelled."""
    contents = memory.contents(option)
    if contents is not None and name == "copy":
        return memory.box(contents)
    if isinstance(contents, Fields):
        return _dict_reading(memory, option, name, given) or _dict_change(memory, holder, option, name, given)
    if isinstance(contents, Items) and name == "get":
        # Other tasks fill a queue while this one waits for it.
        return memory.defer(lambda: _dequeued(memory, option), DeferredKind.COROUTINE, may_hide_calls=False)
    if isinstance(contents, Items):
        return _list_method(memory, holder, option, contents, name, given)
    return _text_method(memory, option, name, given) if constants_of((option,)) else None


def _text_method(memory: Memory, option: Any, name: str, given: CallArguments) -> Value:
    parts = memory.items(given.at(0)) if name == "join" else None
    if parts and parts.is_exact and len(parts.values) < 20:
        return computed(memory, lambda glue, *texts: str.join(glue, texts), (option,), *parts.values)
    if given.more or given.named.others or option.kind is not str:
        return ANYTHING
    if name == "format":
        named = given.named.known
        function = partial(_formatted, [key.value for key in named])
        return computed(memory, function, (option,), *given.positional, *named.values())
    if given.named.known or (name != "replace" and name not in _TEXT_METHODS):
        return ANYTHING
    return computed(memory, _replaced if name == "replace" else getattr(str, name), (option,), *given.positional)


def _dict_reading(memory: Scheduler, box: Box, name: str, given: CallArguments) -> Value | None:
    if name == "get":
        return _or_default(item_of(memory, (box,), given.at(0)), given.at(1) or NONE)
    return (
        memory.defer(lambda: _view(memory, box, name), DeferredKind.VIEW)
        if name in ("keys", "values", "items")
        else None
    )


def _view(memory: Memory, box: Box, name: str) -> Value:
    fields = memory.fields((box,))
    pairs = [((key,), present(value)) for key, value in fields.known.items()]
    pairs += [(ANYTHING, fields.others)] if fields.others else []
    rows = [memory.box(Items(pair)) if name == "items" else pair[name == "values"] for pair in pairs]
    return memory.box(Items(tuple(rows), memory.items((box,)).is_exact))


def _dict_change(memory: Memory, holder: Value, box: Box, name: str, given: CallArguments) -> Value | None:
    fields = memory.fields((box,))
    if name in ("update", "clear"):
        memory.change(holder, box, updated(fields, as_dict(memory, given)) if name == "update" else Fields())
        return NONE
    if name == "popitem":
        pairs = memory.items(_view(memory, box, "items"))
        item_delete(memory, holder, ANYTHING)
        return either(*pairs.values) or ANYTHING
    if name not in ("pop", "setdefault"):
        return None
    result = _or_default(item_of(memory, (box,), given.at(0)), given.at(1) or NONE)
    if name == "pop":
        item_delete(memory, holder, given.at(0))
    else:
        memory.change(holder, box, updated(fields, entry(given.at(0), result)))
    return result


def _or_default(found: Value, default: Value) -> Value:
    return either(present(found), default) if ABSENT in found else found


def _dequeued(memory: Memory, queue: Box) -> Value:
    found = either(*memory.items((queue,)).values)
    if not found:
        memory.mark_unreachable()
    return found or ANYTHING


def _list_method(
    memory: Memory, holder: Value, box: Box, items: Items, name: str, given: CallArguments
) -> Value | None:
    """Models the methods of lists, sets and queues."""
    if name in ("append", "extend"):
        added = Items((given.at(0),)) if name == "append" else memory.items(given.at(0))
        memory.change(holder, box, chained(items, added))
    elif name in _ADDING:
        memory.change(holder, box, any_of([*items.values, given.everything if name != "insert" else given.at(1)]))
    elif name in (*_TAKING, "remove", "discard", "reverse", "clear"):
        memory.change(holder, box, any_of(items.values))
    elif name not in ("index", "count", "empty", "qsize", "task_done", "join"):
        return None
    return (either(*items.values) if name in _TAKING else ()) or ANYTHING
