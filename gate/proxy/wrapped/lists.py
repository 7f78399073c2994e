"""Compares a wrapped copy's lists with the pins. An answer tells only of what the agent sent, or is granted."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from gate import sql
from gate.policy.admission import grants_for, least_level
from gate.proxy.rpc import Json
from gate.services.callers import Caller
from gate.services.rates import rate_charge, rate_check
from gate.services.unregistered import review_url, wrapped_seen
from registry import resources
from registry.mcp.discovery.wrapped import screened
from registry.models import Tool
from registry.models.tools import fingerprint_of


@dataclass(frozen=True, slots=True)
class Standing:
    offered: int
    revision: str
    note: str


@dataclass(frozen=True, slots=True)
class Comparison:
    offered: list[Json]
    fingerprints: dict[str, str]
    notes: list[str]
    revision: str


def standing_of(caller: Caller, server: str) -> Standing:
    usable = _usable(caller, server)
    note = (
        f"Trigate offers nothing of the server {server} until a person has reviewed and granted it. If the user wants "
        f"it, give them this link: {review_url(server)}"
    )
    return Standing(len(usable), _revision(usable), "" if usable else note)


def list_compare(caller: Caller, server: str, kind: str, entries: list[Any]) -> Comparison:
    rate_check(caller, timezone.now())
    with sql.writing():
        rate_charge(caller, timezone.now())
    definitions, refused = screened(kind, entries)
    wrapped_seen(caller=caller, server=server, definitions=definitions)
    fingerprints = {name: fingerprint_of(definition) for name, definition in definitions.items()}
    usable = _usable(caller, server)
    same = [usable[name] for name in fingerprints if name in usable and is_as_pinned(usable[name], fingerprints)]
    notes = [f"Refused {refusal}" for refusal in refused]
    if withheld := len(fingerprints) - len(same):
        notes.append(
            f"Not offered: {withheld} of {len(fingerprints)} {kind}s of {server}. They are new, changed or not "
            f"granted. See {review_url(server)}"
        )
    offered = [row.pinned_definition if kind == resources.TOOL else row.pinned_definition[kind] for row in same]
    return Comparison(offered, fingerprints, notes, _revision(usable))


def is_as_pinned(row: Tool, fingerprints: dict[str, str]) -> bool:
    """A declared tool has no listed definition to compare with. The model is shown the one that a person wrote."""
    if row.server.is_declared:
        return row.name in fingerprints and row.kind == resources.TOOL
    return fingerprints.get(row.name) == row.pin


def _usable(caller: Caller, server: str) -> dict[str, Tool]:
    """The server's rows that this agent could call."""
    rows, now = Tool.objects.filter(server__name=server, active=True), timezone.now()
    callable_names = {
        tool.name
        for tool in caller.policy.load_tools(rows)
        if not tool.has_changed
        and any(grant.level >= least_level(tool) for grant in grants_for(caller.agent.profile, tool, now))
    }
    return {row.name: row for row in rows.select_related("server") if row.full_name in callable_names}


def _revision(usable: dict[str, Tool]) -> str:
    return fingerprint_of({name: row.pin for name, row in usable.items()})
