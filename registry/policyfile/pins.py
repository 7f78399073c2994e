"""The keys that say which definition of a tool was reviewed."""

from typing import Any

from django.core.exceptions import ValidationError

from registry import validators
from registry.documents import values
from registry.documents.entries import Entry
from registry.documents.tool_keys import DECLARING_KEYS, declaration_of, read_digest, read_schema
from registry.models import Tool
from registry.models.tools import fingerprint_of
from registry.services.curation import declared_definition
from registry.spec import suggestion

KEYS = ("pin", "definition", *DECLARING_KEYS)
# Stands in for a pin until the server has been contacted. It equals no fingerprint, so it would fail closed.
PENDING = "pending"


def apply(entry: Entry, tool: Tool) -> None:
    pin = entry.get("pin", read_digest)
    definition = entry.get("definition", lambda value: _definition(value, tool.name, pin))
    if tool.server.is_declared:
        _pin_declared(entry, tool, pin, definition)
    else:
        _pin_listed(entry, tool, pin, definition)
    tool.pin = tool.pin or PENDING


def export(tool: Tool) -> dict[str, Any]:
    pinned = tool.pinned_definition
    if not tool.server.is_declared:
        is_on_offer = tool.server.is_reachable and tool.listed and not tool.has_changed and not tool.server.retired
        return {"pin": tool.pin} | ({} if is_on_offer else {"definition": pinned})
    declaration = declaration_of(tool)
    return {"definition": pinned} if declaration is None else declaration


def _definition(value: Any, name: str, pin: str | None) -> dict[str, Any]:
    definition = values.mapping(value)
    if definition.get("name") != name:
        raise ValidationError(f"The definition's name must be {name}.")
    if pin and fingerprint_of(definition) != pin:
        raise ValidationError("This is not the definition whose digest is in pin.")
    validators.validate_input_schema(definition.get("inputSchema", {}))
    return definition


def _pin_declared(entry: Entry, tool: Tool, pin: str | None, given: dict[str, Any] | None) -> None:
    definition = dict(given or tool.pinned_definition or tool.definition or declared_definition(tool.name))
    if (schema := entry.get("input_schema", read_schema)) is not None:
        definition["inputSchema"] = schema
    if description := entry.get("description", values.text):
        definition["description"] = description
    elif description == "":
        definition.pop("description", None)
    digest = fingerprint_of(definition)
    if pin and pin != digest:
        entry.refuse(f"The declared definition's digest is {digest}. A declared tool needs no pin.", "pin")
    if digest != tool.pin:
        tool.observe(definition)
        tool.pin_current()


def _pin_listed(entry: Entry, tool: Tool, pin: str | None, definition: dict[str, Any] | None) -> None:
    for key in DECLARING_KEYS:
        if key in entry:
            entry.refuse("This comes from the server. Only a server without command or url takes it here.", key)
    if "definition" in entry and "pin" not in entry:
        entry.refuse("A definition needs its digest in pin.", "definition")
    if tool.pin and pin in (None, tool.pin):
        if tool.has_changed:
            entry.run.notes.append(
                f"{tool} has changed, and is refused. To accept the change, give it pin: {tool.fingerprint}."
            )
    elif pin and definition:
        if not tool.fingerprint:
            tool.observe(definition)
            tool.listed = tool.server.name not in entry.run.listings
        tool.pinned_definition, tool.pin = definition, pin
    elif tool.pin or tool.server.name in entry.run.listings or tool.server.retired or tool.server.is_wrapped:
        _pin_current(entry, tool, pin)
    elif entry.run.is_preview and tool.fingerprint and pin in (None, tool.fingerprint):
        tool.pin_current()


def _pin_current(entry: Entry, tool: Tool, pin: str | None) -> None:
    server, listing = tool.server, entry.run.listings.get(tool.server.name)
    if pin and tool.fingerprint and pin != tool.fingerprint:
        advice = f" If the server has changed since, run `trigate sync {server}` first." if tool.pin else ""
        entry.refuse(f"The server's definition has the digest {tool.fingerprint}, not this one.{advice}", "pin")
    elif tool.fingerprint and (tool.listed or pin):
        tool.pin_current()
    elif refused := [each for each in (listing.refused if listing else ()) if each.name == tool.name]:
        entry.refuse(f"{server} lists this tool, but {refused[0].reason}", "name")
    elif server.retired:
        entry.refuse(f"{server} is retired, so it is not contacted to pin this tool.")
    elif server.is_wrapped:
        entry.refuse(f"`trigate wrap` has reported no such tool of {server}. Start it in a client first.", "name")
    else:
        offered = server.tools.filter(listed=True).exclude(pin=PENDING).values_list("name", flat=True)
        entry.refuse(f"{server} offers no usable tool of this name.{suggestion(tool.name, offered)}", "name")
