"""The changes that people make to tools and exceptions. The admin, the policy file and the API call these."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from registry.models import FlowException, Tool, TrifectaLabel
from registry.services.changes import current_actor


def declared_definition(name: str, input_schema: dict[str, Any] | None = None, description: str = "") -> dict[str, Any]:
    """The definition of a tool that runs elsewhere, which no server lists."""
    described = {"description": description} if description else {}
    return {"name": name, **described, "inputSchema": {"type": "object"} if input_schema is None else input_schema}


@transaction.atomic
def tool_activate(*, tool: Tool) -> None:
    """The first activation pins the definition. A later one leaves the pin where it is."""
    if not tool.fingerprint:
        raise ValidationError(f"{tool} has no definition yet. Sync its server first.")
    if not tool.pin:
        tool.pin_current()
    tool.active = True
    tool.save()


@transaction.atomic
def tool_deactivate(*, tool: Tool) -> None:
    tool.active = False
    tool.save(update_fields=["active"])


@transaction.atomic
def tool_accept_definition(*, tool: Tool, fingerprint: str) -> None:
    """Moves the pin to the definition that the person saw, and to no newer one."""
    tool.refresh_from_db(from_queryset=Tool.objects.select_for_update(of=["self"], no_key=True))
    if fingerprint != tool.fingerprint:
        raise ValidationError(f"The current definition of {tool} is {tool.fingerprint}, not {fingerprint}.")
    tool.pin_current()
    tool.save()


@transaction.atomic
def tool_label(*, tool: Tool, labels: Iterable[str], source: str = TrifectaLabel.Source.PERSON) -> None:
    """Makes these the tool's only labels. One that it already has keeps its source."""
    wanted, stored = set(labels), {label.name: label for label in tool.labels.all()}
    for name in stored.keys() - wanted:
        stored[name].delete()
    person = current_actor().person
    for name in sorted(wanted - stored.keys()):
        tool.labels.create(name=name, source=source, confirmed_by_id=person.pk if person else None)
    getattr(tool, "_prefetched_objects_cache", {}).pop("labels", None)


@transaction.atomic
def exception_save(*, exception: FlowException) -> FlowException:
    """Stores an exception for its tool as the tool now is, in the name of whoever is acting."""
    exception.tool_stamp = exception.tool.stamp
    if person := current_actor().person:
        exception.author_id = person.pk
    exception.full_clean()
    exception.save()
    return exception


@transaction.atomic
def exception_revoke(*, exception: FlowException) -> None:
    exception.revoked_at = exception.revoked_at or timezone.now()
    exception.save(update_fields=["revoked_at"])
