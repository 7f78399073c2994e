"""A server's `tools`."""

from typing import Any

from registry.documents import values
from registry.documents.entries import NAME, Entry, rows_replace, saving, written
from registry.documents.tool_keys import RULE_KEYS, SETTING_KEYS, read_labels, read_rules, require_labels
from registry.mcp.discovery import UpstreamError, listing_store
from registry.models import Server, Tool, TrifectaLabel
from registry.policyfile import pins
from registry.policyfile.catalogued import Catalogued, exported
from registry.resources import INSTRUCTIONS_NAME
from registry.secrets.owners import spec_for_discovery
from registry.services import tool_faults
from registry.services.changes import current_actor
from registry.services.curation import tool_deactivate, tool_label
from registry.services.instructions import instructions_accept

KEYS = (NAME, *SETTING_KEYS)
OTHER_KEYS = ("labels", "active", "destructive", *pins.KEYS)


def apply(server_entry: Entry, server: Server) -> None:
    run = server_entry.run
    entries = server_entry.named("tools", Tool, KEYS, *OTHER_KEYS)
    if server.name in run.listings:
        listing_store(server=server, listing=run.listings[server.name])
    stored = {tool.name: tool for tool in server.tools.prefetch_related("labels", "destructive_rules")}
    catalogued = _catalogued(server_entry, server, entries, stored)
    if server.catalog and catalogued is None:
        return
    has_unpinned = any(name not in stored or not stored[name].pin for name in entries)
    if catalogued:
        has_unpinned = catalogued.needs_listing()
    if has_unpinned and server.is_reachable and not server.retired and server.name not in run.listings:
        _plan_contact(server_entry, server)
    # A file that pins a server's first tools as they come trusts its instructions alike. One that gives pins does not.
    is_first_pin = bool(entries) and not any(tool.pin for tool in stored.values())
    takes_as_listed = not catalogued and not any("pin" in entry for entry in entries.values())
    for name, entry, offered in catalogued.tools() if catalogued else [(*each, None) for each in entries.items()]:
        _apply_tool(entry, stored.get(name) or Tool(server=server, name=name), offered)
    if is_first_pin and takes_as_listed and server.name in run.listings:
        instructions_accept(server=server)
    named = {INSTRUCTIONS_NAME, *entries, *(catalogued.entry.tools if catalogued else ())}
    for name, tool in stored.items():
        if run.prune and tool.active and name not in named:
            tool_deactivate(tool=tool)


def export(server: Server, *, defaults: bool) -> list[dict[str, Any]]:
    """Tools that nobody has reviewed are left out, since listing one would review it."""
    reviewed = server.tools.exclude(pin="").prefetch_related("labels", "destructive_rules")
    tools = [_written(tool, defaults) for tool in reviewed]
    return exported(server, tools, defaults=defaults) if server.catalog else tools


def _catalogued(entry: Entry, server: Server, listed: dict[str, Entry], stored: dict[str, Tool]) -> Catalogued | None:
    if server.catalog:
        with entry.checking("catalog"):
            return Catalogued(entry, server, listed, stored)
    return None


def _plan_contact(entry: Entry, server: Server) -> None:
    if server.paused:
        entry.refuse("The server is paused, so its tools cannot be pinned. Write paused: false to start it.")
    elif not entry.run.mistakes:
        try:
            entry.run.to_contact[entry.place] = spec_for_discovery(server)
        except UpstreamError as error:
            entry.refuse(str(error))


def _apply_tool(entry: Entry, tool: Tool, offered: dict[str, Any] | None) -> None:
    """`offered` is what a catalog entry gives the tool."""
    is_new = tool.pk is None
    if not tool.pin:
        require_labels(entry)
    rules = read_rules(entry, tool)
    with saving(tool):
        entry.assign(tool, KEYS)
        pins.apply(entry, tool)
        tool.active = entry.get("active", values.boolean) is not False
        tool.from_catalog = offered or tool.from_catalog
        if rules == []:
            tool.follows_destructive_hint = entry.given["destructive"] is None
    labels = entry.get("labels", read_labels)
    is_from_catalog = offered and set(labels or ()) == set(offered["labels"])
    source = TrifectaLabel.Source.CATALOG if is_from_catalog else TrifectaLabel.Source.PERSON
    if is_new:
        # A new tool has no labels to compare with, and skipping `tool_label` saves three queries.
        for name in sorted(set(labels or ())):
            TrifectaLabel(tool=tool, name=name, source=source, confirmed_by=current_actor().person).save()
    elif labels is not None and set(labels) != {label.name for label in tool.labels.all()}:
        tool_label(tool=tool, labels=labels, source=source)
    if rules is not None:
        rows_replace([] if is_new else tool.destructive_rules.all(), rules, RULE_KEYS)
    # Not a mistake: a server may rename an argument, and the rest of the file should still apply.
    entry.run.notes += tool_faults.fault_warnings(tool, [] if is_new and rules is None else rules)


def _written(tool: Tool, defaults: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": tool.name, "labels": [label.name for label in tool.labels.all()]}
    if defaults or not tool.active:
        entry["active"] = tool.active
    entry |= written(tool, KEYS, defaults=defaults)
    rules = [written(rule, RULE_KEYS) for rule in tool.destructive_rules.all()]
    if rules or not tool.follows_destructive_hint:
        entry["destructive"] = rules
    elif defaults:
        entry["destructive"] = None
    return entry | pins.export(tool)
