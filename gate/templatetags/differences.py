"""Finds the words that differ between the removed and the added lines of a diff."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby

from django import template

register = template.Library()

# A server writes the text, and comparing takes quadratic time or worse. A longer change is shown by line only.
MAX_WORDS = 3000
_WORD = re.compile(r"\n| *\w+| *[^\w\n]")

Parts = list[tuple[str, bool]]


@register.filter
def changed_words(lines: Iterable[str]) -> list[tuple[str, Parts]]:
    """Each line's sign, and its text in parts that say whether they changed."""
    marked: list[tuple[str, Parts]] = []
    for is_change, group in groupby(lines, key=lambda line: line[:1] in ("+", "-")):
        run = list(group)
        old, new = (_WORD.findall("\n".join(line[1:] for line in run if line[:1] == sign)) for sign in "-+")
        if not (is_change and old and new) or len(old) + len(new) > MAX_WORDS:
            marked += [(line[:1], [(line[1:], False)]) for line in run]
            continue
        blocks = SequenceMatcher(None, old, new).get_matching_blocks()
        sides = {
            "-": iter(_lines(old, {block.a + n for block in blocks for n in range(block.size)})),
            "+": iter(_lines(new, {block.b + n for block in blocks for n in range(block.size)})),
        }
        marked += [(line[0], next(sides[line[0]])) for line in run]
    return marked


def _lines(words: list[str], kept: set[int]) -> list[Parts]:
    lines: list[Parts] = [[]]
    for number, word in enumerate(words):
        line, is_changed = lines[-1], number not in kept
        if word == "\n":
            lines.append([])
        else:
            before = line.pop()[0] if line and line[-1][1] == is_changed else ""
            line.append((before + word, is_changed))
    return lines
