"""Finds what a resource read is decided as: a listed resource or template, a link in a result, or an app's page."""

from dataclasses import replace
from typing import Any

from gate.policy import linked_reads
from gate.proxy import offered, result_links
from gate.proxy.offered import OfferedTool
from gate.proxy.rpc import Json
from gate.services.callers import Caller
from registry import resources


def read_of(caller: Caller, uri: str, server: str = "") -> tuple[OfferedTool, dict[str, Any]] | None:
    """At the gateway, or on one registered server."""
    listed = offered.resource_at(caller, uri, server)
    if listed and offered.is_granted(caller, listed[0]):
        return listed
    kind, origin = linked_reads.PAGE, _tool_with_page(caller, uri, server)
    if origin is None:
        kind, origin = linked_reads.LINK, _tool_that_linked(caller, uri, server)
    # A link is no way around what a person decided about a resource.
    if origin is None or offered.is_reviewed(caller.policy, origin.server, uri):
        return listed
    name = linked_reads.name_of(kind, origin.full_name)
    return replace(origin, kind=resources.RESOURCE, full_name=name, upstream=uri, exposed=uri), {"uri": uri}


def _tool_that_linked(caller: Caller, uri: str, server: str) -> OfferedTool | None:
    name = result_links.tool_that_linked(caller.agent_id, uri)
    entries = (each for kind in (resources.TOOL, resources.PROMPT) for each in offered.offered(caller, kind, server))
    return next((entry for entry in entries if entry.full_name == name), None) if name else None


def _tool_with_page(caller: Caller, uri: str, server: str) -> OfferedTool | None:
    if not uri.startswith("ui://"):
        return None
    entries = offered.offered(caller, resources.TOOL, server)
    definitions = offered.definitions_of(entries)
    name = next((definition["name"] for definition in definitions if uri in _pages_of(definition)), None)
    return next((entry for entry in entries if entry.exposed == name), None)


def _pages_of(definition: Json) -> list[object]:
    """As MCP Apps names it, as its draft did, and as OpenAI's Apps SDK does."""
    meta = definition.get("_meta") or {}
    current = meta["ui"].get("resourceUri") if isinstance(meta.get("ui"), dict) else None
    return [current, meta.get("ui/resourceUri"), meta.get("openai/outputTemplate")]
