"""What migrations change on purpose in the stored installs. Any other lost row or value fails the tests."""

from collections.abc import Callable
from typing import NamedTuple


class Change(NamedTuple):
    why: str
    table: str
    columns: set[str]
    # Given a row as the release stored it.
    applies: Callable[[dict], bool]


ON_PURPOSE: list[Change] = [
    Change("Narrowing an answer is a change of policy.", "registry_policyversion", {"version"}, lambda row: True),
]
