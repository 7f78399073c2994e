"""What the conversation has seen and been answered, loaded before the engine decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gate.policy.flow.evidence import Evidence
from gate.policy.flow.leaks import Leak
from gate.policy.model import PRIVATE, SECRET, UNTRUSTED, Permit, Severity, Target
from gate.policy.places.history import NO_HISTORY, History
from gate.policy.text import listing

Sources = Mapping[str, Mapping[str, str]]
"""Label → tool → the first decision by which that tool brought the label."""

LASTING_LABELS = frozenset({PRIVATE, UNTRUSTED, SECRET})


@dataclass(frozen=True, slots=True)
class Answered:
    """A person's answer about this very call."""

    approval: str
    refuses: bool = False
    severity: Severity | None = None
    """What the person was told would be lost."""


@dataclass(frozen=True, slots=True)
class Facts:
    sources: Sources = field(default_factory=dict)
    answered: Answered | None = None
    permits: tuple[Permit, ...] = ()
    """Approvals for the rest of this conversation."""
    evidence: Evidence = field(default_factory=Evidence)
    leaks: tuple[Leak, ...] = ()
    """The known credentials in the call's arguments."""
    tainted: frozenset[Target] = frozenset()
    """Those of the call's targets that a conversation wrote after it had seen untrusted content."""
    history: History = NO_HISTORY


@dataclass(frozen=True, slots=True)
class Taint:
    """The labels that a conversation holds, and where they came from."""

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


def sources_after(sources: Sources, labels: Mapping[str, frozenset[str]], decision: str) -> Sources:
    """The conversation's sources once a call with these labels, by tool, has run. The same object if none is new."""
    new = [
        (label, tool)
        for tool, own in labels.items()
        for label in own & LASTING_LABELS
        if tool not in sources.get(label, ())
    ]
    if not new:
        return sources
    grown = {label: dict(tools) for label, tools in sources.items()}
    for label, tool in new:
        grown.setdefault(label, {})[tool] = decision
    return grown
