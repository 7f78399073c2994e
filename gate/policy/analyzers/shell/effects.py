"""Gives a command or a patch its labels, reach and parties from what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gate.policy import guard, paths
from gate.policy.analyzers.shell import files
from gate.policy.analyzers.shell.commands import Command, Walk
from gate.policy.analyzers.shell.guarded import check_script
from gate.policy.analyzers.shell.in_project import with_project
from gate.policy.analyzers.shell.network import Traffic, traffic_of
from gate.policy.analyzers.shell.reading import Followed
from gate.policy.analyzers.shell.unknowns import UNKNOWN_PART, WILDCARD, located
from gate.policy.flow.parties import UNKNOWN_PARTY
from gate.policy.model import FETCHES, PRIVATE, UNTRUSTED, WRITES, Call, Reach, Tool
from gate.policy.steps import Effect, Step, bounded, effect_of, strictest
from gate.policy.targets import PATH, readings

# The argument under which a tool's overrides see each file that is written.
WRITTEN = "written"

_MAX_FILES = 500
_UNPACKS = frozenset({"tar", "unzip"})
# A request that is piped through these still only fetches, since they add no local data to it.
_FILTERS = frozenset(
    {"head", "tail", "jq", "grep", "wc", "sort", "uniq", "cut", "tr", "cat", "echo", "timeout", "sleep"}
)


@dataclass(slots=True)
class _Activity:
    traffic: list[Traffic] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    only_requests: bool = True
    names_every_file: bool = True
    """Whether `written` is exact. A variable, a wildcard or an archive may stand for any file."""
    followed: list[Followed] = field(default_factory=list)


def with_effects(
    step: Step, call: Call, walks: Sequence[Walk | None], patched: Sequence[str] = (), insiders: tuple[str, ...] = ()
) -> Step:
    """Adds what the commands and patches do to the step, whose own labels are those of a local command.

    None stands for a command or a patch that is not text.
    """
    activity, tool = _Activity(written=list(patched)), step.tool
    for walked in walks:
        _follow(activity, walked, call)
    written = list(dict.fromkeys(paths.at_home(path, call.home) for path in activity.written))
    guard.check_paths(call, written)
    # Copying or unpacking into the project or /tmp writes some file inside that folder.
    written = [f"{path}/_" if path in (call.folders.project or ".", "/tmp") else path for path in written]

    files_effect = _of_files(tool, written, call, Effect(step.labels, step.reach))
    effect = _effect(step, activity, written, files_effect)
    destinations = [party for each in activity.traffic for party in each.parties]
    if destinations and files_effect.reach > Reach.SELF:
        # The command also writes a file that others can read, so vouching for its hosts must not be enough.
        destinations.append(UNKNOWN_PARTY)
    # A lasting answer is bound to the targets, and `_` stands for whatever a folder holds.
    is_exact = activity.names_every_file and not any(path.endswith("/_") for path in written)
    derived = replace(
        step,
        labels=effect.labels,
        reach=effect.reach,
        destinations=bounded([*step.destinations, *destinations]),
        # The rest of its text, such as a commit message, goes nowhere.
        links=(),
        targets={**step.targets, PATH: tuple(written) if is_exact else None} if written else step.targets,
        touched=(*step.touched, *((PATH, path) for path in _readings(written, call))),
        reads=_readings(activity.read, call),
    )
    if not tool.works_in_project:
        return derived
    is_local = files_effect.reach is Reach.SELF and not step.destinations
    return with_project(derived, call, walks, activity.followed, insiders, is_local=is_local)


def _readings(named: list[str], call: Call) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for path in named for each in readings(path, call)))


def _follow(activity: _Activity, walked: Walk | None, call: Call) -> None:
    if walked is None or walked.unread:
        activity.traffic.append(Traffic([UNKNOWN_PARTY], brings_text=True))
    if walked is None:
        return
    if call.guarded:
        check_script(walked, call)
    for command in walked.commands:
        traffic = traffic_of(command)
        activity.traffic += traffic
        activity.followed.append((command, traffic))
        is_filter = command.program in _FILTERS and (
            command.stdin is not None or command.program in ("timeout", "sleep")
        )
        activity.only_requests &= is_filter or (bool(traffic) and all(each.only_fetches for each in traffic))
        if not command.remote:
            for path in files.written_by(command):
                activity.written.append(_placed(path, command, call))
                found = located(path, command.folder)
                if "\0" in found or WILDCARD.search(found) or command.program in _UNPACKS:
                    activity.names_every_file = False
            activity.read += [_placed(path, command, call) for path in files.read_by(command)]


def _placed(path: str, command: Command, call: Call) -> str:
    """A path with unknown parts is judged by its known ones, and one with an unknown start as if in the project."""
    found = located(path, command.folder)
    return paths.normalize(UNKNOWN_PART.sub("_", found), call.folders.project) if "\0" in found else found


def _effect(step: Step, activity: _Activity, written: list[str], local: Effect) -> Effect:
    if not activity.traffic:
        return local
    brought = {UNTRUSTED} if any(each.brings_text for each in activity.traffic) else set()
    if activity.only_requests and not written:
        return Effect(step.labels - {PRIVATE} | {WRITES, FETCHES} | brought, Reach.PARTIES)
    return Effect(local.labels | {WRITES} | brought, max(local.reach, *(each.reach for each in activity.traffic)))


def _of_files(tool: Tool, written: list[str], call: Call, own: Effect) -> Effect:
    as_paths = _as_file_writer(tool)
    # Past the limit they are judged together, which can only be stricter.
    batches = [*written[:_MAX_FILES], written[_MAX_FILES:]] if len(written) > _MAX_FILES else written
    return strictest([own, *(effect_of(as_paths, {WRITTEN: each}, call.folders) for each in batches)])


@lru_cache(maxsize=64)
def _as_file_writer(tool: Tool) -> Tool:
    """The tool as its overrides see it: with one argument, the path of a written file."""
    return replace(tool.with_settings(targets={PATH: (WRITTEN,)}), schema={})
