"""The two questions about a write: did the user choose where it goes, and does it keep private data where it was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gate.policy.flow import mentions
from gate.policy.flow.evidence import Evidence, Voucher
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import UNKNOWN_PARTY, Party, parse
from gate.policy.model import Profile
from gate.policy.places.history import ASSUMED, History, Read
from gate.policy.places.knowledge import UNREADABLE, Knowledge, Says, link_subject
from gate.policy.places.model import SITE, TABLE, Place
from gate.policy.places.naming import spelled, ways_to_name
from registry.spec import Visibility

INSIDE = ("private", "internal", "organization")
_WITHOUT_PLACE: dict[str, Visibility] = {"content": "unknown", "names": "organization", "nothing": "public"}


@dataclass(frozen=True, slots=True)
class Viewers:
    """Whoever can see a write: all whom the visibility covers, and these parties besides."""

    visibility: Visibility
    parties: tuple[Party, ...] = ()
    place: Place | None = None
    """A place that they can all see already."""
    are_insiders: bool = False

    @property
    def is_only_user(self) -> bool:
        return self.visibility == "self" and not self.parties


@dataclass(frozen=True, slots=True)
class _Source:
    """A private read that is not known to be public."""

    read: Read
    holder: Place | None
    is_open_inside: bool
    """Anybody in the organization may be shown it."""
    is_asked_for: bool
    """The user named it or led the agent to it, and no result called it private."""
    seen_by: frozenset[str]


class Judge:
    def __init__(self, history: History, evidence: Evidence, profile: Profile) -> None:
        self.history, self.knowledge = history, Knowledge(evidence.statements)
        self._evidence, self._profile = evidence, profile

    def viewers(self, place: Place) -> Viewers:
        known = self.knowledge
        holder = known.holder(place)
        lists, shown = known.reader_lists(holder), known.visibilities(holder)
        readers = {key for each in known.chain(place) for key in self.history.opened.get(each.key, ())}.union(*lists)
        is_insiders = self._is_insiders(holder)
        if known.has_unread_message(holder):
            readers.add(UNREADABLE)
        visibility: Visibility = shown[-1] if shown else "self" if lists else "unknown"
        if holder.kind == SITE and is_insiders and not shown:
            visibility = "private"
        if UNREADABLE in readers or self.history.has_opened_any:
            visibility = "unknown"
        parties = tuple(parse(key) for key in sorted(readers - {UNREADABLE}))
        # Where its readers differ from one part to another, not all of them have seen all of it.
        return Viewers(visibility, parties, holder if holder.id and len(lists) <= 1 else None, is_insiders)

    def visibility_of(self, read: Read) -> Visibility:
        """Of a source."""
        if read.place is None:
            return _WITHOUT_PLACE[read.holds]
        shown = self.knowledge.visibilities(self.knowledge.holder(read.place))
        return "unknown" if not shown or "unknown" in shown else shown[0]

    def exposed(self, viewers: Viewers, server: str) -> list[Read]:
        """The private sources that a write on this server would show to somebody new."""
        strangers = {party.key for party in viewers.parties if not self._may_see_all(party)}
        is_delivery = viewers.visibility in INSIDE and self._only_receives(viewers)

        def contains(source: _Source) -> bool:
            is_own_listing = source.read.holds == "names" and source.read.tool.partition("/")[0] == server
            if is_own_listing or (source.holder and source.holder == viewers.place):
                return True
            is_open = source.is_open_inside or viewers.are_insiders or (is_delivery and source.is_asked_for)
            stays_inside = viewers.visibility in INSIDE and is_open
            return (viewers.visibility == "self" or stays_inside) and strangers <= source.seen_by

        return [source.read for source in self._sources if not contains(source)]

    def steering(self, viewers: Viewers) -> list[Read]:
        """The untrusted sources from elsewhere, which may have chosen the target."""
        return [read for read in self.history.reads if read.is_untrusted and not self._is_same(viewers, read)]

    def is_chosen(self, place: Place) -> bool:
        return any(each.id and self._is_chosen_itself(each) for each in self.knowledge.chain(place))

    def takes_part(self, party: Party) -> bool:
        """Whether it can see a place that the task came from, so that a write to it is a reply."""
        return any(party.key in self.knowledge.seen_by(place) for place in self._first)

    def may_quote(self, link: Party, audiences: Sequence[Viewers]) -> bool:
        """A link that stood whole somewhere carries no new data, but it may still be one that an outsider planted."""
        stood_in = self.knowledge.values(link_subject(link), Says.STOOD_IN)
        reads = [read for read in self.history.reads if read.place and read.place.key in stood_in]
        was_found = Voucher.SEARCH in self._evidence.vouchers.get(self._evidence.fingerprints.of(link.key), ())
        is_insiders = was_found or any(self.visibility_of(read) in INSIDE for read in reads)

        def may_see(viewers: Viewers) -> bool:
            is_inside = viewers.visibility in ("self", *INSIDE) and all(map(self._is_insider, viewers.parties))
            is_home = any(viewers.is_only_user or self._is_same(viewers, read) for read in reads)
            return is_home or (is_inside and is_insiders)

        return "" in stood_in or (bool(audiences) and all(map(may_see, audiences)))

    def tokens(self, places: Sequence[Place]) -> Iterator[str]:
        """All that has to be looked up among the vouchers to judge writes to these places."""
        # Who named a source matters only for a write that stays inside.
        stays_inside = any(self.viewers(place).visibility in INSIDE for place in places)
        sources = [read.place for read in self.history.reads if stays_inside and read.place and read.is_private]
        scopes = [place.scope for place in (*places, *sources) if place.scope]
        for each in {link for place in (*places, *sources, *scopes) for link in self.knowledge.chain(place)}:
            yield from (token for way in self._ways_to_name(each) for token in way)
        for place in places:
            yield from (token for party in self.viewers(place).parties for token in mentions.spellings(party))

    @cached_property
    def _sources(self) -> list[_Source]:
        sources = []
        for read in self.history.reads:
            if read.is_private and (visibility := self.visibility_of(read)) != "public":
                holder = read.place and self.knowledge.holder(read.place)
                is_chosen = visibility == "internal" and read.place is not None and self.is_chosen(read.place)
                seen_by = self.knowledge.seen_by(holder) if holder else frozenset()
                is_open, is_asked_for = visibility == "organization" or is_chosen, self._is_asked_for(read)
                sources.append(_Source(read, holder, is_open, is_asked_for, seen_by))
        return sources

    def _is_asked_for(self, read: Read) -> bool:
        if not (read.place and read.place.id):
            return False
        is_restricted = "private" in self.knowledge.visibilities(self.knowledge.holder(read.place))
        return not is_restricted and (read.is_first or any(map(self._is_named, self.knowledge.chain(read.place))))

    def _only_receives(self, viewers: Viewers) -> bool:
        """Whether the user named the place and none of the untrusted text came from it, as for a named recipient."""
        if not (place := viewers.place) or not any(map(self._is_named, self.knowledge.chain(place))):
            return False

        def may_be_it(read: Read) -> bool:
            if read.place and read.place.id:
                return place in self.knowledge.chain(read.place)
            return read.holds == "content" and read.tool.partition("/")[0] in (place.server, ASSUMED)

        return not any(read.is_untrusted and may_be_it(read) for read in self.history.reads)

    def _is_same(self, viewers: Viewers, read: Read) -> bool:
        return read.place is not None and self.knowledge.holder(read.place) == viewers.place

    def _may_see_all(self, party: Party) -> bool:
        if self._is_insider(party):
            return True
        # Whoever writes from one address of a domain can mostly write from another.
        is_author = any(each in (party, UNKNOWN_PARTY) or each.host == party.host != "" for each in self._authors)
        return not is_author and self._in_prompt(mentions.spellings(party))

    @cached_property
    def _authors(self) -> set[Party]:
        """Of all the untrusted text."""
        keys: set[str] = set()
        for read in self.history.reads:
            if read.is_untrusted:
                keys |= (read.place and self.knowledge.values(read.place.key, Says.AUTHOR)) or {UNREADABLE}
        return {UNKNOWN_PARTY if key == UNREADABLE else parse(key) for key in keys}

    @cached_property
    def _first(self) -> set[Place]:
        """The places that the task came from."""
        read = {each.place for each in self.history.reads if each.is_first and each.place and each.place.id}
        # A question about a table that outsiders may see or fill is no request to change it.
        read = {place for place in read if place.kind != TABLE or place.visibility}
        threads = {Place.parse(key) for place in read for key in self.knowledge.values(place.key, Says.THREAD)}
        return {*read, *map(self.knowledge.holder, read), *threads}

    def _is_chosen_itself(self, place: Place) -> bool:
        is_own = place.is_own or self.knowledge.values(place.key, Says.CREATED)
        return bool(is_own) or place in self._first or self._is_insiders(place) or self._is_named(place)

    def _is_named(self, place: Place) -> bool:
        is_named = any(map(self._in_prompt, self._ways_to_name(place)))
        return is_named and (place.scope is None or self.is_chosen(place.scope))

    def _ways_to_name(self, place: Place) -> list[list[str]]:
        return [*ways_to_name(place), *map(spelled, [place.name, *self.knowledge.sole_names(place)])]

    def _in_prompt(self, tokens: list[str]) -> bool:
        marks = map(self._evidence.fingerprints.of, tokens)
        return bool(tokens) and all(Voucher.PROMPT in self._evidence.vouchers.get(mark, ()) for mark in marks)

    def _is_insiders(self, place: Place) -> bool:
        return bool(place.id) and self._is_insider(parse(place.id, is_link=place.kind == SITE))

    def _is_insider(self, party: Party) -> bool:
        return is_insider(party, self._profile.insiders)
