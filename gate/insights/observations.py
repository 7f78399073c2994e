"""What people allowed, what monitor mode recorded, and what people refused."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from gate import access
from gate.insights.window import recent
from gate.models import Approval
from gate.policy.flow.parties import Kind, Party, parse
from gate.policy.flow.permits import from_kinds, is_told
from gate.policy.model import Target
from gate.policy.places.model import PARTY, SITE, Place
from registry.models import FlowException

MAX_READ = 2000


class Route(NamedTuple):
    """A flow, as an exception would be bound to it."""

    tool: str
    stamp: str
    parties: tuple[str, ...]
    by_host: bool
    sources: tuple[str, ...] | None
    targets: tuple[Target, ...] = ()
    is_privileged: bool = False
    place: str = ""
    """Then the sources are places too, and `parties` holds the recipient or the host that the place stands for."""


class Refused(NamedTuple):
    parties: set[Party]
    places: set[str]
    """In lower case, as refusals are compared."""


@dataclass(frozen=True, slots=True)
class Observation:
    """One ask that a person allowed, or one that monitor mode spared them."""

    agent_id: int
    conversation_id: int
    at: datetime
    routes: tuple[Route, ...]
    approval: str = ""
    decision: int = 0
    names: Mapping[str, str] = field(default_factory=dict)
    """Its places, as the ask worded them."""


def observations_for(user: User) -> list[Observation]:
    """Newest first. A destructive call has no flows, so it is never among them."""
    allowed = access.approvals_viewable(user).filter(answer__in=("once", "conversation", "always"), destructive=None)
    allowed = allowed.filter(revoked_by=None)
    held = allowed.order_by("-created_at").values_list("pk", "agent", "conversation", "created_at", "flows")
    found = [
        Observation(agent, conversation, at, _routes(flows), approval=str(pk), names=_names(flows))
        for pk, agent, conversation, at, flows in held[:MAX_READ]
        if flows and all(_can_last(flow) for flow in flows)
    ]
    monitored = recent(access.decisions_viewable(user)).filter(outcome="allow", basis__contains='"flows":[')
    # Identical calls would have shared one approval.
    calls = {
        (conversation, digest): Observation(
            agent, conversation, at, _routes(basis["flows"]), decision=sequence, names=_names(basis["flows"])
        )
        for sequence, agent, conversation, digest, at, basis in monitored.values_list(
            "sequence", "agent", "conversation", "digest", "at", "basis"
        )[:MAX_READ]
    }
    return sorted([*found, *calls.values()], key=lambda each: each.at, reverse=True)


def refusals_in(profiles: Collection[int]) -> dict[int, Refused]:
    """By profile, all that anybody ever denied, refused for good or revoked an exception for, with any tool."""
    denied = Approval.objects.filter(state=Approval.State.DENIED, revoked_at=None, agent__profile__in=profiles)
    ends = [
        (profile, flow["parties"], flow.get("place", ""))
        for profile, flows in denied.values_list("agent__profile", "flows").distinct()
        for flow in flows
    ]
    refused = FlowException.objects.filter(effect="refuse", revoked_at=None)
    revoked = FlowException.objects.filter(effect="allow", revoked_at__isnull=False)
    rows = (refused | revoked).order_by().values_list("profile", "agent__profile", "parties", "place")
    ends += [(own or agents, parties, place) for own, agents, parties, place in rows]
    found = {profile: Refused(set(), set()) for profile in profiles}
    for profile, parties, place in ends:
        if profile in found:
            found[profile].parties.update(*map(_readings, [*parties, *_parties_at(place)]))
            found[profile].places.update([place.lower()] if place else [])
    return found


def _parties_at(key: str) -> tuple[str, ...]:
    place = Place.parse(key)
    return {PARTY: (place.id,), SITE: (f"https://{place.id}",)}.get(place.kind, ())


def _readings(text: str) -> Iterator[Party]:
    """An administrator may have typed a host without its scheme."""
    yield (party := parse(text))
    if party.kind is Kind.NAME and "." in text:
        yield parse(text, is_link=True)


def _can_last(flow: dict[str, Any]) -> bool:
    """A privileged call that reaches no recipient has to name a target, and no target may be unreadable."""
    if flow.get("place"):
        return not flow["privileged"] and all(map(is_told, [flow["place"], *flow["sources"]]))
    targets = flow.get("targets", {})
    return targets is not None and bool(targets or flow["sources"] is None or not flow.get("privileged"))


def _names(flows: list[dict[str, Any]]) -> dict[str, str]:
    return {key: name for flow in flows for key, name in flow.get("names", {}).items()}


def _routes(flows: list[dict[str, Any]]) -> tuple[Route, ...]:
    return tuple(
        Route(
            flow["tool"],
            flow["stamp"],
            tuple(sorted(flow["parties"])) or _parties_at(flow.get("place", "")),
            flow.get("by_host", False) or Place.parse(flow.get("place", "")).kind == SITE,
            None if flow["sources"] is None else tuple(flow["sources"]),
            tuple(sorted(from_kinds(flow.get("targets")) or ())),
            flow.get("privileged", False),
            flow.get("place", ""),
        )
        for flow in flows
    )
