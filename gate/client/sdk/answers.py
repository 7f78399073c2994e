"""What the gate answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, get_args

Outcome = Literal["allow", "ask", "deny"]


@dataclass(frozen=True, slots=True)
class Finding:
    reason: str
    message: str


@dataclass(frozen=True, slots=True)
class Loss:
    severity: str
    summary: str


@dataclass(frozen=True, slots=True)
class Approval:
    id: str
    url: str
    """Where a person answers."""
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class Decision:
    """True only if the call may run."""

    id: str
    outcome: Outcome
    reason: str
    message: str
    """For the model: what happened and what to do next."""
    findings: tuple[Finding, ...]
    destructive: Loss | None
    approval: Approval | None
    question: Mapping[str, Any] = field(repr=False, compare=False)
    """A copy of the call as it was asked, which `wait` repeats."""

    @property
    def allowed(self) -> bool:
        return self.outcome == "allow"

    def __bool__(self) -> bool:
        return self.allowed


def decision_from(body: Any, question: Mapping[str, Any]) -> Decision:
    """Raises LookupError, TypeError or ValueError for anything but a decision."""
    if body["outcome"] not in get_args(Outcome):
        raise ValueError("unknown outcome")
    loss, held = body["destructive"], body["approval"]
    return Decision(
        id=body["id"],
        outcome=body["outcome"],
        reason=body["reason"],
        message=body["message"],
        findings=tuple(Finding(each["reason"], each["message"]) for each in body["findings"]),
        destructive=Loss(loss["severity"], loss["summary"]) if loss else None,
        approval=Approval(held["id"], held["url"], datetime.fromisoformat(held["expires_at"])) if held else None,
        question=question,
    )
