"""The flow rule for writes with places: after untrusted text, each end must be chosen and contained."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.policy.facts import Facts
from gate.policy.flow.audience import Audience
from gate.policy.flow.parties import Party
from gate.policy.model import PRIVATE, PRIVILEGED, UNTRUSTED, WRITES, Permit, Profile
from gate.policy.places import history, words
from gate.policy.places.crossings import Crossing, answered_place, ends_of, source_key
from gate.policy.places.history import History
from gate.policy.places.judge import Judge
from gate.policy.places.knowledge import link_subject
from gate.policy.places.model import PARTY, Place
from gate.policy.steps import Step
from gate.policy.verdict import Finding, Flow, Reason


def has_places(step: Step) -> bool:
    """Whether it is a write that is judged by its places."""
    return WRITES in step.labels and step.places is not None and step.places.writes is not None


def judge_of(steps: Sequence[Step], labels: Mapping[str, frozenset[str]], facts: Facts, profile: Profile) -> Judge:
    """It counts what the call itself reads, but stands where the server was before the call."""
    is_steered = UNTRUSTED in profile.assume or UNTRUSTED in facts.sources
    reads = history.after_call(facts.history, facts.sources, steps, labels, "", is_steered=is_steered).reads
    assumed = history.Read(history.ASSUMED, None, PRIVATE in profile.assume, UNTRUSTED in profile.assume)
    positions = facts.history.positions if len(steps) == 1 else {}
    return Judge(replace(facts.history, reads=(*reads, assumed), positions=positions), facts.evidence, profile)


def places_involved(steps: Sequence[Step], before: History) -> list[Place]:
    """Those that the call names, if any of its writes is judged by places."""
    ends = [end.place for step in steps if has_places(step) for end in ends_of(step, before)]
    reads = (before.located(place) for step in steps if step.places for place in step.places.reads)
    return [*ends, *reads] if ends else []


def subjects_of(places: Sequence[Place], steps: Sequence[Step], before: History) -> set[str]:
    """What has to be looked up among the statements of results."""
    involved = [*places, *(read.place for read in before.reads if read.place)]
    related = [each for place in involved for each in (place, place.within, place.scope) if each and each.id]
    return {place.key for place in related} | {link_subject(link) for step in steps for link in step.links}


def findings_of(step: Step, crossing: Crossing, judge: Judge, earlier: tuple[str, ...]) -> list[Finding]:
    findings = [Finding(Reason.TRIFECTA, words.exposure(step, crossing, judge), earlier)] if crossing.exposed else []
    if not crossing.is_chosen or PRIVILEGED in step.labels:
        findings.append(Finding(Reason.UNVOUCHED_PARTY, words.choice(step, crossing, judge), earlier))
    return findings


def flow_of(crossing: Crossing, whole: Flow, judge: Judge) -> Flow:
    """Narrows the flow of the whole write to one end, and to the sources that are the reason for asking."""
    # Untrusted text from a place that cannot be told is named by its tool. Private data from there cannot be named.
    steering = [read if read.place and read.place.id else replace(read, place=None) for read in crossing.steering]
    place, reads = answered_place(crossing.end.place, judge), [*crossing.exposed, *steering]
    named = [place, *(judge.knowledge.holder(read.place) for read in reads if read.place)]
    return replace(
        whole,
        place=place.key,
        parties=crossing.end.parties,
        seen=frozenset(source_key(read, judge) for read in reads),
        bound_to_sources=True,
        is_chosen=crossing.is_chosen,
        names={each.key: words.named(each, judge) for each in named},
    )


def refusal_of(step: Step, audience: Audience, judge: Judge, refusals: Sequence[Permit]) -> Permit | None:
    """The first refusal of a place that the write reaches, or of somebody who reads it."""
    ends = [place for end in ends_of(step, judge.history, audience) for place in judge.knowledge.chain(end.place)]
    readers = [Place(step.tool.server, PARTY, party.key) for party in readers_of(step, judge)]
    reached = {place.key.lower() for place in (*ends, *readers)}
    return next((each for each in _in_play(refusals, step, judge) if each.place.lower() in reached), None)


def readers_of(step: Step, judge: Judge) -> list[Party]:
    """Those whom results showed to read the places that it writes."""
    return [party for end in ends_of(step, judge.history) for party in judge.viewers(end.place).parties]


def maybe_refused(step: Step, judge: Judge, refusals: Sequence[Permit]) -> Place | None:
    """A place of the write that cannot be told, of a kind of which a person has refused one."""
    unknown = [end.place for end in ends_of(step, judge.history) if not end.place.id] if refusals else []
    return next(
        (place for place in unknown for each in _in_play(refusals, step, judge) if each.place.startswith(place.key)),
        None,
    )


def _in_play(refusals: Sequence[Permit], step: Step, judge: Judge) -> list[Permit]:
    """A refusal that names sources holds once any one of them has been read. A privileged one spares other calls."""
    reads = judge.history.reads
    keys = {source_key(read, judge) for read in reads} | {read.place.key for read in reads if read.place}
    read = set(map(str.lower, keys))
    met = (each for each in refusals if not each.sources or not read.isdisjoint(map(str.lower, each.sources)))
    return [each for each in met if PRIVILEGED in step.labels or not each.privileged]
