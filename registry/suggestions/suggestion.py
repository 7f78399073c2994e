"""What a classifier proposes for one tool."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

LEGS = ("private", "untrusted", "writes")
# A refinement, and the leg that it implies.
REFINEMENTS = {"secret": "private", "privileged": "writes", "fetches": "writes"}
OFFLINE = "offline rules"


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
class Suggestion:
    labels: tuple[str, ...] = ()
    rules: tuple[ProposedRule, ...] = ()
    destinations: tuple[str, ...] = ()
    targets: dict[str, list[str]] = field(default_factory=dict)
    # By label, and under "destructive", "destinations" and "targets". The legs and "destructive" have one either way.
    why: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    made_by: str = OFFLINE
    # Why the configured model gave no answer.
    fallback: str = ""
    # A model is configured and has not been asked yet.
    pending: bool = False

    @property
    def destructive(self) -> bool:
        return bool(self.rules)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        sequences: dict[str, Any] = {key: tuple(data[key]) for key in ("labels", "destinations", "warnings")}
        sequences["rules"] = tuple(ProposedRule(**rule) for rule in data["rules"])
        return cls(**data | sequences)
