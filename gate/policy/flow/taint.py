"""What a conversation holds, and where it came from."""

from dataclasses import dataclass

from gate.policy.facts import Sources
from gate.policy.model import PRIVATE, UNTRUSTED
from gate.policy.text import listing


@dataclass(frozen=True, slots=True)
class Taint:
    sources: Sources
    assumed: frozenset[str]

    def holds(self, label: str) -> bool:
        return label in self.assumed or bool(self.sources.get(label))

    def origin(self, label: str) -> str:
        tools = list(self.sources.get(label, ()))
        return f"from {listing(tools)}" if tools else "assumed by the profile"

    def decisions(self, *labels: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for label in labels for id in self.sources.get(label, {}).values() if id))

    @property
    def tools(self) -> frozenset[str]:
        return frozenset({*self.sources.get(PRIVATE, ()), *self.sources.get(UNTRUSTED, ())})
