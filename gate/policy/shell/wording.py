"""Fills in a rule's summary."""

import re
from collections.abc import Callable, Sequence

from gate.policy.shell.marks import shown
from gate.policy.text import excerpt, listing

_PLACEHOLDER = re.compile(r"\{([^{}:]*)(?::([^{}]*))?\}")
_PASSWORD = re.compile(r"(?<=://)[^/@\s]*+@")


def filled(says: str, lookup: Callable[[str], Sequence[str]]) -> str:
    """`{a|b:text}` is the value of a, else that of b, else the text."""

    def value(placeholder: re.Match[str]) -> str:
        for name in placeholder[1].split("|"):
            if values := [each for each in dict.fromkeys(lookup(name)) if each]:
                return listing([_readable(each) for each in values[:4]] + values[4:])
        return "what it names" if placeholder[2] is None else placeholder[2]

    return " ".join(_PLACEHOLDER.sub(value, says).split())


def _readable(word: str) -> str:
    text = _PASSWORD.sub("", shown(word))
    return "(not known until it runs)" if text == "…" else excerpt(text)
