"""The tokens by which a prompt names a place."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from gate.policy.flow import mentions
from gate.policy.flow.parties import Party, parse
from gate.policy.places.model import SITE, Place

_MAX_SEGMENTS = 8
_UUID_AT_END = re.compile(r"[0-9a-f]{32}\Z")
# No word of a prompt starts like these, so the parts of a link vouch for no party.
_HOST, _IN_LINK = "\0host ", "\0in link "


def link_tokens(link: Party) -> Iterator[str]:
    """People name a repository, a document or a site by pasting a link to something in it."""
    yield _HOST + link.host.removeprefix("www.")
    segments = [unquote(each) for each in re.split(r"[/?#&=]+", link.key)[1 : _MAX_SEGMENTS + 1]]
    yield from (_IN_LINK + each for each in (*segments, *map("/".join, pairwise(segments))))
    yield from (_IN_LINK + id for each in segments for id in _UUID_AT_END.findall(each.replace("-", "")))


def ways_to_name(place: Place) -> list[list[str]]:
    """The prompt names its id if it holds all the tokens of any one of these."""
    if not place.id:
        return []
    if place.kind == SITE:
        host = place.id.removeprefix("www.")
        return [[host], [_HOST + host]]
    return [spelled(place.id), [_IN_LINK + place.id.lower()]]


def spelled(name: str) -> list[str]:
    return mentions.spellings(parse(name)) if name else []
