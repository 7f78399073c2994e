"""One tool as the review page shows it."""

from dataclasses import dataclass
from functools import cached_property

from registry import drift
from registry.models import Tool, TrifectaLabel
from registry.services import tool_faults
from registry.services.review import Offer, target_warning

_SETTERS = {"person": "a person", "catalog": "the catalog", "classifier": "a classifier"}


def tool_state(tool: Tool) -> str:
    if not tool.listed:
        return "not listed"
    if drift.is_rejected(tool):
        return "rejected"
    if tool.has_changed:
        return "changed"
    return "active" if tool.active else "inactive" if tool.pin else "new"


@dataclass(frozen=True)
class Reason:
    label: str
    standing: str
    why: str


class Row:
    def __init__(self, offer: Offer) -> None:
        self.offer, self.tool, self.state = offer, offer.tool, tool_state(offer.tool)
        self.stored = {label.name: label for label in self.tool.labels.all()}
        self.ticked = sorted(self.stored or offer.labels)
        self.cautions, self.faults = offer.cautions, tool_faults.faults_of(self.tool)

    @property
    def was(self) -> str:
        """Sent back with the form, so that a row which nobody touched overwrites no one else's work."""
        settings = [key for key in self.offer.settings if key not in self.tool.declined]
        return answer_of([*self.ticked, *settings], active=self.tool.active)

    @property
    def is_routine(self) -> bool:
        is_labelled = bool(self.ticked) or not self.tool.is_callable
        return self.state == "new" and is_labelled and not (self.cautions or self.faults)

    @property
    def toggles(self) -> list[tuple[str, bool]]:
        return [(name, name in self.ticked) for name in TrifectaLabel.Name.values]

    @property
    def settings(self) -> list[tuple[str, str, str]]:
        return [(key, words, self.offer.suggestion.why.get(key, "")) for key, words in self.offer.settings.items()]

    @property
    def reasons(self) -> list[Reason]:
        why, proposed = self.offer.reasons, self.offer.labels
        reasons = [Reason(name, _standing(label), why.get(name, "")) for name, label in self.stored.items()]
        reasons += [
            Reason(name, f"suggested by {_SETTERS[source]}", why.get(name, "")) for name, source in proposed.items()
        ]
        if self.tool.has_changed:
            lacking = [name for name in why if name not in self.stored]
            reasons += [Reason(name, "not set, but suggested for the new definition", why[name]) for name in lacking]
        return reasons

    @cached_property
    def difference(self) -> list[str]:
        return drift.difference(self.tool) if self.tool.has_changed else []

    @cached_property
    def uncovered(self) -> str:
        return target_warning(self.tool, self.offer.suggestion) if self.tool.pin else ""


def answer_of(ticked: list[str], *, active: bool) -> str:
    return " ".join([*sorted(ticked), "on" if active else "off"])


def _standing(label: TrifectaLabel) -> str:
    confirmed = f"confirmed by {label.confirmed_by}" if label.confirmed_by else "not confirmed in the admin"
    return f"set by {_SETTERS[label.source]}, {confirmed}"
