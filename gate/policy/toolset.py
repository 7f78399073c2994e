"""The part of the registry that one call can need, as plain values, so that the engine loads nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gate.policy.model import Tool

if TYPE_CHECKING:
    from gate.policy.analyzers.shell.rules import Rules


@dataclass(frozen=True, slots=True)
class Toolset:
    """The tool that is called, and every tool that it can carry a call to."""

    tools: Mapping[str, Tool] = field(default_factory=dict)
    listed: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The names of the listed tools, for each server that a carried call can reach."""
    rules: "Mapping[frozenset[str], Rules]" = field(default_factory=dict)
    """The shell rules, by the packs that are switched off. Empty unless one of the tools runs commands."""

    def get(self, name: str, /) -> Tool | None:
        return self.tools.get(name)

    def names_on(self, server: str, /) -> Collection[str]:
        return self.listed[server]

    def shell_rules(self, packs_off: frozenset[str], /) -> "Rules":
        return self.rules[packs_off]
