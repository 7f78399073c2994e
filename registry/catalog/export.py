"""Writes an entry from a server that people have curated."""

from typing import Any

from django.core.exceptions import ValidationError

from registry.catalog.entry import VERSION
from registry.catalog.match import entries_in_use
from registry.catalog.settings import default_settings, differing, settings_of
from registry.documents.tool_keys import declaration_of
from registry.models import Server, ServerStatus, Tool, TrifectaLabel


def entry_written(*, server: Server, name: str) -> dict[str, Any]:
    """The reviewed tools, as an entry's file holds them. The command and the address stay out: they may be private."""
    reviewed = list(server.tools.exclude(pin="").prefetch_related("labels", "destructive_rules"))
    if not reviewed:
        raise ValidationError(f"Nobody has reviewed a tool of {server} yet, so there is nothing to write.")
    sources = {label.source for tool in reviewed for label in tool.labels.all()}
    labelled_by = "people" if sources <= {TrifectaLabel.Source.PERSON} else "people, the catalog or a classifier"
    entry: dict[str, Any] = {"version": VERSION, "title": server.name, "labelled_by": labelled_by}
    info = ServerStatus.objects.filter(server=server).values_list("info", flat=True).first() or {}
    # After a change of definition, the version that the server reports is no longer the one that was reviewed.
    if info.get("version") and not any(tool.has_changed for tool in reviewed):
        entry["versions"] = [str(info["version"])]
    if info.get("name"):
        entry["reported_names"] = [str(info["name"])]
    uses = entries_in_use() | {server.name: name}
    entry["tools"] = [_tool(tool, uses) for tool in reviewed]
    if not server.is_declared:
        entry["fingerprints"] = {tool.name: tool.pin for tool in reviewed}
    return entry


def _tool(tool: Tool, uses: dict[str, str]) -> dict[str, Any]:
    settings = settings_of(tool)
    if (carries := settings["carries"]) and carries.get("server") in uses:
        settings["carries"] = carries | {"server": uses[carries["server"]]}
    written = {"name": tool.name, "labels": settings["labels"]}
    written |= {key: settings[key] for key in differing(settings, default_settings())}
    if not tool.active:
        written["active"] = False
    if tool.server.is_declared:
        written |= declaration_of(tool) or {}
    return written
