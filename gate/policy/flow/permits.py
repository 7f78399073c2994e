"""Whether people's lasting answers cover a flow, or refuse it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from gate.policy import paths
from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.extraction import member_fingerprint
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import MAX_PARTIES, UNKNOWN_PARTY, Kind, Party, hidden_party, parties_in
from gate.policy.model import Permit, Target
from gate.policy.places.model import TOOL, Place
from gate.policy.targets import PATH
from gate.policy.verdict import Flow

_LONGEST_BOUND = 4096


def covering(flow: Flow, permits: Sequence[Permit]) -> list[Permit]:
    """The permits that together allow the flow; empty if any part of it is left over."""
    if flow.place and (used_for_place := _covering_place(flow, permits)):
        return used_for_place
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


def without_allowed(flow: Flow, permits: Iterable[Permit]) -> Flow:
    """The flow with only the parties that still need an answer. One that is wholly covered stays as it is."""
    fitting = [permit for permit in permits if _fits(permit, flow)]
    left = tuple(party for party in flow.parties if not any(_names(permit, party, flow) for permit in fitting))
    return replace(flow, parties=left) if left else flow


def refusals_for(tool: str, permits: Iterable[Permit]) -> list[Permit]:
    return [permit for permit in permits if permit.refuses and permit.tool == tool and not permit.place]


def place_refusals(permits: Iterable[Permit], targets: frozenset[Target] | None) -> list[Permit]:
    """One that names targets holds for a call that has one of them, or whose own cannot be read."""
    refusals = [permit for permit in permits if permit.refuses and permit.place]
    return [
        each for each in refusals if not each.targets or targets is None or _folded(each.targets) & _folded(targets)
    ]


def refusing(flow: Flow, permits: Iterable[Permit]) -> Permit | None:
    """The first refusal that names any one of the flow's parties or targets."""
    return next((permit for permit in _refusals_met(flow, permits) if _refuses(permit, flow)), None)


def may_hide_refused(flow: Flow, permits: Iterable[Permit]) -> bool:
    """Whether a refusal names targets, and this flow's targets cannot all be read."""
    return flow.targets is None and any(each.targets and not each.parties for each in _refusals_met(flow, permits))


def possibly_refused(parties: Iterable[Party], flow: Flow, permits: Iterable[Permit]) -> list[Party]:
    """The parties that cannot be compared with those whom a refusal names."""
    if not any(permit.parties for permit in _refusals_met(flow, permits)):
        return []
    return [party for party in parties if party.kind is Kind.UNREADABLE or paths.climbs(party.key)]


def can_refuse(flow: Flow) -> bool:
    """Whether a lasting refusal could say what it is about."""
    if flow.place:
        return is_told(flow.place) and (not flow.is_chosen or all(map(is_told, flow.seen)))
    if flow.parties:
        return all(party != UNKNOWN_PARTY and len(party.text) <= _LONGEST_BOUND for party in flow.parties)
    return _can_keep(flow.targets)


def can_allow(flow: Flow) -> bool:
    """Whether a lasting allow could name all that it covers. A privileged call must name a recipient or a target."""
    if flow.place:
        has_targets = Place.parse(flow.place).kind != TOOL or _can_keep(flow.targets)
        return not flow.is_privileged and has_targets and all(map(is_told, [flow.place, *flow.seen]))
    names_something = flow.is_named or bool(flow.targets)
    return can_refuse(flow) and _can_keep(flow.targets) and (names_something or not flow.is_privileged)


def binding(flow: Flow) -> dict[str, Any]:
    """What a lasting answer would be bound to, as it is stored."""
    stored = {
        "tool": flow.tool,
        "stamp": flow.stamp,
        "parties": list(dict.fromkeys(_bound_text(party, flow.by_host) for party in flow.parties)),
        "by_host": flow.by_host,
        "sources": sorted(flow.seen) if flow.bound_to_sources else None,
        "targets": by_kind(flow.targets or ()) if _can_keep(flow.targets) else None,
        "privileged": flow.is_privileged,
    }
    if not flow.place:
        return stored
    # The targets bind only a write that names no place.
    targets = stored["targets"] if Place.parse(flow.place).kind == TOOL else None
    placed = {"place": flow.place, "chosen": flow.is_chosen, "names": dict(flow.names)}
    return stored | placed | {"parties": [], "by_host": False, "targets": targets}


def by_kind(targets: Iterable[Target]) -> dict[str, list[str]]:
    stored: dict[str, list[str]] = {}
    for kind, name in sorted(targets):
        stored.setdefault(kind, []).append(name)
    return stored


def from_kinds(stored: Mapping[str, Iterable[str]] | None) -> frozenset[Target] | None:
    return None if stored is None else frozenset((kind, name) for kind, names in stored.items() for name in names)


def _covering_place(flow: Flow, permits: Sequence[Permit]) -> list[Permit]:
    """Answers about one place add up, and together they must name every source."""
    fitting = [permit for permit in permits if _fits_place(permit, flow)]
    used = [next((each for each in fitting if source in (each.sources or ())), None) for source in sorted(flow.seen)]
    return [] if None in used else list(dict.fromkeys(filter(None, used))) or fitting[:1]


def _fits_place(permit: Permit, flow: Flow) -> bool:
    is_same_tool = permit.tool == flow.tool
    if permit.refuses or permit.place != flow.place or permit.tool.partition("/")[0] != flow.tool.partition("/")[0]:
        return False
    if (is_same_tool and permit.stamp != flow.stamp) or (
        flow.is_privileged and not (is_same_tool and permit.privileged)
    ):
        return False
    return permit.targets is None or _holds_targets(permit.targets, flow.targets)


def is_told(key: str) -> bool:
    """False for a place that cannot be told. A tool's name, as a source, has no colon."""
    return ":" not in key or bool(Place.parse(key).id)


def _can_keep(targets: frozenset[Target] | None) -> bool:
    if targets is None or len(targets) > MAX_PARTIES:
        return False
    return all(len(name) <= _LONGEST_BOUND for _, name in targets)


def _bound_text(party: Party, by_host: bool) -> str:
    if party.kind is Kind.URL:
        return f"https://{party.host if by_host else party.key}"
    return party.key


def _fits(permit: Permit, flow: Flow) -> bool:
    if permit.refuses or permit.place or (permit.tool, permit.stamp) != (flow.tool, flow.stamp):
        return False
    if flow.is_privileged and not (flow.tool_is_privileged if permit.privileged is None else permit.privileged):
        return False
    if permit.targets is not None and not _holds_targets(permit.targets, flow.targets):
        return False
    if permit.sources is not None:
        # A flow with a place lists only the sources in question, and this permit is bound to all that was seen.
        return not flow.place and flow.seen <= permit.sources
    return permit.any_sources or not flow.bound_to_sources


def _holds_targets(allowed: frozenset[Target], touched: frozenset[Target] | None) -> bool:
    # A call that leaves a kind of target out lets the server choose one, and that was not allowed.
    return touched is not None and touched <= allowed and dict(touched).keys() == dict(allowed).keys()


def _refusals_met(flow: Flow, permits: Iterable[Permit]) -> list[Permit]:
    return [permit for permit in refusals_for(flow.tool, permits) if flow.seen >= (permit.sources or frozenset())]


def _refuses(permit: Permit, flow: Flow) -> bool:
    if permit.parties:
        patterns = _patterns(permit.parties, flow.by_host)
        return any(_names(permit, party, flow) or is_insider(party, patterns) for party in flow.parties)
    if permit.targets:
        return not _folded(permit.targets).isdisjoint(_folded(flow.targets or frozenset()))
    return flow.bound_to_sources


def _folded(targets: frozenset[Target]) -> set[Target]:
    """Folds upper and lower case together, since many file systems and services ignore the difference."""
    return {(kind, (paths.normalize(name) if kind == PATH else name).lower()) for kind, name in targets}


def _patterns(texts: tuple[str, ...], by_host: bool) -> list[str]:
    """For a tool that fetches, a host may be typed without its scheme."""
    return [*texts, *(f"https://{text}" for text in texts if by_host and "://" not in text)]


def _names(permit: Permit, party: Party, flow: Flow) -> bool:
    if party.kind is Kind.HIDDEN and party in _hidden(permit.parties, flow.fingerprints):
        return True
    return party != UNKNOWN_PARTY and _bound_text(party, flow.by_host) in _named(permit.parties, flow.by_host)


@lru_cache(maxsize=1024)
def _hidden(texts: tuple[str, ...], fingerprints: Fingerprints) -> frozenset[Party]:
    return frozenset(hidden_party(member_fingerprint(party, fingerprints)) for party in parties_in(texts))


@lru_cache(maxsize=4096)
def _named(texts: tuple[str, ...], by_host: bool) -> frozenset[str]:
    # The parties may be as an answer stored them, or as an administrator typed them.
    return frozenset([*texts, *(_bound_text(party, by_host) for party in parties_in(texts, are_links=by_host))])
