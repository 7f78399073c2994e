"""Finds the places that a call's arguments name."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import re2

from gate.policy import paths
from gate.policy.conditions import Match, matches
from gate.policy.flow.parties import Kind, parse
from gate.policy.model import NO_FOLDERS, WRITES, Arguments, Folders, Reach, Tool
from gate.policy.places.model import MAX_PLACES, SITE, Place, StepPlaces
from gate.policy.steps import Step
from gate.policy.targets import PATH, expanded
from registry.spec import PlaceArgument, PlaceId

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_LOOPBACK = re.compile(r"(([\w-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")


def with_places(step: Step, folders: Folders) -> Step:
    """The step with the places that its tool's settings give it, unless an analyzer has found them."""
    places = None if step.places else places_of(step.tool, step.arguments, folders)
    if places is None:
        return step
    if WRITES not in step.labels:
        return replace(step, places=replace(places, writes=()))
    # The checks on secrets go by the reach, and must not take a shared place for the user's own.
    is_shared = step.reach is Reach.SELF and any(each.visibility != "self" for each in places.writes or ())
    return replace(step, places=places, reach=Reach.PARTIES if is_shared else step.reach)


def places_of(tool: Tool, arguments: Arguments, folders: Folders = NO_FOLDERS) -> StepPlaces | None:
    settings = tool.settings.places
    if settings is None or settings.project:
        return None

    def applies(entry: PlaceId) -> bool:
        return matches(entry.when, tool, arguments, folders) is not Match.NO

    def named(entries: tuple[PlaceArgument, ...]) -> tuple[Place, ...]:
        found: dict[Place, Place] = {}
        for place in (each for entry in filter(applies, entries) for each in _named(entry, tool, arguments, folders)):
            agrees = found.get(place, place).visibility == place.visibility
            found[place] = place if agrees else replace(place, visibility="unknown")
        return tuple(found.values())

    readers = list(filter(applies, settings.shows))
    return StepPlaces(
        named(settings.reads),
        named(settings.writes),
        is_listing=settings.listing,
        awaits_reads=any(reader.role == "read" for reader in readers),
        moves=tuple(dict.fromkeys(reader.kind for reader in readers if reader.role in ("current", "stays"))),
    )


def place_of(server: str, entry: PlaceId, value: str, folders: Folders = NO_FOLDERS) -> Place:
    """The place that one value names, with its id spelled the same wherever it comes from."""
    id = first_group(entry.extract, value) or "" if entry.extract else value
    if entry.kind == SITE:
        return site(server, id)
    if entry.kind == PATH and id:
        id = paths.normalize(paths.at_home(id, folders.home), folders.cwd)
    elif _UUID.fullmatch(id):
        id = id.replace("-", "").lower()
    return Place(server, entry.kind, id.lower() if entry.ignore_case else id, name=value if value != id else "")


def site(server: str, link: str) -> Place:
    party = parse(link, is_link=True)
    host = party.host if party.kind is Kind.URL else ""
    return Place(server, SITE, host, "self" if _LOOPBACK.fullmatch(host) else None)


def first_group(pattern: str, text: str) -> str | None:
    """The whole match if the pattern has no group, and None if it does not match."""
    found = compiled(pattern).search(encodable(text))
    return (found.group(min(1, found.re.groups)) or "") if found else None


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """RE2 takes linear time, whatever a curator wrote and whatever an outsider put in the text."""
    return re2.compile(pattern)


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _named(entry: PlaceArgument, tool: Tool, arguments: Arguments, folders: Folders) -> list[Place]:
    if not entry.id:
        id = tool.server if entry.single else ""
        return [Place(tool.server, entry.kind, id, entry.visibility, is_current=entry.current)]
    values = expanded(entry.id, tool, arguments, numbers=True)
    if values is None or len(values) > MAX_PLACES:
        return [Place(tool.server, entry.kind, "")]
    found = (place_of(tool.server, entry, value, folders) for value in values)
    return [replace(place, visibility=place.visibility or entry.visibility) for place in found]
