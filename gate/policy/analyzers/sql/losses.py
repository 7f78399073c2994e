"""The SQL reader's limits, and the two kinds of loss that it reports. Importing this does not load sqlglot."""

from gate.policy.destructive import unreadable
from gate.policy.model import Severity
from gate.policy.verdict import Loss

MAX_CHARACTERS = 200_000
MAX_TEXTS = 2_000
UNREADABLE = "sql/unreadable"
GAP = "\N{FULLWIDTH DOLLAR SIGN}"
"""The shell reader puts this before the name of an unknown part. Every dialect reads the two as one word."""


def unchecked(why: str) -> Loss:
    """Returns the loss for SQL that cannot be read, and so might destroy anything."""
    return unreadable("SQL", why, UNREADABLE)


def lost(summary: str, rule: str) -> Loss:
    return Loss(Severity.IRREVERSIBLE, summary, f"sql/{rule}")
