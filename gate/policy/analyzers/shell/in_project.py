"""Gives a coding agent's script its places and its changes."""

from collections.abc import Sequence
from dataclasses import replace

from gate.policy.analyzers.shell.changes import changes_of
from gate.policy.analyzers.shell.commands import Walk
from gate.policy.analyzers.shell.reading import Followed, sources_of
from gate.policy.analyzers.shell.shipping import ships
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import UNKNOWN_PARTY
from gate.policy.model import PRIVATE, Call, Reach
from gate.policy.places.model import Place, StepPlaces
from gate.policy.project.file_tools import reads_of
from gate.policy.project.sources import SERVER, project_of
from gate.policy.project.workspace import Change, ChangeKind, Workspace
from gate.policy.steps import Step

# Each word may be a path to look up, so a longer script counts as reading an unknown place.
_MAX_WORDS = 2000


def with_project(
    step: Step,
    call: Call,
    walks: Sequence[Walk | None],
    followed: Sequence[Followed],
    insiders: tuple[str, ...],
    *,
    is_local: bool,
) -> Step:
    """`is_local` is whether the files that it writes reach only the user."""
    if not (project := project_of(call)):
        return step
    changes = [change for walk in walks if walk for change in changes_of(walk, call)]
    call = replace(call, workspace=_during(call.workspace, changes))
    is_read = all(walk and not walk.unread for walk in walks)
    is_read &= sum(len(command.arguments) + 1 for command, _ in followed) <= _MAX_WORDS
    reads = reads_of(project, sources_of(followed, call) if is_read else [Place(SERVER, "program", "")])

    may_ship = is_read and is_local and not any(map(_ends_shipping, changes))
    # A push to a remote that is listed as an insider passes by its party, whatever was read.
    is_insiders = step.reach is not Reach.PUBLIC and all(is_insider(party, insiders) for party in step.destinations)
    writes = None
    if may_ship and not is_insiders and _only_ships(followed, call):
        writes = tuple(Place(SERVER, "remote", party.key, within=project, is_own=True) for party in step.destinations)
    places = StepPlaces(reads if PRIVATE in step.labels else (), writes, is_complete=True)
    return replace(step, places=places, reach=Reach.PARTIES if writes else step.reach, changes=tuple(map(str, changes)))


def _during(known: Workspace, changes: list[Change]) -> Workspace:
    """What the script itself clones, tags or checks out counts for its own later commands."""

    def named(kind: ChangeKind) -> set[str]:
        return {change.name for change in changes if change.kind is kind}

    return replace(
        known,
        foreign=known.foreign | named(ChangeKind.CLONED),
        tags=known.tags | named(ChangeKind.TAGGED),
        worktrees=known.worktrees | (named(ChangeKind.WORKTREE) & known.absent),
    )


def _ends_shipping(change: Change) -> bool:
    """The hook's report came before the script, so it cannot tell what the script makes git add."""
    return change.kind is ChangeKind.REROUTES or change.alters_ignored


def _only_ships(followed: Sequence[Followed], call: Call) -> bool:
    outward = [(command, traffic) for command, traffic in followed if any(each.parties for each in traffic)]
    return bool(outward) and all(
        len(traffic) == 1 and UNKNOWN_PARTY not in traffic[0].parties and ships(command, call)
        for command, traffic in outward
    )
