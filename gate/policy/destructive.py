"""Check 8: what a call would destroy."""

from collections.abc import Sequence

from gate.policy.arguments import UNKNOWN, fill, values_at
from gate.policy.conditions import Match, matches
from gate.policy.model import NOWHERE, Arguments, Place, Severity, Tool
from gate.policy.text import listing
from gate.policy.verdict import Loss

_MOST_LISTED = 20


def losses_by_rule(tool: Tool, arguments: Arguments, place: Place = NOWHERE) -> tuple[Loss, ...]:
    """The worst of the tool's own rules that may match."""
    matching = [rule for rule in tool.rules if matches(rule.when, tool, arguments, place) is not Match.NO]
    if not matching:
        return ()
    worst = max(matching, key=lambda rule: rule.severity is Severity.IRREVERSIBLE)
    summary = fill(worst.says, arguments, tool.schema)
    if unknown := [path for path in worst.when if UNKNOWN in values_at(arguments, path, tool.schema)]:
        summary = f"{summary.rstrip('.')}, depending on {listing(unknown)}, which cannot be known before it runs"
    return (Loss(worst.severity, summary, worst.id),)


def listed(losses: Sequence[Loss]) -> list[Loss]:
    """Each loss once, the worst first. A last entry counts those past the limit."""
    distinct = {(loss.severity, loss.summary): loss for loss in losses}.values()
    ordered = sorted(distinct, key=lambda loss: loss.severity is not Severity.IRREVERSIBLE)
    if len(ordered) <= _MOST_LISTED:
        return ordered
    rest = ordered[_MOST_LISTED:]
    return [*ordered[:_MOST_LISTED], Loss(rest[0].severity, f"Has {len(rest)} more destructive parts")]


def summed_up(losses: Sequence[Loss]) -> Loss | None:
    """One loss that names them all, under the worst severity."""
    parts = listed(losses)
    return Loss(parts[0].severity, "; ".join(part.summary for part in parts)) if parts else None


def worded(loss: Loss) -> str:
    undoing = "it can be restored" if loss.severity is Severity.RECOVERABLE else "it cannot be undone"
    return f"{loss.summary.rstrip('.')} ({undoing})."
