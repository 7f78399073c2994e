"""What cannot be read asks, as the worst that it could be."""

from gate.policy.model import Severity
from gate.policy.verdict import Loss


def unreadable(what: str, why: str, rule: str) -> Loss:
    return Loss(Severity.IRREVERSIBLE, f"Runs {what} that cannot be checked and may destroy data: {why}", rule)
