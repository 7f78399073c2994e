"""Gives a call of a client's own file tools its sources and its changes."""

from collections.abc import Iterable
from dataclasses import replace

from gate.policy.arguments import texts_in
from gate.policy.model import PRIVATE, UNTRUSTED, WRITES, Call
from gate.policy.places.model import Place, StepPlaces
from gate.policy.project.sources import SERVER, is_kept_out, project_of, source_of
from gate.policy.project.workspace import Change, ChangeKind
from gate.policy.steps import Step
from gate.policy.targets import ANY, PATH

MAX_CHANGES = 200
_MAX_SOURCES = 20
# The arguments with which the clients' search tools choose files.
_FILE_FILTERS = ("glob", "include", "include_pattern")


def in_project(step: Step, call: Call) -> Step:
    if not (project := project_of(call)):
        return step
    named = [name for kind, name in step.touched if kind == PATH]
    if WRITES in step.labels and not step.losses:
        step = replace(step, changes=tuple(str(Change(ChangeKind.WROTE, path)) for path in named[:MAX_CHANGES]))
    if PRIVATE not in step.labels:
        # A page or a search holds nothing private, and a write shows nothing.
        return replace(step, places=StepPlaces(writes=None, is_complete=UNTRUSTED not in step.labels))
    if step.tool.settings.places and step.tool.settings.places.listing:
        named = []
    elif isinstance(call.arguments, dict):
        named += filter(is_kept_out, texts_in([call.arguments.get(name) for name in _FILE_FILTERS]))
    sources = (Place(SERVER, "path", "") if path == ANY else source_of(path, call) for path in named)
    return replace(step, places=StepPlaces(reads_of(project, sources), None, is_complete=True))


def reads_of(project: Place, sources: Iterable[Place | None]) -> tuple[Place, ...]:
    """Whatever runs in the project may show a part of it. Past the limit, an unknown place stands for the rest."""
    others = list(dict.fromkeys(filter(None, sources)))
    return (project, *others[:_MAX_SOURCES], *[Place(SERVER, "path", "")][: len(others) > _MAX_SOURCES])
