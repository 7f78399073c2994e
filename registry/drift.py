"""Tools that changed, appeared or went after their server was reviewed. This tells people, once."""

import difflib
import json
from collections.abc import Collection
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q
from django.dispatch import Signal
from django.utils import timezone

from registry.models import Server, ServerStatus, Tool
from registry.models.tools import fingerprint_of
from registry.spec.json_schema import in_order

# Sent once for each new definition or dropped tool, after it is committed, with `server` and those `tools`.
tools_drifted = Signal()
# What `Tool.announced` holds, in place of a fingerprint, from when a tool is dropped until a curator dismisses that.
_DROPPED = "dropped"


def unordered_fingerprint(definition: dict[str, Any]) -> str:
    """The same for definitions that differ only in the order of a `required` or an `enum`."""
    return fingerprint_of(in_order(definition))


def definition_as_known(tool: Tool, listed: dict[str, Any]) -> dict[str, Any]:
    """A reordered `required` or `enum` is no change, so the definition keeps the order in which it was stored."""
    if not tool.fingerprint or (fingerprint_of(listed) == tool.fingerprint and not tool.has_changed):
        return listed
    wanted = unordered_fingerprint(listed)
    return next(
        (each for each in (tool.pinned_definition, tool.definition) if unordered_fingerprint(each) == wanted), listed
    )


def awaits_review() -> Q:
    """The tools whose current definition nobody has accepted or rejected. A retired server's wait for nobody."""
    return (
        Q(listed=True, server__retired=False)
        & ~Q(fingerprint="")
        & ~Q(pin=F("fingerprint"))
        & ~Q(rejected=F("fingerprint"))
    )


def was_dropped() -> Q:
    """The active tools that their server has stopped listing, until a curator dismisses the news."""
    return Q(listed=False, active=True, announced=_DROPPED, server__retired=False)


def has_drifted() -> Q:
    return (awaits_review() & Q(announced=F("fingerprint"))) | was_dropped()


def drift_announce(*, server: Server, names: Collection[str], dropped: Collection[str] = ()) -> None:
    """Call it with the server locked. Before any of its tools is pinned, there is nothing to drift from."""
    if not (names or dropped) or not server.tools.exclude(pin="").exists():
        return
    untold = server.tools.filter(awaits_review(), name__in=names).exclude(announced=F("fingerprint"))
    missed = server.tools.filter(active=True, name__in=dropped)
    if ids := list((untold | missed).values_list("pk", flat=True)):
        # Not policy, so it is not recorded as a change.
        untold.update(announced=F("fingerprint"))
        missed.update(announced=_DROPPED)
        ServerStatus.objects.filter(server_id=server.pk).update(drifted_at=timezone.now())
        transaction.on_commit(partial(_send, server, ids))


def dropped_dismiss(*, server: Server, names: Collection[str]) -> None:
    """The tools keep their pins and settings, and work again if they return."""
    server.tools.filter(was_dropped(), name__in=names).update(announced="")


def _send(server: Server, ids: list[int]) -> None:
    # The transaction that found them may have pinned them too, as `apply` does.
    if tools := list(server.tools.filter(has_drifted(), pk__in=ids)):
        tools_drifted.send_robust(Server, server=server, tools=tools)


@transaction.atomic
def tool_reject_definition(*, tool: Tool, fingerprint: str) -> None:
    """The tool stays held, and is not brought up again until the server changes it once more."""
    tool.refresh_from_db(from_queryset=Tool.objects.select_for_update(of=["self"], no_key=True))
    if fingerprint != tool.fingerprint:
        raise ValidationError(f"The current definition of {tool} is {tool.fingerprint}, not {fingerprint}.")
    if tool.pin == fingerprint:
        raise ValidationError(f"This definition of {tool} has been accepted. Deactivate the tool instead.")
    tool.rejected = fingerprint
    tool.save(update_fields=["rejected"])


def is_rejected(tool: Tool) -> bool:
    return tool.rejected == tool.fingerprint != tool.pin


def difference(tool: Tool) -> list[str]:
    """From the pinned definition to the current one, as the lines of a unified diff."""
    before, after = (
        json.dumps(each, indent=2, sort_keys=True, ensure_ascii=False).split("\n")
        for each in (tool.pinned_definition, tool.definition)
    )
    return list(difflib.unified_diff(before, after, lineterm=""))[2:]
