"""The calls that a dispatcher makes, and whose word its result is."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from gate.policy.analyzers.tool_names import ARGUMENT_KEYWORDS, InnerCall, Toolbox
from gate.policy.arguments import is_declared, keys_of, values_at, whole_values_at
from gate.policy.flow.extraction import Returned
from gate.policy.model import UNTRUSTED, Arguments, Tool, Tools
from gate.policy.steps import effect_of
from gate.policy.verdict import Refusal

_WEAKEST_FIRST = ("no", "links", "yes")


def dispatched(tool: Tool, arguments: Arguments) -> list[InnerCall]:
    """A batch, as in `calls[].tool` and `calls[].arguments`, is read entry by entry."""
    carries = tool.carries or {}
    name_keys, argument_keys = keys_of(carries["tool"]), keys_of(carries["arguments"])
    shared = 0
    while shared < min(len(name_keys), len(argument_keys)) - 1 and name_keys[shared] == argument_keys[shared]:
        shared += 1
    schema, path, calls = None if shared else tool.schema, ".".join(name_keys[:shared]), []
    for holder in values_at(arguments, path, tool.schema):
        beside = _strays(holder, tool, path, {*name_keys[shared : shared + 1], *argument_keys[shared : shared + 1]})
        for name in whole_values_at(holder, ".".join(name_keys[shared:]), schema):
            for given in whole_values_at(holder, ".".join(argument_keys[shared:]), schema) or [None]:
                calls.append(InnerCall(name, given, beside))
    return calls


def _strays(holder: object, tool: Tool, path: str, expected: set[str]) -> Arguments:
    """What the dispatcher does not declare, and may pass on."""
    strays = {
        key: value
        for key, value in (holder.items() if isinstance(holder, Mapping) else ())
        if key not in expected and not is_declared((*keys_of(path), key), tool.schema)
    }
    for alias in ARGUMENT_KEYWORDS:
        with suppress(Refusal):
            [given] = InnerCall("", strays.get(alias)).readings(None)
            strays |= given if isinstance(given, Mapping) else {}
    return strays


@dataclass(frozen=True, slots=True)
class _Source:
    """Whose result it is."""

    tool: Tool
    labels: frozenset[str]
    given: tuple[object, ...] = ()
    """The arguments on the way to it, out of their JSON text."""


def as_if_direct(returned: Returned, arguments: Arguments | None, tools: Tools) -> Returned:
    """The result of a carrier, under the `records` and `vouches` that it may be read with."""
    if not carries_calls(returned.tool):
        return returned
    source = _Source(_mute(returned.tool), returned.labels)
    # A result whose call is uncertain is reported as an error, so the inner tool may be another one.
    if arguments is not None and not returned.result.get("isError"):
        with suppress(Refusal):
            source = _source(returned.tool, arguments, tools)
    echoes = None if returned.arguments is None else {"": [returned.arguments, *source.given]}
    return Returned(source.tool, source.labels | (returned.labels & {UNTRUSTED}), echoes, returned.result)


def carries_calls(tool: Tool) -> bool:
    return (tool.carries or {}).get("kind") in ("dispatch", "python")


def _source(tool: Tool, arguments: Arguments, tools: Tools) -> _Source:
    labels = effect_of(tool, arguments).labels
    if (tool.carries or {}).get("kind") != "dispatch":
        # A script returns whatever the agent has it put together.
        return _Source(_mute(tool) if carries_calls(tool) else tool, labels, (arguments,))
    calls, toolbox, sources = dispatched(tool, arguments), Toolbox.of(tool, tools), []
    for call in calls:
        for inner in map(tools.get, toolbox.meanings(str(call.name))):
            if inner is None:
                return _Source(_mute(tool), labels)
            sources += [
                _source(inner, each if isinstance(each, Mapping) else {}, tools) for each in call.readings(inner)
            ]
    given = tuple(each for source in sources for each in source.given)
    inner_labels = frozenset[str]().union(*(source.labels for source in sources))
    if len(calls) == 1 and len({source.tool for source in sources}) == 1:
        return _Source(sources[0].tool, inner_labels, given)
    # Nothing tells which part is whose, or which is an error.
    vouches = min([tool.vouches, *(source.tool.vouches for source in sources)], key=_WEAKEST_FIRST.index)
    return _Source(_mute(tool, vouches if sources else "no"), labels | inner_labels, given)


def _mute(tool: Tool, vouches: str = "no") -> Tool:
    return replace(tool, vouches=vouches, records=None)
