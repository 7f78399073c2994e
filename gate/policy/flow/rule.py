"""Check 9: whether a write could carry off what the conversation has read, or act for an outsider."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gate.policy.facts import Facts, Taint
from gate.policy.flow import explanations, permits
from gate.policy.flow.audience import Audience, audience_of, unvouched
from gate.policy.flow.evidence import Evidence
from gate.policy.flow.parties import UNKNOWN_PARTY
from gate.policy.model import FETCHES, PRIVATE, PRIVILEGED, SECRET, UNTRUSTED, WRITES, Permit, Profile, Reach, Target
from gate.policy.places import rule as places
from gate.policy.places.crossings import crossings_of, doubted_links
from gate.policy.places.judge import Judge
from gate.policy.places.model import PARTY, SITE
from gate.policy.steps import Step
from gate.policy.targets import is_left_out
from gate.policy.verdict import Finding, Flow


@dataclass(frozen=True, slots=True)
class Risk:
    """A write that the flow rule stops, unless a person allows it."""

    findings: tuple[Finding, ...]
    flow: Flow


@dataclass(frozen=True, slots=True)
class _Write:
    step: Step
    audience: Audience
    flow: Flow
    """With all of its parties."""


def risks_of(
    steps: Sequence[Step], profile: Profile, taint: Taint, facts: Facts, standing: Sequence[Permit], judge: Judge | None
) -> Iterator[Risk]:
    """The taint counts the call itself. A risk leaves out the parties that the standing permits already allow.

    There is a judge if any of the steps is a write with places, and there is untrusted text or a refusal.
    """
    is_tainted = taint.holds(UNTRUSTED) or taint.holds(SECRET)
    was_untrusted = Taint(facts.sources, profile.assume).holds(UNTRUSTED)
    for step in steps:
        own_judge = judge if places.has_places(step) else None
        if WRITES not in step.labels or not (is_tainted or own_judge or permits.refusals_for(step.tool.name, standing)):
            continue
        write, risks = _write(step, profile, taint, facts.evidence), []
        if profile.flow == "trifecta":
            risks = _literal(write, taint, standing)
        elif was_untrusted or _follows_untrusted_step(step, steps):
            if own_judge:
                risks = _by_places(write, taint, facts.evidence, standing, own_judge)
            else:
                risks = _provenance(write, taint, facts.evidence, standing)
        if taint.holds(SECRET) and not _keeps_secrets(step, write.audience):
            first = risks[0] if risks else Risk((), write.flow)
            risks[:1] = [Risk((explanations.secret(step, write.audience, taint), *first.findings), first.flow)]
        yield from risks
        # A call that is held anyway needs no second question.
        doubt = _maybe_refused(write, standing, own_judge)
        if doubt and all(permits.covering(risk.flow, standing) for risk in risks):
            yield doubt


def refusal_of(
    steps: Sequence[Step],
    profile: Profile,
    taint: Taint,
    evidence: Evidence,
    standing: Sequence[Permit],
    judge: Judge | None,
) -> Permit | None:
    """A person's refusal holds whether or not the conversation has read untrusted text."""
    for step in steps:
        refusals = permits.refusals_for(step.tool.name, standing) if WRITES in step.labels else []
        by_place = permits.place_refusals(standing, targets_named(step)) if places.has_places(step) else []
        if not (refusals or by_place):
            continue
        write = _write(step, profile, taint, evidence)
        flow = write.flow
        if judge and places.has_places(step):
            if refusal := places.refusal_of(step, write.audience, judge, by_place):
                return refusal
            flow = replace(flow, parties=(*flow.parties, *places.readers_of(step, judge)))
        if refusal := permits.refusing(flow, refusals):
            return refusal
    return None


def leaking(steps: Sequence[Step], facts: Facts) -> Finding | None:
    """A known credential may go into the user's own files or to a private tool, and nowhere else."""
    for leak in facts.leaks:
        for step in steps:
            if WRITES in step.labels:
                leaves = step.reach is not Reach.SELF or bool(step.destinations or step.tool.settings.edits)
            else:
                # A read that talks to the outside sends its arguments there, but may have its own cursor back.
                leaves = UNTRUSTED in step.labels and step.reach is not Reach.SELF and leak.source != step.tool.name
            if leaves:
                return explanations.credential(step, leak)
    return None


def _follows_untrusted_step(step: Step, steps: Sequence[Step]) -> bool:
    """Inside one script, any read may come before a write, and a loop may feed a call its own result."""
    carried = steps[1:]
    feeds_itself = UNKNOWN_PARTY in step.destinations
    return step is not steps[0] and any(
        UNTRUSTED in each.labels for each in carried if each is not step or feeds_itself
    )


def _keeps_secrets(step: Step, audience: Audience) -> bool:
    only_named = step.reach is Reach.SELF or (step.reach is Reach.PARTIES and audience.is_named)
    return only_named and not audience.outsiders


def _literal(write: _Write, taint: Taint, standing: Sequence[Permit]) -> list[Risk]:
    if not (taint.holds(PRIVATE) and taint.holds(UNTRUSTED)):
        return []
    flow = permits.without_allowed(write.flow, standing)
    return [Risk((explanations.trifecta(write.step, flow.parties, write.audience, taint),), flow)]


def _provenance(write: _Write, taint: Taint, evidence: Evidence, standing: Sequence[Permit]) -> list[Risk]:
    step, audience, is_private = write.step, write.audience, taint.holds(PRIVATE)
    if FETCHES in step.labels and PRIVILEGED not in step.labels and not is_private:
        return []
    doubted = unvouched(step, audience, evidence)
    # An answer is bound to the parties in doubt. For a public write, vouching for a party changes nothing.
    flow = write.flow if step.reach is Reach.PUBLIC else replace(write.flow, parties=tuple(doubted))
    flow = permits.without_allowed(flow, standing)
    left = set(flow.parties)
    doubted = [party for party in doubted if party in left]
    is_unaddressed = not audience.is_named and step.reach >= Reach.PARTIES
    is_published = step.reach is Reach.PUBLIC and is_private

    findings = [explanations.public(step, audience, taint)] if is_published else []
    if doubted or (is_unaddressed and not is_published):
        findings.append(explanations.unvouched(step, doubted, audience, taint, evidence))
    return [Risk(tuple(findings), flow)] if findings else []


def _by_places(write: _Write, taint: Taint, evidence: Evidence, standing: Sequence[Permit], judge: Judge) -> list[Risk]:
    """One risk for each end that needs an answer, and one for the links in doubt."""
    step, audience, risks = write.step, write.audience, []
    for crossing in crossings_of(step, audience, judge, evidence):
        findings = places.findings_of(step, crossing, judge, taint.decisions(PRIVATE, UNTRUSTED))
        if crossing.end.parties and not crossing.is_chosen and crossing.end.place.kind in (PARTY, SITE):
            # This one says where the party first appeared.
            doubt = explanations.unvouched(step, list(crossing.end.parties), audience, taint, evidence)
            findings = [doubt, *(each for each in findings if each.reason is not doubt.reason)]
        risks.append(Risk(tuple(findings), places.flow_of(crossing, write.flow, judge)))
    if links := doubted_links(step, audience, judge, evidence):
        flow = replace(write.flow, parties=tuple(links), bound_to_sources=False, by_host=False)
        flow = permits.without_allowed(flow, standing)
        risks.append(Risk((explanations.unvouched(step, list(flow.parties), audience, taint, evidence),), flow))
    return risks


def _maybe_refused(write: _Write, standing: Sequence[Permit], judge: Judge | None) -> Risk | None:
    """A recipient, target or place that cannot be read might be one that a person refused."""
    if judge and (
        unknown := places.maybe_refused(write.step, judge, permits.place_refusals(standing, write.flow.targets))
    ):
        flow = replace(write.flow, place=unknown.key, bound_to_sources=True)
        return Risk((explanations.maybe_refused(write.step, []),), flow)
    unclear = permits.possibly_refused(write.step.destinations, write.flow, standing)
    if not (unclear or permits.may_hide_refused(write.flow, standing)):
        return None
    return Risk((explanations.maybe_refused(write.step, unclear),), replace(write.flow, parties=tuple(unclear)))


def _write(step: Step, profile: Profile, taint: Taint, evidence: Evidence) -> _Write:
    audience = audience_of(step, profile, evidence)
    is_unaddressed = not audience.is_named and (step.reach >= Reach.PARTIES or profile.flow == "trifecta")
    flow = Flow(
        tool=step.tool.name,
        stamp=step.tool.stamp,
        parties=tuple(audience.parties),
        seen=taint.tools,
        bound_to_sources=is_unaddressed or step.reach is Reach.PUBLIC,
        by_host=FETCHES in step.labels,
        fingerprints=evidence.fingerprints,
        targets=targets_named(step),
        is_named=audience.is_named,
        is_privileged=PRIVILEGED in step.labels,
        tool_is_privileged=PRIVILEGED in step.tool.labels,
    )
    return _Write(step, audience, flow)


def targets_named(step: Step) -> frozenset[Target] | None:
    """None if the call gives a target that cannot be read. One that it leaves out is simply not among them."""
    for kind, names in step.targets.items():
        if names is None and (step.tool.settings.carries or not is_left_out(kind, step.tool, step.arguments)):
            return None
    return frozenset((kind, name) for kind, names in step.targets.items() for name in names or ())
