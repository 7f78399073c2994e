"""What `catalog:` means in a policy file: the entry's tools count as listed, under the file's own keys."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError

from registry.catalog.entry import CatalogEntry
from registry.catalog.folders import catalog_entry
from registry.catalog.match import entries_in_use, is_turned_down
from registry.catalog.settings import Settings, differing, settings_of
from registry.documents.entries import Entry
from registry.models import Server, Tool

_MAX_NAMED = 8


class Catalogued:
    """A server that uses an entry, during one pass over a file."""

    def __init__(self, given: Entry, server: Server, listed: Mapping[str, Entry], stored: Mapping[str, Tool]) -> None:
        self.given, self.run, self.server, self.listed, self.stored = given, given.run, server, listed, stored
        self.entry = catalog_entry(server.catalog)
        # Applying changes the stored tools, so this is noted first.
        self._taken = {name: tool.from_catalog for name, tool in stored.items() if tool.from_catalog}
        self._added: list[str] = []
        self._changed: dict[tuple[str, ...], list[str]] = {}

    def needs_listing(self) -> bool:
        """A tool that the server does not offer is no reason to start it on every run."""
        offered = {name for name, tool in self.stored.items() if tool.listed and name in self.entry.tools}
        pinned = {name for name, tool in self.stored.items() if tool.pin}
        return not offered or any(not self._is_left_out(name) for name in {*offered, *self.listed} - pinned)

    def tools(self) -> Iterator[tuple[str, Entry, Settings | None]]:
        """Each tool to apply, with its keys and the settings among them that the catalog offers."""
        for name, own in self.listed.items():
            if name not in self.entry.tools:
                yield name, own, None
        absent = []
        for name in self.entry.tools:
            tool = self.stored.get(name) or Tool(server=self.server, name=name)
            if not tool.pin and self._is_left_out(name):
                if name not in self.listed:
                    self._note(f"{tool} stays inactive, since a person turned it down. List it to activate it.")
                continue
            if self._is_covered(tool):
                yield name, *self._merged(tool)
            elif tool.pin or not (tool.fingerprint and tool.listed):
                if name in self.listed and tool.pin:
                    yield name, self.listed[name], None
                elif name in self.listed:
                    yield name, *self._merged(tool)
                elif tool.pin:
                    self._note(f"{tool} keeps its settings: the catalog's are for another definition than the pinned.")
                else:
                    absent.append(name)
            else:
                self._note(
                    f"{tool} differs from the definition that the catalog was written for, and stays inactive. "
                    f"Review it in the admin, or list it with pin: {tool.fingerprint}."
                )
        self._note_news()
        if self.server.name in self.run.listings:
            self._note_gaps(absent)

    def _note_news(self) -> None:
        """What comes from a newer entry or server, since no edit of the file shows it."""
        entry = f"The catalog's entry {self.entry.name}"
        for keys, names in self._changed.items():
            self._note(f"{entry} has changed. On {self.server}, it gives new {', '.join(keys)} to: {_few(names)}.")
        if self._added:
            self._note(
                f"{entry} now covers more tools of {self.server}, and activates them: {', '.join(self._added)}. "
                "To keep one inactive, list it with active: false."
            )

    def _note_gaps(self, absent: list[str]) -> None:
        unknown = [
            name for name, tool in self.stored.items() if tool.listed and not tool.pin and tool.kind == Tool.Kind.TOOL
        ]
        if unknown := [name for name in unknown if name not in self.entry.tools and name not in self.listed]:
            self._note(f"{self.server} has tools that the catalog does not know, left inactive: {_few(unknown)}.")
        if absent:
            self._note(f"{self.server} does not offer these tools of the catalog's: {_few(absent)}.")

    def _is_left_out(self, name: str) -> bool:
        if (own := self.listed.get(name)) is None:
            return name in self.stored and is_turned_down(self.stored[name])
        return name in self.entry.tools and own.given == {"name": name, "active": False}

    def _is_covered(self, tool: Tool) -> bool:
        """Whether the catalog's settings go with the definition that is, or is about to be, pinned."""
        if self.server.is_declared or "pin" in self.listed.get(tool.name, ()):
            return True
        if tool.pin:
            return self.entry.covers(tool, pinned=True)
        if self.given.place in self.run.to_contact and not (self.run.is_preview and tool.fingerprint):
            # This pass will be rolled back, and repeated once the server has listed its tools.
            return not tool.fingerprint or self.entry.covers(tool) or tool.name in self.listed
        return tool.listed and self.entry.covers(tool)

    def _merged(self, tool: Tool) -> tuple[Entry, Settings]:
        listed = self.entry.tools[tool.name]
        settings = self.entry.settings_for(tool.name, self.server.name, self.run.catalogs)
        own = self.listed.get(tool.name) or Entry(self.run, (*self.given.place, "catalog"), {"name": tool.name})
        if taken := self._taken.get(tool.name):
            if keys := tuple(key for key in differing(settings, taken) if key not in own):
                self._changed.setdefault(keys, []).append(tool.name)
        elif self._taken and listed.active and tool.name not in self.listed:
            self._added.append(tool.name)
        inner = (settings["carries"] or {}).get("server")
        if inner and "carries" not in own and inner not in self.run.catalogs:
            self._note(
                f"{tool} carries calls to the tools of the entry {inner}, and they are decided on a server named "
                f"{inner}. Give exactly one server catalog: {inner}, or name yours in this tool's carries."
            )
        declaration = {} if not self.server.is_declared or "definition" in own else listed.declaration
        return replace(own, given={**settings, **declaration, "active": listed.active, **own.given}), settings

    def _note(self, note: str) -> None:
        self.run.notes.append(note)


def _few(names: list[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")


def exported(server: Server, tools: list[dict[str, Any]], *, defaults: bool) -> list[dict[str, Any]]:
    """The server's written tools, cut down to what the entry does not already say."""
    try:
        entry = catalog_entry(server.catalog)
    except ValidationError:
        entry = None
    stored = {tool.name: tool for tool in server.tools.prefetch_related("labels", "destructive_rules")}
    uses, result = entries_in_use(), []
    for each in tools:
        tool = stored[each["name"]]
        current = settings_of(tool)
        if entry is None or defaults:
            # A key at its default has to be spelled out, or the entry's value would take its place.
            result.append(each | current | {"active": tool.active})
        elif tool.name not in entry.tools:
            result.append(each)
        else:
            own = {key: current[key] for key in differing(current, entry.settings_for(tool.name, server.name, uses))}
            if tool.active != entry.tools[tool.name].active:
                own["active"] = tool.active
            rest = {key: value for key, value in each.items() if key not in current and key != "active"}
            result.append({"name": tool.name} | own | rest)
    return result + [{"name": name, "active": False} for name in (_unreviewed(entry, server, stored) if entry else ())]


def _unreviewed(entry: CatalogEntry, server: Server, stored: Mapping[str, Tool]) -> Iterator[str]:
    """The tools that applying the export would otherwise activate."""
    for name in entry.tools:
        tool = stored.get(name)
        if not (tool and tool.pin) and (server.is_declared or (tool and entry.covers(tool))):
            yield name
