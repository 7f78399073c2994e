"""Finds the inner tool that a carrier's result comes from, so that the result is read with that tool's settings."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from gate.policy.analyzers.dispatch import dispatched
from gate.policy.analyzers.kinds import server_called
from gate.policy.analyzers.tool_names import Toolbox
from gate.policy.flow.extraction import Returned
from gate.policy.model import UNTRUSTED, Arguments, Tool, Tools
from gate.policy.steps import effect_of
from gate.policy.verdict import Refusal

_WEAKEST_FIRST = ("no", "links", "yes")


@dataclass(frozen=True, slots=True)
class _Source:
    """The tool that a result comes from."""

    tool: Tool
    labels: frozenset[str]
    given: tuple[object, ...] = ()
    """The arguments that it was given, parsed if they came as JSON text."""


def as_if_direct(returned: Returned, arguments: Arguments | None, tools: Tools) -> Returned:
    """The result of a carrier, under the `records` and `vouches` that it may be read with."""
    if not server_called(returned.tool):
        return returned
    source = _Source(_without_records(returned.tool), returned.labels)
    # A result whose call is uncertain is reported as an error, so the inner tool may be another one.
    if arguments is not None and not returned.result.get("isError"):
        with suppress(Refusal):
            source = _source(returned.tool, arguments, tools)
    echoes = None if returned.arguments is None else {"": [returned.arguments, *source.given]}
    return Returned(source.tool, source.labels | (returned.labels & {UNTRUSTED}), echoes, returned.result)


def _source(tool: Tool, arguments: Arguments, tools: Tools) -> _Source:
    labels = effect_of(tool, arguments).labels
    if not tool.settings.carries or tool.settings.carries.kind != "dispatch":
        # A script returns whatever the agent has it put together.
        return _Source(_without_records(tool) if server_called(tool) else tool, labels, (arguments,))
    calls, toolbox, sources = dispatched(tool, tool.settings.carries, arguments), Toolbox.of(tool, tools), []
    for call in calls:
        for inner in map(tools.get, toolbox.meanings(str(call.name))):
            if inner is None:
                return _Source(_without_records(tool), labels)
            sources += [
                _source(inner, each if isinstance(each, Mapping) else {}, tools) for each in call.readings(inner)
            ]
    given = tuple(each for source in sources for each in source.given)
    inner_labels = frozenset[str]().union(*(source.labels for source in sources))
    if len(calls) == 1 and len({source.tool for source in sources}) == 1:
        return _Source(sources[0].tool, inner_labels, given)
    # In a batch's result, nothing tells which part comes from which tool, or which part is an error.
    involved = [tool, *(source.tool for source in sources)]
    vouches = min((each.settings.vouches for each in involved), key=_WEAKEST_FIRST.index)
    return _Source(_without_records(tool, vouches if sources else "no"), labels | inner_labels, given)


def _without_records(tool: Tool, vouches: str = "no") -> Tool:
    return tool.with_settings(vouches=vouches, records=None)
