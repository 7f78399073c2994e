"""Matches parties against a profile's `insiders`. A pattern matches only a parsed party of its own kind."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from gate.policy import paths
from gate.policy.flow.parties import Kind, Party, parse

# Stands in for a wildcard while a pattern goes through the party parser.
_STAR = "0wildcard0"


def is_insider(party: Party, patterns: Iterable[str]) -> bool:
    return insider_pattern(party, patterns) is not None


def insider_pattern(party: Party, patterns: Iterable[str]) -> str | None:
    """The first pattern that matches."""
    return next((pattern for pattern in patterns if _matches(party, _parsed(pattern))), None)


@lru_cache(maxsize=4096)
def _parsed(pattern: str) -> Party:
    party = parse(pattern.strip().replace(":*", ":0").replace("*", _STAR))
    key, host = (part.replace(_STAR, "*").replace(":0", ":*") for part in (party.key, party.host))
    return Party(party.kind, key, pattern, host)


def _matches(party: Party, pattern: Party) -> bool:
    if party.kind is not pattern.kind or party.kind is Kind.UNREADABLE:
        return False
    if party.kind is not Kind.URL:
        return _glob(party.key, pattern.key) and not paths.climbs(party.key)
    # The host is matched alone, so that a wildcard cannot run on into a path.
    if not _glob(party.host, pattern.host):
        return False
    rest, prefix = party.key[len(party.host) :], pattern.key[len(pattern.host) :].removesuffix("/*")
    if not prefix:
        return True
    return not paths.climbs(rest) and any(_glob(rest, prefix + ending) for ending in ("", "/*", "?*", "#*"))


def _glob(text: str, pattern: str) -> bool:
    """Only `*` is special: `?` and `[` belong to URLs."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
