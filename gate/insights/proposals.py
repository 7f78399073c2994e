"""Finds the narrowest exceptions and insider patterns that would have spared repeated asks. It reads no database."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache

from gate.insights.observations import Observation, Refused, Route
from gate.insights.shared_places import is_shared
from gate.policy.flow import permits
from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import HIDDEN_PREFIX, Kind, Party, parse
from gate.policy.model import Agent, Permit, Profile
from gate.policy.places.model import PARTY, TOOL, Place
from gate.policy.places.words import words_for
from gate.policy.verdict import Flow

FEWEST_ASKS = 3
FEWEST_PARTIES = 3

_party = lru_cache(maxsize=8192)(parse)
_NO_KEY = Fingerprints(b"")


@dataclass(frozen=True, slots=True)
class Proposal:
    profile_id: int
    profile: str
    saves: list[Observation]
    route: Route | None = None
    """For an exception."""
    agent_id: int | None = None
    """For an exception that one agent alone needs."""
    pattern: str = ""
    """For an insider."""
    seen: list[str] = field(default_factory=list)
    """The parties that the pattern was drawn from."""

    @property
    def key(self) -> str:
        """Names exactly what would be applied."""
        return hashlib.sha256(ascii((self.profile_id, self.agent_id, self.route, self.pattern)).encode()).hexdigest()[
            :32
        ]

    @property
    def place(self) -> str:
        """In words, for an exception that is bound to one."""
        return self._worded(self.route.place) if self.route and self.route.place else ""

    @property
    def sources(self) -> list[str]:
        return [self._worded(key) for key in self.route.sources or ()] if self.route else []

    def _worded(self, key: str) -> str:
        """An id such as a channel's says little, so it goes by the name that the latest ask gave it."""
        return next((each.names[key] for each in self.saves if key in each.names), words_for(key))

    @property
    def approved(self) -> int:
        return sum(bool(each.approval) for each in self.saves)

    @property
    def monitored(self) -> int:
        return len(self.saves) - self.approved

    @property
    def conversations(self) -> int:
        return len({each.conversation_id for each in self.saves})


Ask = tuple[Observation, Route]


def still_asked(observation: Observation, agent: Agent, now: datetime) -> list[Route]:
    """Its flows, less what today's insiders and exceptions already let pass."""
    left, in_force = [], [each for each in agent.exceptions if not (each.expires and each.expires <= now)]
    for route in observation.routes:
        if route.place:
            left += [] if _place_passes(route, agent.profile, in_force) else [route]
            continue
        standing = [each for each in in_force if each.tool == route.tool]
        parties = tuple(text for text in route.parties if not _passes(text, route, agent.profile, standing))
        if parties or not route.parties:
            left.append(route._replace(parties=parties))
    return left


def proposals_from(
    profile_id: int, profile: Profile, asks: list[Ask], refused: Refused, *, for_profile: bool
) -> list[Proposal]:
    """Without `for_profile`, only exceptions for single agents."""
    hosts = {party.host for party in refused.parties if party.kind is Kind.URL}
    asks = [ask for ask in asks if _may_learn(ask[1], refused, hosts)]
    exceptions = list(_exceptions(profile_id, profile, asks, for_profile=for_profile))
    if not for_profile or profile.flow != "provenance":
        return exceptions
    # A pattern is wider, so it has to spare asks that the exceptions would leave.
    spared = {id(each) for proposal in exceptions for each in proposal.saves}
    patterns = [
        proposal
        for proposal in _patterns(profile_id, profile, asks)
        if any(id(each) not in spared for each in proposal.saves)
        and not any(is_insider(party, [proposal.pattern]) for party in refused.parties)
    ]
    return [*exceptions, *patterns]


def _passes(text: str, route: Route, profile: Profile, standing: list[Permit]) -> bool:
    party = _party(text)
    if profile.flow == "provenance" and route.sources is None and is_insider(party, profile.insiders):
        return True
    seen, is_bound = frozenset(route.sources or ()), route.sources is not None
    flow = Flow(route.tool, route.stamp, (party,), seen, is_bound, route.by_host, _NO_KEY, frozenset(route.targets))
    flow = replace(flow, is_privileged=route.is_privileged, tool_is_privileged=route.is_privileged)
    return bool(standing and permits.covering(flow, standing))


def _place_passes(route: Route, profile: Profile, standing: list[Permit]) -> bool:
    if Place.parse(route.place).kind == PARTY and is_insider(_party(route.parties[0]), profile.insiders):
        return True
    parties, seen = tuple(map(_party, route.parties)), frozenset(route.sources or ())
    flow = Flow(route.tool, route.stamp, parties, seen, True, route.by_host, _NO_KEY, place=route.place)
    return bool(permits.covering(flow, standing))


def _may_learn(route: Route, refused: Refused, refused_hosts: set[str]) -> bool:
    """Only for a place or parties that a person can judge. Otherwise an exception would be as good as tool-wide."""
    for text in route.parties:
        party = _party(text)
        if party.kind is Kind.UNREADABLE or text.startswith(HIDDEN_PREFIX) or party in refused.parties:
            return False
        if party.kind is Kind.URL and (party.host in refused_hosts or (route.by_host and is_shared(party))):
            return False
    if route.place:
        return Place.parse(route.place).kind != TOOL and route.place.lower() not in refused.places
    return bool(route.parties)


def _exceptions(profile_id: int, profile: Profile, asks: list[Ask], *, for_profile: bool) -> Iterator[Proposal]:
    groups: dict[tuple[Route, int], list[Ask]] = defaultdict(list)
    by_end: dict[tuple[Route, str], list[Ask]] = defaultdict(list)
    for observation, route in asks:
        groups[_bound(route), 0 if for_profile else observation.agent_id].append((observation, route))
        by_end[_ends(route)[0]].append((observation, route))
    for same in groups.values():
        if len(same) >= FEWEST_ASKS:
            route, agents = same[0][1], {each.agent_id for each, _ in same}
            only = agents.pop() if len(agents) == 1 else None
            saves = [
                each
                for end in _ends(route)
                for each, own in by_end[end]
                if {*own.parties} <= {*route.parties}
                and {*(own.sources or ())} <= {*(route.sources or ())}
                and only in (None, each.agent_id)
            ]
            yield Proposal(profile_id, profile.name, sorted(saves, key=lambda each: each.at, reverse=True), route, only)


def _bound(route: Route) -> Route:
    """What an exception for it would be bound to. One for a place serves every ordinary tool of the server."""
    return route._replace(tool="", stamp="", targets=()) if route.place else route


def _ends(route: Route) -> list[tuple[Route, str]]:
    """Keys that it shares with the routes that an exception for it may also cover."""
    if route.place:
        return [(_bound(route)._replace(sources=None), "")]
    return [(route._replace(parties=()), text) for text in route.parties]


def _patterns(profile_id: int, profile: Profile, asks: list[Ask]) -> Iterator[Proposal]:
    groups: Mapping[str, list[Ask]] = defaultdict(list)
    for ask in asks:
        patterns = {_pattern(_party(text)) for text in ask[1].parties}
        # No insider lifts a write that is public or names nobody.
        if (ask[1].sources is None or ask[1].place) and len(patterns) == 1 and (pattern := patterns.pop()):
            groups[pattern].append(ask)
    for pattern, matching in groups.items():
        seen = sorted({text for _, route in matching for text in route.parties})
        if len(seen) >= FEWEST_PARTIES and len(matching) >= FEWEST_ASKS:
            narrowed = _below_host(pattern, seen)
            saves = [
                each for each, route in matching if all(is_insider(_party(text), [narrowed]) for text in route.parties)
            ]
            if len(saves) >= FEWEST_ASKS:
                yield Proposal(profile_id, profile.name, saves, pattern=narrowed, seen=seen)


def _pattern(party: Party) -> str:
    if party.kind not in (Kind.ADDRESS, Kind.URL) or is_shared(party):
        return ""
    return f"*@{party.host}" if party.kind is Kind.ADDRESS else f"https://{party.host}"


def _below_host(pattern: str, links: list[str]) -> str:
    """A host's pattern, narrowed to the folder that all of these links share."""
    if pattern.startswith("*@"):
        return pattern
    folders = (link.removeprefix(pattern).partition("?")[0].partition("#")[0].split("/")[1:] for link in links)
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1 or not names[0] or "*" in names[0]:
            break
        pattern += f"/{names[0]}"
    return pattern
