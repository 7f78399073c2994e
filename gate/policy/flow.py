"""Check 9: whether a write could carry off what the conversation has read, or act for an outsider."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gate.policy import explanations
from gate.policy.audience import Audience, audience_of, unvouched
from gate.policy.evidence import Evidence
from gate.policy.facts import Facts
from gate.policy.model import FETCHES, PRIVATE, PRIVILEGED, SECRET, UNTRUSTED, WRITES, Profile, Reach
from gate.policy.parties import UNKNOWN_PARTY, Party
from gate.policy.steps import Step
from gate.policy.taint import Taint
from gate.policy.verdict import Finding, Flow


@dataclass(frozen=True, slots=True)
class Risk:
    """A write that the flow rule weighed. With no finding it passes, unless a person has refused its flow."""

    findings: tuple[Finding, ...]
    flow: Flow
    parties: tuple[Party, ...]
    """All of them, where the flow has only those in doubt."""


def risks_of(steps: Sequence[Step], profile: Profile, taint: Taint, facts: Facts) -> Iterator[Risk]:
    """The taint counts the call itself."""
    if not (taint.holds(UNTRUSTED) or taint.holds(SECRET)):
        return
    was_untrusted = Taint(facts.sources, profile.assume).holds(UNTRUSTED)
    for step in steps:
        if WRITES not in step.labels:
            continue
        audience = audience_of(step, profile, facts.evidence)
        if profile.flow == "trifecta":
            risk = _literal(step, audience, taint, facts.evidence)
        elif was_untrusted or _follows_untrusted_step(step, steps):
            risk = _provenance(step, audience, taint, facts.evidence)
        else:
            risk = None
        if taint.holds(SECRET) and not _keeps_secrets(step, audience):
            risk = risk or _risk(step, audience, taint, facts.evidence)
            risk = replace(risk, findings=(explanations.secret(step, audience, taint), *risk.findings))
        if risk:
            yield risk


def leaking(steps: Sequence[Step], facts: Facts) -> Finding | None:
    """A known credential may go into the user's own files or to a private tool, and nowhere else."""
    for leak in facts.leaks:
        for step in steps:
            if WRITES in step.labels:
                leaves = step.reach is not Reach.SELF or bool(step.destinations or step.tool.edits)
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


def _literal(step: Step, audience: Audience, taint: Taint, evidence: Evidence) -> Risk | None:
    if not (taint.holds(PRIVATE) and taint.holds(UNTRUSTED)):
        return None
    return _risk(step, audience, taint, evidence, explanations.trifecta(step, audience, taint))


def _provenance(step: Step, audience: Audience, taint: Taint, evidence: Evidence) -> Risk:
    is_private = taint.holds(PRIVATE)
    is_free_fetch = FETCHES in step.labels and PRIVILEGED not in step.labels and not is_private
    doubted = [] if is_free_fetch else unvouched(step, audience, evidence)
    is_unaddressed = not is_free_fetch and not audience.is_named and step.reach >= Reach.PARTIES
    is_published = step.reach is Reach.PUBLIC and is_private

    findings = [explanations.public(step, audience, taint)] if is_published else []
    if doubted or (is_unaddressed and not is_published):
        findings.append(explanations.unvouched(step, doubted, audience, taint, evidence))
    risk = _risk(step, audience, taint, evidence, *findings)
    # An answer is bound to the parties in doubt. In public, vouching for one changes nothing.
    bound = risk.parties if step.reach is Reach.PUBLIC else tuple(doubted)
    bound_to_sources = is_unaddressed or step.reach is Reach.PUBLIC
    return replace(risk, flow=replace(risk.flow, parties=bound, bound_to_sources=bound_to_sources))


def _risk(step: Step, audience: Audience, taint: Taint, evidence: Evidence, *findings: Finding) -> Risk:
    parties = tuple(audience.parties)
    flow = Flow(
        tool=step.tool.name,
        stamp=step.tool.stamp,
        parties=parties,
        seen=taint.tools,
        bound_to_sources=not audience.is_named or step.reach is Reach.PUBLIC,
        by_host=FETCHES in step.labels,
        fingerprints=evidence.fingerprints,
    )
    return Risk(findings, flow, parties)
