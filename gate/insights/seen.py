"""What a replayed conversation has seen so far: its labels, and the places that it has read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gate.policy.engine import Examination
from gate.policy.facts import Sources, sources_after
from gate.policy.model import PRIVATE, UNTRUSTED
from gate.policy.places import history
from gate.policy.places.history import NO_HISTORY, History, Read

Labels = Mapping[str, frozenset[str]]


@dataclass(frozen=True, slots=True)
class Seen:
    sources: Sources
    places: History = NO_HISTORY
    is_exact: bool = True
    """If not, the places are a stricter stand-in for some that the log does not tell."""

    def after_call(self, examination: Examination, labels: Labels, decision: str, kept: History) -> "Seen":
        """`kept` is the live conversation's history, which alone knows the places that results named."""
        steps = [step for step in examination.steps if step.tool.name in labels]
        is_steered = UNTRUSTED in self.sources or UNTRUSTED in examination.context.agent.profile.assume
        places = history.after_call(self.places, self.sources, steps, labels, decision, is_steered=is_steered)
        if any(read.awaits == decision for read in places.reads):
            places = _settled(places, decision, [read for read in kept.reads if read.tool == examination.call.tool])
        rests_on_result = any(step.places and (step.places.awaits_reads or step.places.moves) for step in steps)
        return Seen(sources_after(self.sources, labels, decision), places, self.is_exact and not rests_on_result)

    def after_unknown_call(self, tool: str, labels: frozenset[str], decision: str) -> "Seen":
        """It ran, but nothing tells where it read or where it left its server."""
        reads = (*self.places.reads, Read(tool, None, PRIVATE in labels, UNTRUSTED in labels))
        places = replace(self.places, reads=tuple(dict.fromkeys(reads)), positions={})
        return Seen(sources_after(self.sources, {tool: labels}, decision), places, is_exact=False)


def _settled(places: History, decision: str, kept: Sequence[Read]) -> History:
    """The history does not say which call of a tool read which place, so each counts as having read them all."""
    if not kept or not all(read.place.id if read.place else read.holds == "nothing" for read in kept):
        return places
    read = [each.place for each in kept if each.place]
    settled = history.after_result(places, decision, read, {}, is_one_place=all(each.is_first for each in kept))
    return replace(places, reads=settled.reads)
