"""What a shell command would destroy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gate.policy.model import Severity
from gate.policy.verdict import Loss


@dataclass(frozen=True)
class Rules:
    packs: Mapping[str, Mapping[str, Any]]


def compile_packs(packs_data: Mapping[str, Mapping[str, Any]]) -> Rules:
    """Takes validated packs, by name."""
    return Rules(packs_data)


def losses_in(command: str, rules: Rules, cwd: str = "") -> list[Loss]:
    return [Loss(Severity.IRREVERSIBLE, "Runs a shell command that was not read", "shell/unreadable")]
