"""Recognizes and records tool calls. A sandbox offers tools through `call_tool`, or as one function each."""

import builtins
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from gate.policy.analyzers.python.deferred_calls import Scheduler
from gate.policy.analyzers.python.dynamic_code import is_library
from gate.policy.analyzers.python.memory import DEAD_BRANCHES
from gate.policy.analyzers.python.values import (
    ABSENT,
    ANYTHING,
    CALL_TOOL,
    CallArguments,
    Constant,
    Deferred,
    DeferredKind,
    Fields,
    Function,
    Items,
    JsonText,
    Named,
    Site,
    Value,
    constant,
    either,
    present,
    texts_of,
    updated,
)
from gate.policy.analyzers.tool_names import ARGUMENT_KEYWORDS, InnerCall, Toolbox, parameters_of, required_by
from gate.policy.arguments import UNKNOWN
from gate.policy.model import Tool
from gate.policy.text import excerpt

_NAME_KEYWORDS = ("tool_name", "tool", "name")
# Any of these may also be the name of one of the tool's own arguments.
_RARER_KEYWORDS = ("input", "tool_input", "tool_args", "tool_arguments", "payload", "kwargs")
_EVERYDAY_METHODS = frozenset(
    name for kind in (Counter, deque, list, set, str, bytes, datetime, re.Pattern, re.Match) for name in dir(kind)
)
_CALLS_TOOLS = re.compile(r"(call|invoke)_?(mcp_?)?tool(_a?sync)?", re.IGNORECASE)
_DISPATCHES = re.compile(r"call|invoke|dispatch|exec|run|use|mcp|^tool$", re.IGNORECASE)
_MAY_RUN_ANY = re.compile(
    r"(mcp_?)?(call|invoke|dispatch|run|use|exec(ute)?)(_?mcp)?(_?tool)?(_?a?sync)?", re.IGNORECASE
)
_DESTROYS = re.compile(r"(^|_)(delete|purge|destroy|drop|wipe|erase|truncate|unlink|rmtree|remove)($|_)")


class Sandbox:
    def __init__(self, memory: Scheduler, toolbox: Toolbox) -> None:
        self.memory = memory
        self.toolbox = toolbox
        self.own_names: set[str] = set()
        self.is_async = False
        self._found: dict[tuple[Site, bool], dict[str, InnerCall]] = {}

    def calls(self) -> list[InnerCall]:
        """Returns the recorded calls. Where a site was reached, what unreachable paths recorded there is dropped."""
        kept: dict[str, InnerCall] = {}
        for (site, is_reached), found in self._found.items():
            if is_reached or (site, True) not in self._found:
                for call in self._completed(list(found.values())):
                    if is_reached or _call_key(call) not in kept:
                        kept[_call_key(call)] = call
        return list(kept.values())

    def _completed(self, calls: list[InnerCall]) -> Iterator[InnerCall]:
        """Fills in UNKNOWN for a required argument that only some variants lack, so that they are not refused."""
        given = {key for call in calls if isinstance(call.arguments, dict) for key in call.arguments}
        for call in calls:
            required = [key for tool in self._tools_called(call.name) for key in required_by(tool) if key in given]
            arguments: object = {} if call.arguments is None else call.arguments
            if required and isinstance(arguments, dict):
                call = replace(call, arguments=type(arguments)(dict.fromkeys(required, UNKNOWN) | arguments))
            yield call

    def call_provided(self, path: str, given: CallArguments) -> Value | None:
        """Follows a call to a name that the script does not define, or to `.method` of an unknown object.

        Returns None unless it is a tool call.
        """
        if tools := self._tools_named(path, given):
            return self._call_functions(tools, given)
        if self._is_dispatch(path, given):
            return self._record_now_and_on_await(lambda: self._call_tool(given), given)
        if self._may_do_harm(path, given):
            self.memory.doubts.append(f"it calls {excerpt(path, 60)}, which is neither a tool nor defined in it")
        return None

    def _may_do_harm(self, path: str, given: CallArguments) -> bool:
        """Whether the function's name suggests that it destroys data or runs any tool, like `mcp.call(name)`."""
        name = path.rpartition(".")[2]
        if is_library(path) or (name != path and name in _EVERYDAY_METHODS):
            return False
        if path.startswith(".") and (name in self.own_names or name == "truncate"):
            # The unknown object may be one of the script's own, or a buffer such as StringIO.
            return False
        told = given.at(0) or given.everything
        is_told_by_data = not all(isinstance(option, Function | Deferred) for option in told)
        return bool(_DESTROYS.search(name) or (is_told_by_data and _MAY_RUN_ANY.fullmatch(name)))

    def _is_dispatch(self, path: str, given: CallArguments) -> bool:
        """Whether the function is `call_tool`, or does the same under a name such as `mcp.invoke`."""
        name = path.rpartition(".")[2]
        if is_library(path) or not _DISPATCHES.search(name):
            return False
        firsts = (*given.positional[:2], _taken(given.named, _NAME_KEYWORDS)[0])
        texts = (option.value for value in firsts for option in value if isinstance(option, Constant))
        return bool(_CALLS_TOOLS.fullmatch(name)) or any(map(self._tools_called, texts))

    def _tools_named(self, path: str, given: CallArguments) -> list[Tool]:
        *holders, name = path.split(".")
        if path == CALL_TOOL.name:
            return []
        if not holders:
            is_meant = not hasattr(builtins, name) or given.is_awaited or bool(given.named.known or given.named.others)
        elif self.toolbox.is_namespace(holders[-1]):
            is_meant = True
        else:
            is_meant = not is_library(path) and (given.is_awaited or name not in _EVERYDAY_METHODS)
        return self.toolbox.functions(name) if is_meant else []

    def record_escape(self, named: Named) -> None:
        """Code that is not followed may call a tool's function that it is handed, with any arguments."""
        if _CALLS_TOOLS.fullmatch(named.name.rpartition(".")[2]):
            self.memory.doubts.append("it hands call_tool to code that cannot be followed")
        elif named.name not in self.own_names:
            for tool in self._tools_named(named.name, CallArguments()):
                self._record(_short_name(tool), ANYTHING, Fields())

    def _record_now_and_on_await(self, record: Callable[[], None], given: CallArguments) -> Value:
        """Some sandboxes make a call at once, and others when it is awaited, by when its arguments may differ."""

        def again() -> Value:
            record()
            return ANYTHING

        record()
        if given.is_awaited or not self.is_async:
            return ANYTHING
        return (*self.memory.defer(again, DeferredKind.COROUTINE, may_hide_calls=False), UNKNOWN)

    def _call_tool(self, given: CallArguments) -> None:
        positional, named = list(given.positional), given.named
        if positional[1:] and self._is_server(positional[0]):
            positional = positional[1:]
        elif len(positional) == 1 and all(isinstance(self.memory.contents(option), Fields) for option in positional[0]):
            positional, named = [], updated(self.memory.fields(positional[0]), named)
        names, named = (positional[0], named) if positional else _taken(named, _NAME_KEYWORDS)
        for name in self.memory.variants(tuple(UNKNOWN if option is ABSENT else option for option in names)):
            if positional[1:]:
                self._record(name, positional[1], named)
                continue
            arguments, rest = _taken(named, self._keywords_for(name, named))
            if ABSENT in arguments:
                # Some sandboxes take the tool's arguments as keywords.
                self._record(name, either(self.memory.box(rest), given.more, ANYTHING if rest.others else ()), Fields())
            if present(arguments):
                self._record(name, present(arguments), rest)

    def _is_server(self, value: Value) -> bool:
        return texts_of(value) == [self.toolbox.server] and not self.toolbox.functions(self.toolbox.server)

    def _keywords_for(self, name: object, named: Fields) -> tuple[str, ...]:
        """Returns the keywords under which the object of all the tool's arguments may be passed."""
        taken = {key for tool in self._tools_called(name) for key in parameters_of(tool)}
        objects = [key.value for key, value in named.known.items() if not any(type(each) is Constant for each in value)]
        return (*ARGUMENT_KEYWORDS, *(key for key in objects if key in _RARER_KEYWORDS and key not in taken))

    def _call_functions(self, tools: list[Tool], given: CallArguments) -> Value:
        def record() -> None:
            for tool in tools:
                self._call_function(tool, given)

        return self._record_now_and_on_await(record, given)

    def _call_function(self, tool: Tool, given: CallArguments) -> None:
        positional = given.positional
        if len(positional) == 1 and not given.more:
            whole = tuple(option for option in positional[0] if self._may_hold_all_arguments(option, tool, given))
            positional = (tuple(option for option in positional[0] if option not in whole),)
            if whole:
                self._record(_short_name(tool), whole, given.named)
        if all(positional):
            names = _in_order(tool)
            placed = {constant(name)[0]: value for name, value in zip(names, positional, strict=False)}
            fields = Fields(placed, either(*positional[len(names) :], given.more))
            self._record(_short_name(tool), self.memory.box(updated(fields, given.named)), Fields())

    def _may_hold_all_arguments(self, option: object, tool: Tool, given: CallArguments) -> bool:
        """Whether a function's only positional argument may be the object of all the tool's arguments."""
        contents, parameters = self.memory.contents(option), parameters_of(tool)
        if not isinstance(contents, Fields):
            return not (isinstance(option, Constant) or isinstance(contents, Items) or given.named.known)
        first = next(iter(parameters.values()), None)
        takes_object = isinstance(first, Mapping) and (first.get("type") == "object" or "$ref" in first)
        return not takes_object or any(key.value in parameters for key in contents.known)

    def _tools_called(self, name: object) -> list[Tool]:
        return self.toolbox.functions(name) if isinstance(name, str) else []

    def _record(self, name: object, arguments: Value, beside: Fields) -> None:
        variants = self.memory.variants(tuple(option for option in arguments if not isinstance(option, JsonText)))
        variants += [variant for option in arguments if isinstance(option, JsonText) for variant in option.variants]
        is_reached = not self.memory.state[DEAD_BRANCHES]
        found = self._found.setdefault((self.memory.site, is_reached), {})
        for extra in self.memory.variants(self.memory.box(beside)) if beside.known or beside.others else [{}]:
            self.memory.spend(len(variants))
            for variant in variants or [UNKNOWN]:
                call = InnerCall(name, variant, extra if isinstance(extra, dict) else {}, is_reached)
                found.setdefault(_call_key(call), call)


def _call_key(call: InnerCall) -> str:
    return repr((call.name, call.arguments, call.beside))


def _taken(named: Fields, keywords: tuple[str, ...]) -> tuple[Value, Fields]:
    """Returns the value of the first keyword that is given, and the remaining arguments.

    The value includes ABSENT if all the keywords may be missing.
    """
    known, found = dict(named.known), []
    for keyword in keywords:
        value = known.pop(constant(keyword)[0], (ABSENT,))
        found.append(present(value))
        if ABSENT not in value:
            return either(*found), Fields(known, named.others)
    return either(*found, (ABSENT,)), Fields(known, named.others)


def _in_order(tool: Tool) -> list[str]:
    """Returns the tool's parameters as far as sandboxes agree on their order.

    Some move the required ones to the front.
    """
    names, required = list(parameters_of(tool)), required_by(tool)
    moved = sorted(names, key=lambda name: name not in required)
    return names[: next((index for index, name in enumerate(names) if name != moved[index]), None)]


def _short_name(tool: Tool) -> str:
    return tool.name.partition("/")[2]
