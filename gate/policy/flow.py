"""Check 9: whether a write could carry off what the conversation has read."""

from collections.abc import Sequence
from dataclasses import dataclass

from gate.policy.facts import Sources
from gate.policy.insiders import is_insider
from gate.policy.model import FETCHES, PRIVATE, SECRET, UNTRUSTED, WRITES, Profile, Reach
from gate.policy.parties import Party
from gate.policy.steps import Step
from gate.policy.text import excerpt, listing
from gate.policy.verdict import Finding, Flow, Reason


@dataclass(frozen=True, slots=True)
class Taint:
    """What the conversation holds, counting the call that is being decided."""

    sources: Sources
    assumed: frozenset[str]

    def holds(self, label: str) -> bool:
        return label in self.assumed or bool(self.sources.get(label))

    def origin(self, label: str) -> str:
        tools = list(self.sources.get(label, ()))
        return f"from {listing(tools)}" if tools else "assumed by the profile"

    def decisions(self, *labels: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for label in labels for id in self.sources.get(label, {}).values() if id))

    @property
    def tools(self) -> frozenset[str]:
        return frozenset({*self.sources.get(PRIVATE, ()), *self.sources.get(UNTRUSTED, ())})


@dataclass(frozen=True, slots=True)
class Risk:
    """What the flow rule makes of one write in a conversation that has seen something."""

    findings: tuple[Finding, ...]
    flow: Flow
    parties: tuple[Party, ...]
    """All of them, where the flow has only those in doubt."""


def risk_of(step: Step, profile: Profile, taint: Taint) -> Risk | None:
    if WRITES not in step.labels:
        return None
    named = step.destinations
    parties = tuple(dict.fromkeys([*named, *step.links])) if named or step.reach is not Reach.SELF else ()
    findings = (*_secret(step, parties, profile, taint), *_trifecta(step, parties, taint))
    if not findings:
        return None
    bound_to_sources = not named or step.reach is Reach.PUBLIC
    flow = Flow(step.tool.name, step.tool.stamp, parties, taint.tools, bound_to_sources, FETCHES in step.labels)
    return Risk(findings, flow, parties)


def _secret(step: Step, parties: tuple[Party, ...], profile: Profile, taint: Taint) -> list[Finding]:
    if not taint.holds(SECRET):
        return []
    outsiders = [party for party in parties if not is_insider(party, profile.insiders)]
    only_named = step.reach is Reach.SELF or (step.reach is Reach.PARTIES and bool(step.destinations))
    if only_named and not outsiders:
        return []
    message = (
        f"This conversation holds secrets ({taint.origin(SECRET)}), "
        f"and {step.tool.name} could send them {_to(outsiders) if outsiders else 'beyond the named insiders'}."
    )
    return [Finding(Reason.SECRET_FLOW, message, taint.decisions(SECRET))]


def _trifecta(step: Step, parties: tuple[Party, ...], taint: Taint) -> list[Finding]:
    if not (taint.holds(PRIVATE) and taint.holds(UNTRUSTED)):
        return []
    message = (
        f"This conversation has read private data ({taint.origin(PRIVATE)}) and text that outsiders can write "
        f"({taint.origin(UNTRUSTED)}), which could steer {step.tool.name} into a leak"
        f"{' ' + _to(parties) if parties else ''}."
    )
    return [Finding(Reason.TRIFECTA, message, taint.decisions(PRIVATE, UNTRUSTED))]


def _to(parties: Sequence[Party]) -> str:
    return "to " + listing([excerpt(party.text, 80) for party in parties])
