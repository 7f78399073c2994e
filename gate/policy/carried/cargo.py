"""Reads what a call carries, as its tool's `carries` describes it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gate.policy import jsontext, paths
from gate.policy.arguments import UNKNOWN, OpenObject, keys_of, values_at, whole_values_at
from gate.policy.carried.doubt import unreadable
from gate.policy.carried.sql import sql_losses
from gate.policy.model import Arguments, Call, Profile, Tool, Tools
from gate.policy.verdict import Loss, Reason, Refusal

_WHAT = {"python": "a script", "shell": "a command", "sql": "SQL"}


@dataclass(slots=True)
class Cargo:
    calls: list[tuple[str, object]] = field(default_factory=list)
    """Each inner tool's name as it was written, and its arguments."""
    losses: list[Loss] = field(default_factory=list)
    may_call_anything: bool = False


def cargo_of(tool: Tool, arguments: Arguments, tools: Tools, profile: Profile, cwd: str) -> Cargo:
    cargo, carries = Cargo(), tool.carries or {}
    kind = carries["kind"]
    if kind == "dispatch":
        _unpack(cargo, tool, arguments, carries)
        return cargo
    for text in carried_texts(tool, arguments) if kind != "patch" else ():
        if not isinstance(text, str):
            why = "it is known only once the script runs" if text is UNKNOWN else "it is not text"
            _doubt(cargo, kind, why)
        elif kind == "python":
            _read_script(cargo, text)
        elif kind == "sql":
            cargo.losses += sql_losses(text, carries.get("dialect"))
        else:
            # Imported here, like the other parsers, so that a policy without them never loads them.
            from gate.policy.shell import losses_in

            cargo.losses += losses_in(text, tools.shell_rules(profile.packs_off), cwd)
    return cargo


def _doubt(cargo: Cargo, kind: str, why: str) -> None:
    cargo.losses.append(unreadable(_WHAT.get(kind, "a call"), why, f"{kind}/unreadable"))
    cargo.may_call_anything |= kind in ("python", "dispatch")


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


def _read_script(cargo: Cargo, code: str) -> None:
    from gate.policy.carried.python import read_script

    script = read_script(code)
    for why in script.doubts:
        _doubt(cargo, "python", why)
    for name, arguments in script.calls:
        _add_call(cargo, "python", name, arguments)


def _unpack(cargo: Cargo, tool: Tool, arguments: Arguments, carries: Mapping[str, Any]) -> None:
    """A batch, as in `calls[].tool` and `calls[].arguments`, is read entry by entry."""
    name_keys, argument_keys = keys_of(carries["tool"]), keys_of(carries["arguments"])
    shared = 0
    while shared < min(len(name_keys), len(argument_keys)) - 1 and name_keys[shared] == argument_keys[shared]:
        shared += 1
    schema = None if shared else tool.schema
    for holder in values_at(arguments, ".".join(name_keys[:shared]), tool.schema):
        for name in whole_values_at(holder, ".".join(name_keys[shared:]), schema):
            for given in whole_values_at(holder, ".".join(argument_keys[shared:]), schema) or [None]:
                _add_call(cargo, "dispatch", name, given)


def _add_call(cargo: Cargo, kind: str, name: object, arguments: object) -> None:
    if name is UNKNOWN:
        _doubt(cargo, kind, "the name of a tool that it calls is known only once it runs")
    elif isinstance(name, str):
        cargo.calls.append((name, arguments))
    else:
        raise Refusal(Reason.INVALID_NAME, "The call that this one carries does not name its tool as text.")


def inner_arguments(given: object) -> object:
    if given is UNKNOWN:
        return OpenObject()
    if not isinstance(given, str):
        return given
    try:
        return jsontext.parse(given) if given.strip() else None
    except jsontext.JsonError as error:
        raise Refusal(Reason.INVALID_ARGUMENTS, f"The arguments cannot be read. {error}") from None
