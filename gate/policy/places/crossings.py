"""Finds where a write with places goes, and which of those ends need a person's answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gate.policy.flow.audience import Audience, unvouched
from gate.policy.flow.evidence import Evidence
from gate.policy.flow.parties import Kind, Party, parse
from gate.policy.model import FETCHES, PRIVILEGED, Reach
from gate.policy.places.calls import site
from gate.policy.places.history import History, Read
from gate.policy.places.judge import Judge, Viewers
from gate.policy.places.knowledge import Says
from gate.policy.places.model import PARTY, SITE, TOOL, Place
from gate.policy.steps import Step
from registry.spec import Visibility

MAX_CROSSINGS = 20
_BY_REACH: dict[Reach, Visibility] = {Reach.SELF: "self", Reach.ORGANIZATION: "internal"}


@dataclass(frozen=True, slots=True)
class End:
    """One place or recipient that a write reaches."""

    place: Place
    parties: tuple[Party, ...] = ()
    """The destinations that stand for it."""


@dataclass(frozen=True, slots=True)
class Crossing:
    """A write to one end that is not chosen, not contained, or privileged."""

    end: End
    viewers: Viewers
    is_chosen: bool
    exposed: list[Read]
    steering: list[Read]
    """If it is not chosen, the untrusted sources that may have chosen it."""


def ends_of(step: Step, history: History, audience: Audience | None = None) -> list[End]:
    """With the audience, also the parties of the records that it edits."""
    server, fetches = step.tool.server, FETCHES in step.labels
    written = [history.located(place) for place in (step.places and step.places.writes) or ()]
    ends: dict[Place, list[Party]] = {place: [] for place in written if not (fetches and place.kind == SITE)}
    by_id = {parse(place.id): place for place in ends if place.id}
    for party in (*step.destinations, *(audience.records if audience else ())):
        if fetches and party.kind is Kind.URL:
            place = site(server, party.text)
        else:
            place = by_id.get(party) or Place(server, PARTY, "" if party.kind is Kind.UNREADABLE else party.key)
        ends.setdefault(place, []).append(party)
    unaddressed = Place(server, TOOL, step.tool.name.partition("/")[2], _BY_REACH.get(step.reach))
    return [End(place, tuple(parties)) for place, parties in ends.items()] or [End(unaddressed)]


def crossings_of(step: Step, audience: Audience, judge: Judge, evidence: Evidence) -> Iterator[Crossing]:
    doubted, server = set(unvouched(step, audience, evidence)), step.tool.server
    is_request = FETCHES in step.labels and PRIVILEGED not in step.labels
    if is_request and not judge.exposed(Viewers("public"), ""):
        return
    found = 0
    for end in ends_of(step, judge.history, audience):
        is_vouched = bool(end.parties) and doubted.isdisjoint(end.parties)
        # An address that was vouched for whole has no room for data.
        if is_request and is_vouched:
            continue
        viewers = viewers_of(end, step, judge)
        if end.place.kind == PARTY:
            is_chosen = is_vouched or all(map(judge.takes_part, end.parties))
        else:
            is_chosen = step.reach in _BY_REACH if end.place.kind == TOOL else judge.is_chosen(end.place)
        # A server's listings are at home in its own places, and a site is not one of those.
        exposed = judge.exposed(viewers, "" if end.place.kind == SITE else server)
        if exposed or not is_chosen or PRIVILEGED in step.labels:
            if (found := found + 1) > MAX_CROSSINGS:
                # Nobody can weigh so many, so the rest are one end that no lasting answer covers.
                yield Crossing(End(Place(server, end.place.kind, "")), Viewers("unknown"), False, [], [])
                return
            steering = [] if is_chosen else judge.steering(viewers)
            yield Crossing(end, viewers, is_chosen, exposed, steering)


def doubted_links(step: Step, audience: Audience, judge: Judge, evidence: Evidence) -> list[Party]:
    if FETCHES in step.labels and PRIVILEGED not in step.labels and not judge.exposed(Viewers("public"), ""):
        return []
    links = set(step.links).difference(step.destinations)
    doubted = [party for party in unvouched(step, audience, evidence) if party in links]
    audiences = [viewers_of(end, step, judge) for end in ends_of(step, judge.history, audience)] if doubted else []
    return [link for link in doubted if not judge.may_quote(link, audiences)]


def viewers_of(end: End, step: Step, judge: Judge) -> Viewers:
    if step.reach is Reach.PUBLIC:
        return Viewers("public")
    if end.place.kind == PARTY:
        return Viewers("self", end.parties)
    viewers = judge.viewers(end.place)
    # What a tool writes somewhere unnamed need not be what it reads.
    return replace(viewers, place=None) if end.place.kind == TOOL else viewers


def answered_place(place: Place, judge: Judge) -> Place:
    """What an answer about it is bound to. A page that the conversation creates counts as the one that holds it."""
    known = judge.knowledge
    lasting = [each for each in known.chain(place) if not known.values(each.key, Says.CREATED)]
    return known.holder(lasting[0] if lasting else place)


def source_key(read: Read, judge: Judge) -> str:
    return judge.knowledge.holder(read.place).key if read.place else read.tool
