"""Reads what a result says about places, from the fields that a tool's `shows` names and from nowhere else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from gate.policy.arguments import texts_in
from gate.policy.conditions import Match, matches
from gate.policy.flow import mentions
from gate.policy.flow.extraction import MAX_MEMBERS, MAX_RECORDS, Result, items_at, text_blocks, texts_of
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import Kind, links_in, parse, parties_in
from gate.policy.model import Arguments, Profile, Tool
from gate.policy.places.calls import compiled, encodable, first_group, place_of
from gate.policy.places.history import Move
from gate.policy.places.knowledge import UNREADABLE, Says, Statement, link_subject, name_subject
from gate.policy.places.model import MAX_PLACES, THREAD, Place, StepPlaces
from gate.policy.targets import expanded
from registry.spec import PlaceReader

MAX_LINKS = 500
_LONGEST_NAME = 200


@dataclass(slots=True)
class Shown:
    statements: dict[str, set[Statement]] = field(default_factory=lambda: defaultdict(set))
    """By subject."""
    read: list[Place] | None = field(default_factory=list)
    """None if the result does not tell them all."""
    is_one_place: bool = True
    """All that it read is one place or one thread."""
    current: dict[str, Move] = field(default_factory=dict)
    """By kind. A kind that is missing has stayed where it was."""
    has_more: bool = False
    """It was cut off at a limit."""


def shown_by(
    tool: Tool, arguments: Arguments, places: StepPlaces, result: Result, profile: Profile, *, may_quote: bool
) -> Shown:
    """`places` are those of the call. Without `may_quote`, the links in its text are not kept."""
    shown, settings = Shown(), tool.settings.places
    if result.get("isError"):
        return Shown(read=None, current=dict.fromkeys(places.moves, Move("")))
    for place in places.writes or ():
        if place.is_own:
            shown.statements[place.key].add((Says.CREATED, ""))
    for reader in settings.shows if settings else ():
        if (match := matches(reader.when, tool, arguments)) is not Match.NO:
            items = _items(reader, result) if match is Match.YES else None
            shown.has_more |= len(items or ()) > MAX_RECORDS
            _take(shown, reader, items, tool, arguments, profile)
    if settings and settings.quotable_links and may_quote and len(places.reads) == 1:
        for link in _unechoed_links(result, arguments):
            shown.statements[link].add((Says.STOOD_IN, places.reads[0].key))
    return shown


def _take(
    shown: Shown, reader: PlaceReader, items: list[Any] | None, tool: Tool, arguments: Arguments, profile: Profile
) -> None:
    shape = Tool(tool.name, schema={"properties": {"arguments": tool.schema}})
    found = [_Item(reader, shape, {**each, "arguments": arguments}) for each in (items or ())[:MAX_RECORDS]]
    for item in found:
        for subject, statement in item.statements(profile) if item.place.id else ():
            shown.statements[subject].add(statement)
    places = list(dict.fromkeys(item.place for item in found))
    if reader.role in ("current", "stays") and (places or items is None):
        id = places[0].id if len(places) == 1 else ""
        shown.current[reader.kind] = Move(id, is_sure=reader.role == "current")
    elif reader.role == "read" and shown.read is not None:
        is_whole = items is not None and len(places) <= MAX_PLACES and all(place.id for place in places)
        shown.read = shown.read + places if is_whole and (items or reader.count or not reader.pattern) else None
        threads = {item.first(reader.thread) or item.place.id for item in found}
        shown.is_one_place &= len(threads) <= 1 and len(shown.read or ()) == len(places)


class _Item:
    def __init__(self, reader: PlaceReader, shape: Tool, fields: Mapping[str, Any]) -> None:
        self._reader, self._shape, self._fields = reader, shape, fields
        ids = set(self._texts([reader.id]))
        self.place = place_of(shape.server, reader, ids.pop() if len(ids) == 1 else "")

    def first(self, templates: Sequence[str]) -> str:
        """A title may come in several pieces."""
        return next(filter(None, ("".join(self._texts([template])) for template in templates)), "")

    def statements(self, profile: Profile) -> Iterator[tuple[str, Statement]]:
        reader, place, key = self._reader, self.place, self.place.key
        if reader.role == "created":
            yield key, (Says.CREATED, "")
        if (name := self.first(reader.name)) and len(name) <= _LONGEST_NAME:
            yield key, (Says.NAME, name)
            yield name_subject(place, name), (Says.NAMES, key)
        if parent := self.first(reader.within):
            yield key, (Says.WITHIN, place_of(place.server, reader, parent).key)
        if id := self.first(reader.thread):
            thread = place_of(place.server, reader.model_copy(update={"kind": THREAD, "extract": ""}), id).key
            yield from ((key, (Says.THREAD, thread)), (thread, (Says.MESSAGE, key)))
        yield from ((key, (Says.VISIBILITY, each)) for each in self._visibilities(profile))
        if readers := self._parties(reader.readers):
            yield key, (Says.READERS, "\n".join(readers))
        yield from ((key, (Says.AUTHOR, author)) for author in self._parties(reader.authors))
        links = (link for text in self._texts(reader.links) for link in links_in(text) if link.kind is Kind.URL)
        yield from ((link_subject(link), (Says.STOOD_IN, "")) for link in islice(links, MAX_LINKS))

    def _visibilities(self, profile: Profile) -> Iterator[str]:
        for rule in self._reader.visibility:
            if (match := matches(rule.when, self._shape, self._fields)) is Match.YES:
                yield rule.visibility
            if match is not Match.NO:
                break
        for domain in self._texts(self._reader.domains):
            # No pattern for single people matches this address.
            yield "organization" if is_insider(parse(f"~@{domain}"), profile.insiders) else "unknown"

    def _parties(self, templates: Sequence[str]) -> list[str]:
        parties = list(islice(parties_in(self._texts(templates)), MAX_MEMBERS + 1))
        is_whole = len(parties) <= MAX_MEMBERS and all(self._values(each) is not None for each in templates)
        keys = {UNREADABLE if party.kind is Kind.UNREADABLE else party.key for party in parties}
        return sorted(keys if is_whole else {UNREADABLE})

    def _texts(self, templates: Sequence[str]) -> list[str]:
        return [text for template in templates for text in self._values(template) or ()]

    def _values(self, template: str) -> list[str] | None:
        return expanded(template, self._shape, self._fields, numbers=True)


def _items(reader: PlaceReader, result: Result) -> list[Any] | None:
    """None if the result does not have the shape that the reader expects."""
    if not reader.pattern:
        found = items_at(result, reader.at)
        return found if all(isinstance(item, Mapping) for item in found) and _has_content(result) else None
    text = encodable("\n".join(text_blocks(result)))
    section = first_group(reader.section, text) if reader.section else text
    if section is None:
        return None
    matched = islice(compiled(reader.pattern).finditer(section), MAX_RECORDS + 1)
    items = [{name: value for name, value in each.groupdict().items() if value} for each in matched]
    # A header such as "No messages found" matches with an empty group.
    if reader.count and first_group(reader.count, text) not in (str(len(items)), *[""] * (not items)):
        return None
    if reader.together and items:
        return [{name: [item[name] for item in items if name in item] for name in set().union(*items)}]
    return items


def _has_content(result: Result) -> bool:
    return bool(text_blocks(result)) or result.get("structuredContent") is not None


def _unechoed_links(result: Result, arguments: Arguments) -> list[str]:
    """A link that the server only repeats from the call would be the agent's own."""
    echoed = mentions.parts_of("\n".join(texts_in(arguments)))
    links = (party for party in mentions.addresses_and_links(texts_of(result)) if party.kind is Kind.URL)
    return [link_subject(link) for link in islice(links, MAX_LINKS) if not mentions.parts_of(link.key) <= echoed]
