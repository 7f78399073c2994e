"""What results have shown about places.

It is a set of statements, which only grows. So the order of results changes nothing, and where they disagree a target
has the widest audience that was shown and a source the narrowest.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from gate.policy.flow import mentions
from gate.policy.flow.parties import Party, parse
from gate.policy.places.model import Place
from registry.spec import VISIBILITIES, Visibility

MAX_DEPTH = 8
UNREADABLE = "?"
"""Stands for a reader or an author who could be anybody."""


class Says(StrEnum):
    """What a statement says about its subject. The values are stored."""

    CREATED = "created"
    NAME = "name"
    WITHIN = "within"
    THREAD = "thread"
    MESSAGE = "message"
    VISIBILITY = "visibility"
    READERS = "readers"
    """All of them, one on each line."""
    AUTHOR = "author"
    NAMES = "names"
    """Of a name: a place that has it."""
    STOOD_IN = "stood in"
    """Of a link: the place whose text held it, or nothing if the server wrote it."""


Statement = tuple[str, str]
Statements = Mapping[str, frozenset[Statement]]


def name_subject(place: Place, name: str) -> str:
    """Names that a prompt cannot tell apart are one subject."""
    return "\0".join([place.server, place.kind, *mentions.spellings(parse(name))])


def link_subject(link: Party) -> str:
    return f"\0{link.key}"


def subjects_after(subject: str, statements: Iterable[Statement]) -> Iterator[str]:
    """The other subjects that have to be known in order to judge this one."""
    for says, value in statements:
        if says in (Says.WITHIN, Says.THREAD, Says.MESSAGE):
            yield value
        elif says == Says.NAME:
            yield name_subject(Place.parse(subject), value)


@dataclass(frozen=True, slots=True)
class Knowledge:
    statements: Statements

    def values(self, subject: str, says: Says) -> set[str]:
        return {value for said, value in self.statements.get(subject, ()) if said == says}

    def chain(self, place: Place) -> list[Place]:
        """The place, and then those that hold it."""
        chain = [place]
        while len(chain) < MAX_DEPTH:
            shown = self.values(chain[-1].key, Says.WITHIN)
            parent = chain[-1].within or (Place.parse(shown.pop()) if len(shown) == 1 else None)
            if parent is None or parent in chain:
                break
            chain.append(parent)
        return chain

    def holder(self, place: Place) -> Place:
        """The place whose audience this one has: itself, or for a block its page."""
        chain = self.chain(place)
        return next((each for each in chain if self.visibilities(each) or self.reader_lists(each)), chain[-1])

    def visibilities(self, place: Place) -> list[Visibility]:
        """From the narrowest to the widest."""
        shown = self.values(place.key, Says.VISIBILITY)
        return [each for each in VISIBILITIES if each in shown or each == place.visibility]

    def reader_lists(self, place: Place) -> set[frozenset[str]]:
        """A thread has those of its messages too."""
        keys = [place.key, *self.values(place.key, Says.MESSAGE)]
        return {frozenset(listed.split("\n")) for key in keys for listed in self.values(key, Says.READERS)}

    def has_unread_message(self, thread: Place) -> bool:
        """Unless the whole thread was shown, such a message may have brought anybody in."""
        messages = () if self.values(thread.key, Says.READERS) else self.values(thread.key, Says.MESSAGE)
        return not all(self.values(key, Says.READERS) for key in messages)

    def seen_by(self, place: Place) -> frozenset[str]:
        """Those who can surely see all of it."""
        lists, authors = self.reader_lists(place), self.values(place.key, Says.AUTHOR)
        known = frozenset.intersection(*lists) if lists else frozenset(authors if len(authors) == 1 else ())
        return frozenset() if self.has_unread_message(place) else known - {UNREADABLE}

    def sole_names(self, place: Place) -> list[str]:
        """Those of its names that no other place of its kind has."""
        names = self.values(place.key, Says.NAME)
        return [name for name in names if self.values(name_subject(place, name), Says.NAMES) == {place.key}]
