"""What migrations change on purpose in the stored installs. Any other lost row or value fails the tests."""

from collections.abc import Callable
from typing import NamedTuple

from tests.releases.support import CREDENTIAL


class Change(NamedTuple):
    why: str
    table: str
    columns: set[str]
    # Given a row as the release stored it.
    applies: Callable[[dict], bool]


def _holds_credential(row):
    return CREDENTIAL in str(row)


ON_PURPOSE: list[Change] = [
    Change("Narrowing an answer is a change of policy.", "registry_policyversion", {"version"}, lambda row: True),
    Change("Credentials are masked.", "gate_approval", {"arguments", "findings", "destructive"}, _holds_credential),
    Change("Credentials are masked.", "gate_decision", {"message", "findings", "destructive"}, _holds_credential),
    Change("A seal records the masking.", "gate_seal", {"remains", "erasure_digest"}, lambda row: not row["remains"]),
    Change("Some models have plainer names.", "django_content_type", {"model"}, lambda row: row["app_label"] == "gate"),
    Change("Workers no longer listen on a port.", "gate_lease", {"host", "port"}, lambda row: True),
]
