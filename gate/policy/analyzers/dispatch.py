"""The analyzer of dispatchers: tools that are given another tool's name and arguments, and call it."""

from collections.abc import Mapping
from contextlib import suppress

from gate.policy.analyzers.analysis import Analysis, Carrier, misconfiguration
from gate.policy.analyzers.tool_names import ARGUMENT_KEYWORDS, InnerCall
from gate.policy.arguments import is_declared, keys_of, values_at, whole_values_at
from gate.policy.model import Arguments, Tool
from gate.policy.verdict import Reason, Refusal
from registry.spec import Carries


def analyze(carrier: Carrier) -> Analysis:
    if why := misconfiguration(carrier.carries.tool):
        raise Refusal(Reason.INVALID_NAME, f"The call that this one carries cannot be read: {why}.")
    analysis = Analysis()
    analysis.add_calls(dispatched(carrier.tool, carrier.carries, carrier.arguments), "a call", "dispatch/unreadable")
    return analysis


def dispatched(tool: Tool, carries: Carries, arguments: Arguments) -> list[InnerCall]:
    """A batch, as in `calls[].tool` and `calls[].arguments`, is read entry by entry."""
    name_keys, argument_keys = keys_of(carries.tool), keys_of(carries.arguments)
    shared = 0
    while shared < min(len(name_keys), len(argument_keys)) - 1 and name_keys[shared] == argument_keys[shared]:
        shared += 1
    schema, path, calls = None if shared else tool.schema, ".".join(name_keys[:shared]), []
    for holder in values_at(arguments, path, tool.schema):
        beside = _undeclared(holder, tool, path, {*name_keys[shared : shared + 1], *argument_keys[shared : shared + 1]})
        for name in whole_values_at(holder, ".".join(name_keys[shared:]), schema):
            for given in whole_values_at(holder, ".".join(argument_keys[shared:]), schema) or [None]:
                calls.append(InnerCall(name, given, beside))
    return calls


def _undeclared(holder: object, tool: Tool, path: str, expected: set[str]) -> Arguments:
    """The values that the dispatcher's schema does not declare. It may pass them on to the inner tool."""
    undeclared = {
        key: value
        for key, value in (holder.items() if isinstance(holder, Mapping) else ())
        if key not in expected and not is_declared((*keys_of(path), key), tool.schema)
    }
    for alias in ARGUMENT_KEYWORDS:
        with suppress(Refusal):
            [given] = InnerCall("", undeclared.get(alias)).readings(None)
            undeclared |= given if isinstance(given, Mapping) else {}
    return undeclared
