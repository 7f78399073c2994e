"""Which entry a server is, judged by its definitions and by what it runs, never by the name that it was given."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from registry.catalog.entry import CatalogEntry
from registry.catalog.folders import catalog_entry, catalog_load
from registry.catalog.settings import differing
from registry.drift import is_rejected
from registry.models import Server, ServerStatus, Tool


@dataclass(frozen=True)
class Match:
    """An entry, and the server's tools by how they stand to it."""

    entry: CatalogEntry
    matching: tuple[str, ...]
    # The entry has settings for the name, but they were written for another definition.
    differing: tuple[str, ...]
    unknown: tuple[str, ...]
    # Those of `matching` that nobody has reviewed or turned down yet.
    new: tuple[str, ...]
    # Those of `matching` whose settings the entry has changed since they were taken.
    outdated: tuple[str, ...]


def catalog_match(server: Server) -> Match | None:
    """None if no entry is this server's. It contacts nothing, so it sees the tools of the last sync."""
    if server.catalog:
        # `trigate catalog` reports an entry that is missing or bad.
        with suppress(ValidationError):
            return match_of(catalog_entry(server.catalog), server, listed_tools(server))
    if server.catalog or server.is_declared:
        return None
    tools = listed_tools(server)
    entries = catalog_load(naming={tool.name for tool in tools}).entries
    info = ServerStatus.objects.filter(server=server).values_list("info", flat=True).first() or {}
    ranked = [
        (rank, name) for name, entry in entries.items() if (rank := _rank(entry, server, tools, info.get("name")))
    ]
    return match_of(entries[max(ranked)[1]], server, tools) if ranked else None


def outdated_servers(servers: QuerySet[Server]) -> list[int]:
    """The ids of those whose entry has newer settings on offer. It reads only the entries in use."""
    return [server.pk for server in servers.exclude(catalog="") if (match := catalog_match(server)) and match.outdated]


def listed_tools(server: Server) -> list[Tool]:
    return list(server.tools.filter(listed=True).defer("definition", "pinned_definition").order_by("name"))


def entries_in_use() -> dict[str, str]:
    return dict(Server.objects.filter(retired=False).exclude(catalog="").values_list("name", "catalog"))


def match_of(entry: CatalogEntry, server: Server, tools: Sequence[Tool]) -> Match:
    stored = {tool.name: tool for tool in tools}
    if not server.is_declared:
        known = [name for name in stored if name in entry.tools]
        matching = [name for name in known if entry.covers(stored[name])]
    else:
        known = matching = sorted(entry.tools)
    uses = entries_in_use()
    taken = {name: stored[name].from_catalog for name in matching if name in stored and not stored[name].has_changed}
    return Match(
        entry=entry,
        matching=tuple(matching),
        differing=tuple(name for name in known if name not in matching),
        unknown=tuple(name for name in stored if name not in entry.tools),
        new=tuple(name for name in matching if name not in stored or _is_open(stored[name])),
        outdated=tuple(
            name for name, was in taken.items() if was and differing(entry.settings_for(name, server.name, uses), was)
        ),
    )


def was_switched_off(tool: Tool) -> bool:
    """Whether the tool was switched off in the config that its server was imported from."""
    off, only = (tool.server.origin.get(key) or () for key in ("off", "only"))
    return tool.name in off or bool(only and tool.name not in only)


def is_turned_down(tool: Tool) -> bool:
    """Whether a person has kept the tool from being set up."""
    return not tool.pin and bool(tool.declined or is_rejected(tool) or was_switched_off(tool))


def _is_open(tool: Tool) -> bool:
    return not (tool.pin or is_turned_down(tool))


def _rank(entry: CatalogEntry, server: Server, tools: Sequence[Tool], reported_name: object) -> tuple[int, ...] | None:
    tools = [tool for tool in tools if tool.kind == Tool.Kind.TOOL]
    known = [tool for tool in tools if tool.name in entry.tools]
    identical = sum(map(entry.covers, known))
    is_named = reported_name in entry.reported_names or any(_runs(server, package) for package in entry.packages)
    # One `ping` in common does not make two servers the same.
    if known and (is_named or (identical and 2 * len(known) >= len(tools))):
        return identical, is_named, len(known), not entry.is_shipped
    return None


def _runs(server: Server, package: str) -> bool:
    """Whether the package is a word of the command or the address, give or take a folder and a version."""
    pattern = re.compile(rf"(^|[/\\=]){re.escape(package)}($|[@=:\[/\\?]|\.(exe|cmd)$)")
    return any(pattern.search(word) for word in [*server.command, server.url])
