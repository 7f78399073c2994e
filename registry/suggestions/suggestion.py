"""What a classifier proposes for one tool."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

LEGS = ("private", "untrusted", "writes")
# A refinement, and the leg that it implies.
REFINEMENTS = {"secret": "private", "privileged": "writes", "fetches": "writes"}
OFFLINE = "offline rules"
# What a person can take or leave, besides the labels.
PROPOSALS = (
    "destructive",
    "destinations",
    "targets",
    "edit",
    "carries",
    "reach",
    "keys",
    "vouches",
    "records",
    "places",
)


class Finding(NamedTuple):
    holds: bool
    reason: str


@dataclass(frozen=True)
class ProposedRule:
    """The fields of a DestructiveRule."""

    when: dict[str, Any]
    severity: str
    says: str


@dataclass(frozen=True)
class Proposal:
    """Settings, in the policy file's words, that are safe only together. An override's labels add to the tool's."""

    says: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Suggestion:
    labels: tuple[str, ...] = ()
    rules: tuple[ProposedRule, ...] = ()
    destinations: tuple[str, ...] = ()
    targets: dict[str, list[str]] = field(default_factory=dict)
    # By label and by proposal. The legs and "destructive" have one either way.
    why: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    made_by: str = OFFLINE
    # Why the configured model gave no answer.
    fallback: str = ""
    # A model is configured and has not been asked yet.
    pending: bool = False
    # The proposals that go beyond the fields above. Without them, the tool only asks more often.
    further: dict[str, Proposal] = field(default_factory=dict)
    # Only its curator knows who sees what it writes, or the place that it reads.
    needs_audience: bool = False

    @property
    def destructive(self) -> bool:
        return bool(self.rules)

    @property
    def proposals(self) -> dict[str, Proposal]:
        """All that is on offer besides the labels."""
        found = {}
        if self.rules and not any("destructive" in each.settings for each in self.further.values()):
            found["destructive"] = Proposal(f"Destructive: {'; '.join(rule.says for rule in self.rules)}", {})
        if self.destinations:
            says = f"Sends to {', '.join(self.destinations)}"
            found["destinations"] = Proposal(says, {"destinations": list(self.destinations)})
        if self.targets:
            kinds = (f"{kind}: {', '.join(names)}" for kind, names in self.targets.items())
            found["targets"] = Proposal(f"Touches {'; '.join(kinds)}", {"targets": self.targets})
        return found | self.further

    def settings(self, labels: Collection[str] | None = None, declined: Collection[str] = ()) -> dict[str, Any]:
        """What accepting it stores, as the policy file writes it, if a person chose these labels and declined these."""
        own = sorted(self.labels if labels is None else labels)
        settings: dict[str, Any] = {"labels": own}
        if self.rules:
            settings["destructive"] = [] if "destructive" in declined else list(map(_written, self.rules))
        overrides = []
        for key, proposal in self.proposals.items():
            # Its settings are safe only together, so it goes with any of them that was declined on its own.
            if {key, *proposal.settings}.isdisjoint(declined):
                settings |= proposal.settings
                overrides += proposal.settings.get("overrides", ())
        if overrides:
            settings["overrides"] = [each | {"labels": sorted({*own, *each["labels"]})} for each in overrides]
        return settings

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {key: tuple(data[key]) for key in ("labels", "destinations", "warnings")}
        parts["rules"] = tuple(ProposedRule(**rule) for rule in data["rules"])
        parts["further"] = {key: Proposal(**each) for key, each in data["further"].items()}
        return cls(**data | parts)


def _written(rule: ProposedRule) -> dict[str, Any]:
    return {key: value for key, value in asdict(rule).items() if value}
