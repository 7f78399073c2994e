"""Gives a command or a patch its labels, reach and parties from what it holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gate.policy import guard, paths
from gate.policy.analyzers.shell import files
from gate.policy.analyzers.shell.changes import changes_of
from gate.policy.analyzers.shell.commands import Command, Walk
from gate.policy.analyzers.shell.guarded import check_script
from gate.policy.analyzers.shell.network import Traffic, traffic_of
from gate.policy.analyzers.shell.reading import sources_of
from gate.policy.analyzers.shell.shipping import ships
from gate.policy.analyzers.shell.unknowns import UNKNOWN_PART, WILDCARD, located
from gate.policy.flow.parties import UNKNOWN_PARTY
from gate.policy.model import FETCHES, PRIVATE, UNTRUSTED, WRITES, Call, Reach, Tool
from gate.policy.places.model import Place, StepPlaces
from gate.policy.project.file_tools import MAX_CHANGES, reads_of
from gate.policy.project.sources import SERVER, project_of
from gate.policy.project.workspace import Change, ChangeKind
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
    project: Place | None = None
    """The fields below are filled only if there is one."""
    sources: list[Place] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    shipped: list[Traffic] = field(default_factory=list)
    """The part of the traffic that goes to the project's own repository."""


def with_effects(
    step: Step, call: Call, walks: Sequence[Walk | None], patched: Sequence[str] = (), added: Collection[str] = ()
) -> Step:
    """Adds what the commands and patches do to the step, whose own labels are those of a local command.

    None stands for a command or a patch that is not text.
    """
    activity, tool = _Activity(written=list(patched)), step.tool
    activity.project = project_of(call) if tool.works_in_project else None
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
    if activity.project:
        kinds = {path: ChangeKind.MADE if path in added else ChangeKind.WROTE for path in patched[:MAX_CHANGES]}
        activity.changes += [Change(kind, path) for path, kind in kinds.items()]
        step, effect = _in_project(step, effect, activity, activity.project, is_local=files_effect.reach is Reach.SELF)
    return replace(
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


def _in_project(
    step: Step, effect: Effect, activity: _Activity, project: Place, *, is_local: bool
) -> tuple[Step, Effect]:
    """A script writes to the project's repository only if nothing else in it reaches anybody."""
    outward = [each for each in activity.traffic if each.parties or each.reach is not Reach.SELF]
    reroutes = any(change.kind is ChangeKind.REROUTES for change in activity.changes)
    # Without its rule in .gitignore, a file that was ignored is added with the rest.
    unignores = any(
        change.name.endswith("/.gitignore") and change.kind is not ChangeKind.STAGED for change in activity.changes
    )
    writes = None
    if outward and outward == activity.shipped and is_local and not (reroutes or unignores):
        parties = dict.fromkeys(party.key for each in outward for party in each.parties)
        writes = tuple(Place(project.server, "remote", party, within=project, is_own=True) for party in parties)
        effect = Effect(effect.labels, Reach.PARTIES)
    places = StepPlaces(
        reads_of(project, activity.sources) if PRIVATE in effect.labels else (), writes, is_complete=True
    )
    return replace(step, places=places, changes=tuple(map(str, activity.changes))), effect


def _readings(named: list[str], call: Call) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for path in named for each in readings(path, call)))


def _follow(activity: _Activity, walked: Walk | None, call: Call) -> None:
    if walked is None or walked.unread:
        activity.traffic.append(Traffic([UNKNOWN_PARTY], brings_text=True))
        activity.sources.append(Place(SERVER, "program", ""))
    if walked is None:
        return
    if call.guarded:
        check_script(walked, call)
    if activity.project:
        activity.changes += changes_of(walked, call)
        # A repository that the script itself clones is no more the project's than one that was there.
        cloned = {change.name for change in activity.changes if change.kind is ChangeKind.CLONED}
        call = (
            replace(call, workspace=replace(call.workspace, foreign=call.workspace.foreign | cloned))
            if cloned
            else call
        )
    for command in walked.commands:
        traffic = traffic_of(command)
        activity.traffic += traffic
        if activity.project:
            activity.sources += sources_of(command, traffic, walked, call)
            if len(traffic) == 1 and UNKNOWN_PARTY not in traffic[0].parties and ships(command, call):
                activity.shipped += [each for each in traffic if each.parties]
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
