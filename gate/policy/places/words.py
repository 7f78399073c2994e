"""Words a crossing for the person who has to answer it, by naming both of its ends."""

from gate.policy.model import PRIVILEGED
from gate.policy.places.crossings import Crossing
from gate.policy.places.history import ASSUMED, Read
from gate.policy.places.judge import Judge, Viewers
from gate.policy.places.knowledge import Says
from gate.policy.places.model import PARTY, TOOL, Place
from gate.policy.steps import Step
from gate.policy.text import excerpt, listing

_SEEN_BY = {
    "self": "only the user",
    "private": "private",
    "internal": "internal",
    "organization": "the whole organization",
    "public": "public",
}


def exposure(step: Step, crossing: Crossing, judge: Judge) -> str:
    sources = listing(list(dict.fromkeys(source_of(read, judge) for read in crossing.exposed)))
    target = target_of(crossing.end.place, crossing.viewers, judge)
    return (
        f"{sources} → {target}: {step.tool.name} could show private data to somebody new, "
        f"and this conversation has read text that outsiders can write ({_untrusted(judge)})."
    )


def choice(step: Step, crossing: Crossing, judge: Judge) -> str:
    """For a crossing that is not chosen, or is privileged."""
    target = target_of(crossing.end.place, crossing.viewers, judge)
    after = f"has read text that outsiders can write ({_untrusted(judge)})"
    if PRIVILEGED in step.labels:
        where = "" if crossing.end.place.kind == TOOL else f" at {target}"
        doing = f"would spend, give access or change what runs later{where}"
        return f"{step.tool.name} {doing}, and this conversation {after}."
    if crossing.end.place.kind == TOOL or not crossing.end.place.id:
        return f"The gate cannot tell where {step.tool.name} would write, and this conversation {after}."
    return f"{step.tool.name} would write to {target}, which the user did not name, and this conversation {after}."


def named(place: Place, judge: Judge | None = None) -> str:
    """A name may be an outsider's choice, so the id always stands beside it."""
    if place.kind == TOOL:
        return f"wherever {place.server}/{place.id} writes"
    if not place.id:
        return (
            "a recipient that cannot be read" if place.kind == PARTY else f"an unknown {place.kind} of {place.server}"
        )
    name = min(judge.knowledge.values((place.scope or place).key, Says.NAME), default="") if judge else ""
    name = f"{name}/{place.name}" if name and place.scope else name
    kind = "" if place.kind == PARTY else place.kind
    return " ".join(filter(None, [kind, name and f"“{excerpt(name, 60)}”", excerpt(place.id)]))


def words_for(source: str) -> str:
    """For a place or a source as an answer stores it."""
    if source == ASSUMED:
        return "what the profile assumes"
    return named(Place.parse(source)) if ":" in source else f"what {source} returned"


def source_of(read: Read, judge: Judge) -> str:
    if read.place is None:
        return words_for(read.tool)
    if not read.place.id:
        return f"what {read.tool} returned" + (", whose result is not in yet" if read.awaits else "")
    visibility = judge.visibility_of(read)
    seen_by = "private" if visibility == "self" else _SEEN_BY.get(visibility, "taken to be private")
    return f"{named(judge.knowledge.holder(read.place), judge)} ({seen_by})"


def target_of(written: Place, viewers: Viewers, judge: Judge) -> str:
    place = judge.knowledge.holder(written)
    if place.kind == PARTY and viewers.parties:
        return named(place)
    seen_by = [excerpt(party.key, 80) for party in viewers.parties]
    if viewers.visibility != "self" or not seen_by:
        seen_by.insert(0, _SEEN_BY.get(viewers.visibility, "may be public"))
    return f"{named(place, judge)} ({listing(seen_by)})"


def read_of(read: Read, judge: Judge | None = None) -> str:
    return named(read.place, judge) if read.place and read.place.id else words_for(read.tool)


def _untrusted(judge: Judge) -> str:
    names = (read_of(read, judge) for read in judge.history.reads if read.is_untrusted)
    return f"from {listing(list(dict.fromkeys(names)))}"
