"""Fills in a rule's summary."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from gate.policy.analyzers.shell.unknowns import shown
from gate.policy.text import excerpt, listing

_PLACEHOLDER = re.compile(r"\{([^{}:]*)(?::([^{}]*))?\}")
_ALTERNATIVE = re.compile(r"-\w\|--[^|]+|[^|]+")
_DOTS = {".": "the current folder", "./": "the current folder", "..": "the parent folder", "../": "the parent folder"}
# A login and a query are where an address holds its secrets.
_LOGIN = re.compile(r"(?<=://)[^/@\s]*+@")
_QUERY = re.compile(r"^(https?://[^?\s]*+)\?[^=\s]*+=\S*", re.IGNORECASE)


def filled(says: str, lookup: Callable[[str], Sequence[str]]) -> str:
    """Fills in a summary's placeholders.

    `{a|b:text}` gives the value of a, or else that of b, or else the text. `-f|--file` is one option, so the values of
    both spellings are listed.
    """
    summary, placeholders = _parsed(says)
    for names, otherwise, following in placeholders:
        for spellings in names:
            if values := [value for name in spellings for value in lookup(name) if value]:
                summary += _listed(values)
                break
        else:
            summary += otherwise
        summary += following
    return " ".join(summary.split())


@lru_cache(maxsize=4096)
def _parsed(says: str) -> tuple[str, list[tuple[list[list[str]], str, str]]]:
    """Returns the text before the first placeholder, then each placeholder's names, default and following text."""
    start, *rest = _PLACEHOLDER.split(says)
    return start, [
        (
            [each.split("|") for each in _ALTERNATIVE.findall(names) or [""]],
            "what it names" if otherwise is None else otherwise,
            following,
        )
        for names, otherwise, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    ]


def _listed(values: list[str]) -> str:
    if len(values) == 1:
        return _readable(values[0])
    values = list(dict.fromkeys(values))
    return listing([*map(_readable, values[:4]), *values[4:]])


def _readable(word: str) -> str:
    text = _DOTS.get(word) or shown(word)
    if text == "…":
        return "(not known until it runs)"
    return excerpt(_QUERY.sub(r"\1", _LOGIN.sub("", text)) if "://" in text else text)
