"""What is proposed for a tool under review, and what becomes of it once a person has decided."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from registry.catalog import Match, catalog_match, catalog_take
from registry.catalog.match import entries_in_use, was_switched_off
from registry.catalog.settings import settings_store
from registry.models import Tool, TrifectaLabel
from registry.services.changes import current_actor
from registry.services.curation import tool_label
from registry.services.tool_faults import paths_in
from registry.spec import CatalogSettings
from registry.suggestions import Suggestion, suggestions_for

STALE = "The server changed this tool's definition after the page was shown. Read it again, then repeat."
UNLABELLED = "It has no label, so it would count as a harmless read. Give it labels, or confirm that it needs none."
_UNSET: tuple[object, ...] = (None, "", [], {}, Tool.Reach.PARTIES, Tool.Vouches.NO)


@dataclass(frozen=True)
class Offer:
    """What is ticked for a tool before anyone touches it. Nothing of it is stored until a person saves it."""

    tool: Tool
    suggestion: Suggestion
    # The catalog entry that has settings for a tool of this name, with its labels.
    entry: str = ""
    catalog_labels: Sequence[str] = ()
    is_catalogs_definition: bool = False
    is_off_in_catalog: bool = False

    @property
    def is_open(self) -> bool:
        """Once a person has pinned or labelled a tool, or unticked a suggestion, what they left out stays out."""
        return self.tool.is_callable and not (self.tool.pin or self.tool.declined or self.tool.labels.all())

    @property
    def reasons(self) -> dict[str, str]:
        """Each suggested label, and why."""
        return {name: self.suggestion.why.get(name, "") for name in self.suggestion.labels}

    @property
    def labels(self) -> dict[str, str]:
        """Each proposed label, with its source."""
        if not self.is_open:
            return {}
        guessed = () if self.is_catalogs_definition else self.reasons
        sources = dict.fromkeys(guessed, TrifectaLabel.Source.CLASSIFIER.value)
        return sources | dict.fromkeys(self.catalog_labels, TrifectaLabel.Source.CATALOG.value)

    @property
    def settings(self) -> dict[str, str]:
        """The further settings on offer, each by a key and in words."""
        tool, suggestion = self.tool, self.suggestion
        if tool.pin or not tool.is_callable:
            return {}
        if self.entry:
            return {"catalog": f"The other settings of the catalog entry {self.entry}"}
        own = {key for key in CatalogSettings.settings() if getattr(tool, key) not in _UNSET}
        own |= {"destructive"} if tool.destructive_rules.all() else set()
        return {key: each.says for key, each in suggestion.proposals.items() if own.isdisjoint({key, *each.settings})}

    @property
    def cautions(self) -> list[str]:
        """Why a person should read this tool for themselves. Accepting in bulk passes over such a tool."""
        tool, found = self.tool, list(self.suggestion.warnings)
        if tool.pin:
            return found
        if was_switched_off(tool):
            found.append("It was switched off in the config that this server was imported from.")
        if self.entry and not self.is_catalogs_definition:
            found.append("The catalog's settings for it were written for another definition.")
        if self.is_off_in_catalog:
            found.append("The catalog leaves it inactive.")
        return found


@dataclass(frozen=True)
class Verdict:
    shown: str
    labels: Collection[str]
    active: bool
    # Moves the pin of a tool that has changed.
    accept: bool = False
    # Says that a tool without labels is meant to have none.
    harmless: bool = False
    settings: Collection[str] = field(default_factory=list)


def offers_for(tools: Sequence[Tool]) -> list[Offer]:
    """The tools should come with their server, labels and destructive rules."""
    suggestions, uses = suggestions_for(tools), entries_in_use()
    matches = {server: catalog_match(server) for server in {tool.server for tool in tools if not tool.pin}}
    return [Offer(tool, suggestions[tool.pk], **_from_catalog(tool, matches.get(tool.server), uses)) for tool in tools]


def _from_catalog(tool: Tool, match: Match | None, uses: dict[str, str]) -> dict[str, Any]:
    if tool.pin or not match or tool.name not in match.entry.tools:
        return {}
    return {
        "entry": match.entry.name,
        "catalog_labels": match.entry.settings_for(tool.name, tool.server.name, uses)["labels"],
        "is_catalogs_definition": tool.name in match.matching,
        "is_off_in_catalog": not match.entry.tools[tool.name].active,
    }


def target_warning(tool: Tool, suggestion: Suggestion) -> str:
    """Names the arguments that look like targets and are not. A kind that is declared as [] was thought about."""
    covered = {path for names in tool.targets.values() for name in names for path in paths_in(name)}
    likely = [name for kind, names in suggestion.targets.items() if tool.targets.get(kind) != [] for name in names]
    bare = sorted({path for name in likely for path in paths_in(name)} - covered - set(tool.destinations))
    return f"No target covers {', '.join(bare)}, so no grant's scope can limit that." if bare else ""


@transaction.atomic
def tool_review(*, offer: Offer, verdict: Verdict) -> None:
    """Pins only the definition that the person saw, and activates no unlabelled tool unless they say so."""
    tool, proposed, offered = offer.tool, offer.labels, offer.settings
    had = {label.name for label in tool.labels.all()}
    tool.refresh_from_db(
        from_queryset=Tool.objects.select_for_update(of=["self"], no_key=True).select_related("server")
    )
    if verdict.shown != tool.fingerprint:
        raise ValidationError(STALE)
    needs_label = (verdict.active and not tool.active) or (had and tool.pin)
    if needs_label and tool.is_callable and not (verdict.labels or verdict.harmless):
        raise ValidationError(UNLABELLED)
    is_first = verdict.active and not tool.pin
    if is_first:
        _take_settings(offer, offered.keys() & verdict.settings, verdict.labels)
    _label(tool, set(verdict.labels), proposed)
    if is_first or (verdict.accept and tool.has_changed):
        tool.pin_current()
    unticked = {*tool.declined, *had, *proposed, *offered} - {*verdict.labels, *verdict.settings}
    tool.declined = [] if tool.pin else sorted(unticked)
    tool.active = verdict.active
    tool.save()


def _label(tool: Tool, wanted: set[str], proposed: dict[str, str]) -> None:
    person, stored = current_actor().person, list(tool.labels.all())
    if {label.name for label in stored} - wanted:
        tool_label(tool=tool, labels=wanted & {label.name for label in stored})
    for label in stored:
        if label.name in wanted and person and not label.confirmed_by_id:
            label.confirmed_by_id = person.pk
            label.save(update_fields=["confirmed_by"])
    for name in sorted(wanted - {label.name for label in stored}):
        source = proposed.get(name, TrifectaLabel.Source.PERSON)
        tool.labels.create(name=name, source=source, confirmed_by_id=person.pk if person else None)


def _take_settings(offer: Offer, taken: set[str], labels: Collection[str]) -> None:
    tool, suggestion = offer.tool, offer.suggestion
    if "catalog" in taken:
        catalog_take(tool=tool, name=offer.entry)
    elif not offer.entry and tool.is_callable:
        settings = suggestion.settings(labels, declined=suggestion.proposals.keys() - taken)
        # The labels are stored with their sources, and rules that a person wrote stay.
        kept = {"labels", "destructive"} if tool.destructive_rules.exists() else {"labels"}
        settings_store(tool, {key: value for key, value in settings.items() if key not in kept})
