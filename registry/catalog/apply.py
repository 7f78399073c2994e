"""Gives a server's tools an entry's settings, in the name of whoever is acting."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction

from registry.catalog.entry import CatalogTool
from registry.catalog.folders import catalog_entry
from registry.catalog.match import entries_in_use, listed_tools, match_of
from registry.catalog.settings import Settings, is_guess, merged, settings_store
from registry.models import Server, Tool
from registry.services.curation import declared_definition


@dataclass(frozen=True)
class Applied:
    """The server's tools, by what became of them."""

    activated: tuple[str, ...]
    updated: tuple[str, ...]
    # People had reviewed them without the catalog or turned them down, or their change of definition waits.
    kept: tuple[str, ...]
    differing: tuple[str, ...]
    unknown: tuple[str, ...]

    @property
    def summary(self) -> str:
        parts = {
            "set up": self.activated,
            "updated": self.updated,
            "left as people set them": self.kept,
            "left for review": self.differing + self.unknown,
        }
        return ", ".join(f"{len(names)} {kind}" for kind, names in parts.items() if names) or "nothing to change"


@transaction.atomic
def catalog_apply(*, server: Server, name: str, shown: str = "") -> Applied:
    """Sets, pins and activates the tools that match. It moves no pin, and keeps whatever a person set.

    `shown` is the revision of the entry that the person looked at.
    """
    entry = catalog_entry(name)
    if shown and shown != entry.revision:
        raise ValidationError(f"The entry {name} has changed since it was shown. Look at its changes again.")
    # A sync takes the same lock, so no definition changes between the match and the pin.
    server.refresh_from_db(from_queryset=Server.objects.select_for_update(no_key=True))
    match = match_of(entry, server, listed_tools(server))
    if not match.matching and not match.differing:
        raise ValidationError(f"{server} has none of the tools of the entry {name}. Sync it, or choose another entry.")
    server.catalog = name
    server.save(update_fields=["catalog"])
    stored = {tool.name: tool for tool in server.tools.select_for_update(of=["self"], no_key=True)}
    uses = entries_in_use()
    activated, updated, kept = [], [], []
    for each in match.matching:
        tool = stored.get(each) or Tool(server=server, name=each)
        settings = entry.settings_for(each, server.name, uses)
        if each in match.new:
            _pin(tool, entry.tools[each])
            _take(tool, settings)
            activated.append(each)
        elif not tool.pin or tool.has_changed or tool.from_catalog is None:
            kept.append(each)
        elif each in match.outdated:
            _take(tool, settings)
            updated.append(each)
    return Applied(tuple(activated), tuple(updated), tuple(kept), match.differing, match.unknown)


def catalog_offer(*, tool: Tool, name: str) -> Settings | None:
    """The entry's settings for a tool of this name, in the policy file's words, whatever its definition."""
    entry = catalog_entry(name)
    return entry.settings_for(tool.name, tool.server.name, entries_in_use()) if tool.name in entry.tools else None


@transaction.atomic
def catalog_take(*, tool: Tool, name: str) -> None:
    """For a person who has reviewed a tool that differs: takes the offer, and neither pins nor activates."""
    tool.refresh_from_db(from_queryset=Tool.objects.select_for_update(of=["self"], no_key=True))
    if (settings := catalog_offer(tool=tool, name=name)) is None:
        raise ValidationError(f"The entry {name} has no settings for {tool.name}.")
    _take(tool, settings)


def _pin(tool: Tool, listed: CatalogTool) -> None:
    if not tool.fingerprint:
        tool.observe(declared_definition(tool.name, **listed.declaration))
    tool.pin_current()
    tool.active = listed.active
    tool.save()


def _take(tool: Tool, settings: Settings) -> None:
    wanted = merged(tool, settings)
    for guess in filter(is_guess, tool.labels.all()):
        guess.delete()
    tool.from_catalog = settings
    settings_store(tool, wanted)
