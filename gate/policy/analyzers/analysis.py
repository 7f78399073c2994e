"""Reads what a call carries, as its tool's `carries` describes it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gate.policy import paths
from gate.policy.analyzers.dispatch import dispatched
from gate.policy.analyzers.doubt import unreadable
from gate.policy.analyzers.sql import excess_of, sql_losses
from gate.policy.analyzers.tool_names import InnerCall, Toolbox
from gate.policy.arguments import MISCONFIGURED, UNKNOWN, values_at, whole_values_at
from gate.policy.model import Arguments, Call, Profile, Tool, Tools
from gate.policy.verdict import Loss, Reason, Refusal

if TYPE_CHECKING:
    from gate.policy.analyzers.shell import Walk

_MAX_DOUBTS = 3
_WHAT = {"python": "a script", "shell": "a command", "sql": "SQL"}


@dataclass(slots=True)
class Analysis:
    calls: list[InnerCall] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    may_call_anything: bool = False
    walks: "dict[str, Walk]" = field(default_factory=dict)
    """Of each shell command, for deriving its labels."""


def analysis_of(tool: Tool, arguments: Arguments, tools: Tools, profile: Profile, cwd: str) -> Analysis:
    analysis, carries = Analysis(), tool.carries or {}
    kind = carries["kind"]
    if kind == "dispatch":
        if why := _misfit(carries):
            raise Refusal(Reason.INVALID_NAME, f"The call that this one carries cannot be read: {why}.")
        _add_calls(analysis, kind, dispatched(tool, arguments))
        return analysis
    texts = carried_texts(tool, arguments) if kind != "patch" else []
    if kind == "sql" and (why := excess_of([text for text in texts if isinstance(text, str)])):
        _doubt(analysis, kind, why)
        return analysis
    for text in texts:
        if not isinstance(text, str):
            why = "it is known only once the script runs" if text is UNKNOWN else "it is not text"
            _doubt(analysis, kind, _misfit(carries) or why)
        elif kind == "python":
            _read_script(analysis, text, Toolbox.of(tool, tools))
        elif kind == "sql":
            analysis.losses += sql_losses(text, carries.get("dialect"))
        else:
            # Imported here, like the other parsers, so that a policy without them never loads them.
            from gate.policy.analyzers.shell import losses_of, walk

            analysis.walks[text] = walk(text, cwd)
            analysis.losses += losses_of(analysis.walks[text], tools.shell_rules(profile.packs_off), cwd)
    return analysis


def _misfit(carries: Mapping[str, Any]) -> str:
    path = carries.get("argument") or carries.get("tool", "")
    return f"the tool's carries setting names the argument {path}" if path.endswith(MISCONFIGURED) else ""


def _doubt(analysis: Analysis, kind: str, why: str) -> None:
    analysis.losses.append(unreadable(_WHAT.get(kind, "a call"), why, f"{kind}/unreadable"))
    analysis.may_call_anything |= kind in ("python", "dispatch")


def carried_texts(tool: Tool, arguments: Arguments) -> list[object]:
    carries = tool.carries or {}
    path = carries["argument"]
    if carries["kind"] != "shell" or path.endswith("[]"):
        found = values_at(arguments, path, tool.schema)
    else:
        found = [_as_command(value) for value in whole_values_at(arguments, path, tool.schema)]
    return [value for value in found if value is not None]


def working_folder(tool: Tool, arguments: Arguments, call: Call) -> str:
    name = (tool.carries or {}).get("folder")
    given = next(iter(values_at(arguments, name)), None) if name else None
    return paths.normalize(given, call.cwd) if isinstance(given, str) and given else call.cwd


def _as_command(value: object) -> object:
    if not isinstance(value, list):
        return value
    if not all(isinstance(word, str) for word in value):
        return UNKNOWN if UNKNOWN in value else value
    # Alone, a word with spaces in it is a whole command line rather than a program's name.
    return value[0] if len(value) == 1 else shlex.join(value)


def _read_script(analysis: Analysis, code: str, toolbox: Toolbox) -> None:
    from gate.policy.analyzers.python import read_script

    script = read_script(code, toolbox)
    if script.doubts:
        _doubt(analysis, "python", ", and ".join(script.doubts[:_MAX_DOUBTS]))
    _add_calls(analysis, "python", script.calls)


def _add_calls(analysis: Analysis, kind: str, calls: list[InnerCall]) -> None:
    for call in calls:
        if call.name is UNKNOWN:
            _doubt(analysis, kind, "the name of a tool that it calls is known only once it runs")
        elif isinstance(call.name, str):
            analysis.calls.append(call)
        elif call.is_reached:
            raise Refusal(Reason.INVALID_NAME, "The call that this one carries does not name its tool as text.")
