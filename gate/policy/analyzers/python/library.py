"""Models what built-ins and standard library functions do to values. `_MODELS` lists them by name."""

import json
from collections.abc import Callable
from functools import partial, reduce

from gate.policy.analyzers.python.deferred_calls import Scheduler
from gate.policy.analyzers.python.memory import Memory
from gate.policy.analyzers.python.methods import NONE, as_dict, chained, computed, from_pairs, item_of
from gate.policy.analyzers.python.values import (
    ANYTHING,
    Box,
    CallArguments,
    Deferred,
    DeferredKind,
    Fields,
    Items,
    JsonText,
    Named,
    Partial,
    Property,
    ScriptObject,
    Value,
    any_of,
    constant,
    constants_of,
    either,
    field_of,
    present,
    texts_of,
)
from gate.policy.arguments import holds_unknown

_MAX_RANGE = 20
# These functions neither keep nor change their arguments.
_READ_ONLY = frozenset(
    {"print", "len", "repr", "isinstance", "any", "all", "format", "hasattr", "str", "bool", "int", "float"}
    | {"id", "dir", "help", "callable", "hash", "json.dumps", "pprint.pp", "pprint.pprint", "pprint.pformat"}
    | {"Exception", "ValueError", "RuntimeError", "inspect.isawaitable", "inspect.iscoroutine", "asyncio.iscoroutine"}
    | {f"logging.{level}" for level in ("debug", "info", "warning", "error", "exception", "critical")}
)
_CONVERSIONS: dict[str, Callable[..., object]] = {"str": str, "bool": bool, "int": int}
# No script can spell these names.
_SAME, _ITEM, FACTORY = Named("<same>"), Named("<item>"), Named("<factory>")

Model = Callable[[Scheduler, CallArguments], Value | None]


def function_result(memory: Scheduler, name: str, given: CallArguments) -> Value | None:
    """Returns the result of the call, or None if the function or this use of it is not modelled."""
    model = None if given.more else _MODELS.get(name)
    if model and (result := model(memory, given)):
        return result
    is_alone = given.everything == given.at(0)
    if name in _CONVERSIONS and len(given.positional) == 1 and is_alone:
        return computed(memory, _CONVERSIONS[name], given.at(0))
    if name in _READ_ONLY or (name in ("type", "sum") and is_alone):
        for option in given.everything:
            if isinstance(option, Deferred) and option.kind is not DeferredKind.COROUTINE:
                memory.items((option,))
        return ANYTHING
    return None


def _dumps(memory: Memory, given: CallArguments) -> Value | None:
    variants = memory.variants(given.at(0))
    if not holds_unknown(variants):
        return either(*(constant(json.dumps(variant)) for variant in variants))
    return (JsonText(repr(variants), variants),) if all(isinstance(each, dict) for each in variants) else None


def _loads(memory: Memory, given: CallArguments) -> Value | None:
    if given.everything != given.at(0):
        return None
    if all(isinstance(option, JsonText) for option in given.at(0)):
        return either(*(memory.from_data(variant) for option in given.at(0) for variant in option.variants))
    return computed(memory, json.loads, given.at(0))


def _copied(memory: Memory, value: Value, *, is_deep: bool) -> Value:
    def inner(part: Value) -> Value:
        return _copied(memory, part, is_deep=True) if is_deep else part

    copies = []
    memory.spend()
    for option in value:
        contents = memory.contents(option)
        if isinstance(contents, Fields):
            contents = Fields({key: inner(part) for key, part in contents.known.items()}, inner(contents.others))
        elif isinstance(contents, Items):
            contents = Items(tuple(map(inner, contents.values)), contents.is_exact)
        elif isinstance(option, ScriptObject):
            memory.escape((option,))
        copies.append(memory.box(contents) if contents else (option,))
    return either(*copies)


def _asdict(memory: Memory, given: CallArguments) -> Value | None:
    if given.everything != given.at(0) or not all(isinstance(option, ScriptObject) for option in given.at(0)):
        return None
    return _copied(memory, tuple(option.attributes for option in given.at(0)), is_deep=True)


def _defaultdict(memory: Memory, given: CallArguments) -> Value | None:
    if given.everything == (Named("list"),):
        return memory.box(Fields(others=memory.box(any_of([]))))
    # Two boxes stand for all the inner dicts, so that a change to one is never taken for a change to every one.
    is_of_dicts = given.everything == (Named("dict"),)
    return memory.box(Fields(others=(*memory.box(Fields()), *memory.box(Fields())))) if is_of_dicts else None


def _length(memory: Memory, given: CallArguments) -> Value | None:
    items = memory.items(given.at(0)) if all(isinstance(option, Box) for option in given.at(0)) else None
    return constant(len(items.values)) if items and items.is_exact else None


def _range(memory: Memory, given: CallArguments) -> Value:
    bounds = constants_of(sum(given.positional, ())) or []
    if len(bounds) == len(given.positional) in (1, 2, 3) and all(type(each) is int for each in bounds):
        numbers = list(range(*bounds)[: _MAX_RANGE + 1]) if bounds[2:] != [0] else []
        if len(numbers) <= _MAX_RANGE:
            return memory.from_data(numbers)
    return ANYTHING


def _sequence(memory: Memory, given: CallArguments) -> Value:
    return memory.box(memory.items(given.at(0)) if given.positional else Items())


def _unordered(memory: Memory, given: CallArguments) -> Value:
    """Returns a container with any number of the arguments' items, in any order."""
    sources = [*given.positional[:1], *given.named.known.values()]
    return memory.box(any_of(item for source in sources for item in memory.items(source).values))


def _shuffle(memory: Memory, given: CallArguments) -> Value:
    for option in given.everything:
        if isinstance(items := memory.contents(option), Items):
            memory.change(given.everything, option, any_of(items.values))
    return NONE


def _rows(memory: Memory, given: CallArguments, *, is_counted: bool = False, is_aligned: bool = True) -> Value | None:
    """Models `zip`, `enumerate` (with `is_counted`) and `product` (without `is_aligned`)."""
    columns = [memory.items(each) for each in (given.positional[:1] if is_counted else given.positional)]
    counter = (ANYTHING,) if is_counted else ()
    if is_aligned and all(column.is_exact for column in columns):
        rows = zip(*(column.values for column in columns), strict=False)
        return memory.box(Items(tuple(memory.box(Items((*counter, *row))) for row in rows)))
    row = tuple(either(*column.values) for column in columns)
    return memory.box(any_of([memory.box(Items((*counter, *row)))] if all(row) else []))


def _chain(memory: Memory, given: CallArguments) -> Value:
    return memory.box(reduce(chained, map(memory.items, given.positional), Items()))


def _iterator(model: Model) -> Model:
    def lazily(memory: Scheduler, given: CallArguments) -> Value | None:
        return (
            memory.defer(lambda: model(memory, given) or ANYTHING, DeferredKind.ITERATOR) if given.positional else None
        )

    return lazily


def _field(_: Memory, given: CallArguments) -> Value:
    factory, default = (present(field_of(given.named, constant(key)[0])) for key in ("default_factory", "default"))
    return (Partial((FACTORY,), CallArguments((factory,))),) if factory else default


def _namedtuple(memory: Memory, given: CallArguments) -> Value | None:
    listed = memory.items(given.at(1))
    texts = texts_of(sum(listed.values, ()) if listed.is_exact else given.at(1))
    if not texts or given.named.known or len(texts) != (len(listed.values) if listed.is_exact else 1):
        return None
    fields = tuple(" ".join(texts).replace(",", " ").split())
    return (ScriptObject(memory.box(Fields())[0], is_class=True, fields=fields),)


def _wrapping(_: Memory, given: CallArguments) -> Value | None:
    return (Partial(given.at(0), CallArguments(given.positional[1:], given.named)),) if given.positional else None


_MODELS: dict[str, Model] = {
    "json.dumps": _dumps,
    "json.loads": _loads,
    "copy.copy": lambda memory, given: _copied(memory, given.everything, is_deep=False),
    "copy.deepcopy": lambda memory, given: _copied(memory, given.at(0), is_deep=True),
    "dataclasses.asdict": _asdict,
    "types.SimpleNamespace": lambda memory, given: (ScriptObject(*memory.box(as_dict(memory, given))),),
    **dict.fromkeys(("dict", "collections.OrderedDict"), lambda memory, given: memory.box(as_dict(memory, given))),
    "dict.fromkeys": lambda memory, given: memory.box(
        from_pairs(memory.items(given.at(0)), lambda key: (key, given.at(1) or NONE))
    ),
    "collections.defaultdict": _defaultdict,
    "len": _length,
    "range": _range,
    **dict.fromkeys(("list", "tuple"), _sequence),
    **dict.fromkeys(("set", "frozenset", "collections.deque", "random.sample"), _unordered),
    "random.choice": lambda memory, given: either(*memory.items(given.at(0)).values),
    "random.shuffle": _shuffle,
    "zip": _iterator(_rows),
    "enumerate": _iterator(partial(_rows, is_counted=True)),
    "itertools.product": lambda memory, given: None if given.named.known else _rows(memory, given, is_aligned=False),
    "itertools.chain": _iterator(_chain),
    "itertools.chain.from_iterable": _iterator(
        lambda memory, given: _unordered(memory, CallArguments((either(*memory.items(given.at(0)).values),)))
    ),
    "asyncio.Queue": lambda memory, _: memory.box(any_of([])),
    "property": lambda _, given: (Property(given.at(0)),) if given.everything == given.at(0) else None,
    "dataclasses.field": _field,
    "collections.namedtuple": _namedtuple,
    **dict.fromkeys(("reversed", "itertools.islice"), _iterator(_unordered)),
    "iter": lambda memory, given: None if given.at(1) else _iterator(_unordered)(memory, given),
    "itertools.batched": _iterator(lambda memory, given: memory.box(any_of([_unordered(memory, given)]))),
    **dict.fromkeys(("functools.partial", "staticmethod"), _wrapping),
    "functools.wraps": lambda *_: (_SAME,),
    _SAME.name: lambda _, given: given.at(0),
    "operator.itemgetter": lambda _, given: None if given.at(1) else (Partial((_ITEM,), given),),
    _ITEM.name: lambda memory, given: present(item_of(memory, given.at(1), given.at(0))),
    "logging.getLogger": lambda *_: (Named("logging"),),
    "dataclasses.dataclass": lambda _, given: None if given.positional else (Named("dataclasses.dataclass"),),
}
