"""Whether people's lasting answers cover a flow, or refuse it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from gate.policy.fingerprints import Fingerprints
from gate.policy.model import Permit
from gate.policy.parties import UNKNOWN_PARTY, Kind, Party, hidden_party, parties_in
from gate.policy.reduction import member_fingerprint
from gate.policy.verdict import Flow

_LONGEST_BOUND = 4096


def covering(flow: Flow, permits: Iterable[Permit]) -> list[Permit]:
    """The permits that together allow the flow; empty if any part of it is left over."""
    fitting = [permit for permit in permits if _fits(permit, flow)]
    if not flow.parties:
        return [permit for permit in fitting if not permit.parties][:1]
    used: dict[Permit, None] = {}
    for party in flow.parties:
        permit = next((permit for permit in fitting if _names(permit, party, flow)), None)
        if permit is None:
            return []
        used[permit] = None
    return list(used)


def refusing(flow: Flow, parties: Sequence[Party], permits: Iterable[Permit]) -> Permit | None:
    """A refusal holds for any one of its parties, and for its sources with more beside them."""
    for permit in permits:
        if permit.refuses and permit.tool == flow.tool and flow.seen >= (permit.sources or frozenset()):
            named = any(_names(permit, party, flow) for party in parties)
            if named or (not permit.parties and flow.bound_to_sources):
                return permit
    return None


def can_bind(flow: Flow) -> bool:
    """Whether a lasting answer could say whom it is about."""
    return all(party != UNKNOWN_PARTY and len(party.text) <= _LONGEST_BOUND for party in flow.parties)


def bound_parties(flow: Flow) -> list[str]:
    """The texts that a lasting answer keeps."""
    return list(dict.fromkeys(_bound_text(party, flow.by_host) for party in flow.parties))


def binding(flow: Flow) -> dict[str, Any]:
    """What a lasting answer would be bound to, as it is stored."""
    return {
        "tool": flow.tool,
        "stamp": flow.stamp,
        "parties": bound_parties(flow),
        "by_host": flow.by_host,
        "sources": sorted(flow.seen) if flow.bound_to_sources else None,
    }


def _bound_text(party: Party, by_host: bool) -> str:
    if party.kind is Kind.URL:
        return f"https://{party.host if by_host else party.key}"
    return party.key


def _fits(permit: Permit, flow: Flow) -> bool:
    if permit.refuses or (permit.tool, permit.stamp) != (flow.tool, flow.stamp):
        return False
    if permit.sources is not None:
        return flow.seen <= permit.sources
    return permit.any_sources or not flow.bound_to_sources


def _names(permit: Permit, party: Party, flow: Flow) -> bool:
    if party.kind is Kind.HIDDEN and party in _hidden(permit.parties, flow.fingerprints):
        return True
    return party != UNKNOWN_PARTY and _bound_text(party, flow.by_host) in _named(permit.parties, flow.by_host)


@lru_cache(maxsize=1024)
def _hidden(texts: tuple[str, ...], fingerprints: Fingerprints) -> frozenset[Party]:
    return frozenset(hidden_party(member_fingerprint(party, fingerprints)) for party in parties_in(texts))


@lru_cache(maxsize=4096)
def _named(texts: tuple[str, ...], by_host: bool) -> frozenset[str]:
    # As stored by an answer, or as an administrator typed them.
    return frozenset([*texts, *(_bound_text(party, by_host) for party in parties_in(texts, are_links=by_host))])
