"""Check 8: what a call would destroy."""

import re
from collections.abc import Sequence

from gate.policy.arguments import PLACEHOLDER, UNKNOWN, fill, values_at
from gate.policy.conditions import Match, matches
from gate.policy.model import NO_FOLDERS, Arguments, Folders, Rule, Severity, Tool
from gate.policy.targets import targets_of
from gate.policy.text import excerpt, listing
from gate.policy.verdict import Loss

_MAX_LISTED = 20


def losses_by_rule(tool: Tool, arguments: Arguments, folders: Folders = NO_FOLDERS) -> tuple[Loss, ...]:
    """One for each of the tool's own rules that may match and has something to add, the worst first."""
    matching = [rule for rule in tool.rules if matches(rule.when, tool, arguments, folders) is not Match.NO]
    matching.sort(key=lambda rule: (rule.severity is not Severity.IRREVERSIBLE, not rule.when))
    telling = [rule for at, rule in enumerate(matching) if not _is_told(rule, matching[:at], tool, arguments)]
    return tuple(Loss(rule.severity, _summary(rule, tool, arguments), rule.id) for rule in telling)


def _is_told(rule: Rule, earlier: list[Rule], tool: Tool, arguments: Arguments) -> bool:
    """It is a milder loss of the same thing, or a rule for every call whose own arguments this call leaves out."""
    named = _named(rule)
    if any(each.severity is not rule.severity and _named(each) == named for each in earlier):
        return True
    is_unfilled = any(all(value is None for value in values_at(arguments, path, tool.schema)) for path in named)
    return bool(earlier) and not rule.when and is_unfilled


def _named(rule: Rule) -> set[str]:
    return set(PLACEHOLDER.findall(rule.says))


def _summary(rule: Rule, tool: Tool, arguments: Arguments) -> str:
    summary = fill(rule.says, arguments, tool.schema)
    if not _named(rule):
        targets = targets_of(tool, arguments).items()
        given = [f"{kind}: {listing([excerpt(name, 80) for name in names])}" for kind, names in targets if names]
        summary = f"{_unstopped(summary)} ({'; '.join(given)})" if given else summary
    if unknown := [path for path in rule.when if UNKNOWN in values_at(arguments, path, tool.schema)]:
        summary = f"{_unstopped(summary)}, depending on {listing(unknown)}, which cannot be known before it runs"
    return summary


def _unstopped(summary: str) -> str:
    """Without its full stop. The dots of a path such as `.` or `a/..` stay."""
    return re.sub(r"(?<=[^\s./])\.\Z", "", summary)


def listed(losses: Sequence[Loss]) -> list[Loss]:
    """Each loss once, the worst first. A last entry counts those past the limit."""
    distinct = {(loss.severity, loss.summary): loss for loss in losses}.values()
    ordered = sorted(distinct, key=lambda loss: loss.severity is not Severity.IRREVERSIBLE)
    if len(ordered) <= _MAX_LISTED:
        return ordered
    rest = ordered[_MAX_LISTED:]
    return [*ordered[:_MAX_LISTED], Loss(rest[0].severity, f"Has {len(rest)} more destructive parts")]


def summed_up(losses: Sequence[Loss]) -> Loss | None:
    """One loss that names them all, under the worst severity."""
    parts = listed(losses)
    return Loss(parts[0].severity, "; ".join(part.summary for part in parts)) if parts else None


def worded(loss: Loss) -> str:
    undoing = "it can be restored" if loss.severity is Severity.RECOVERABLE else "it cannot be undone"
    return f"{_unstopped(loss.summary)} ({undoing})."


def unreadable(what: str, why: str, rule: str) -> Loss:
    """Code that cannot be read counts as the worst that it could be."""
    return Loss(Severity.IRREVERSIBLE, f"Runs {what} that cannot be checked and may destroy data: {why}", rule)
