"""What `find` selects, as globs, and what it runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

_RUNS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_ACTIONS = frozenset({"-delete", "-print", "-print0", *_RUNS})
_NAMES = frozenset({"-name", "-iname", "-path", "-ipath", "-wholename"})
_LEADING = re.compile(r"-[HLPEXdsx]+|-O\d|--")
_MAX_PATHS = 64


@dataclass(frozen=True, slots=True)
class Search:
    paths: list[str]
    commands: list[list[str]]
    expression: list[str]
    """The tests and actions, without the commands. `-empty` is kept only if every deleted file must be empty."""


def read_find(arguments: Sequence[str]) -> Search:
    at = 0
    while at < len(arguments) and _LEADING.fullmatch(arguments[at]):
        at += 1
    roots = []
    while at < len(arguments) and not arguments[at].startswith("-") and arguments[at] not in ("(", "!"):
        roots.append(arguments[at].rstrip("/") if arguments[at] != "/" else "")
        at += 1
    expression: list[str] = []
    commands: list[list[str]] = []
    running = False
    for word in arguments[at:]:
        if not running:
            expression.append(word)
            if running := word in _RUNS:
                commands.append([])
        elif word == ";" or (word == "+" and commands[-1][-1:] == ["{}"]):
            running = False
        else:
            commands[-1].append(word)
    names = _names(expression)
    if "-empty" in expression and not all(map(_deletes_only_the_empty, _branches(expression))):
        expression = [word for word in expression if word != "-empty"]
    if len(names) * len(roots) > _MAX_PATHS:
        names = []
    below = [f"/**/{name}" for name in names] or ["/**"]
    return Search([root + each for root in roots or ["."] for each in below], commands, expression)


def _names(expression: list[str]) -> list[str]:
    """Returns globs that together cover every file acted on, or none if no test narrows the files by name."""
    if "," in expression:
        return []
    names: list[str] = []
    for branch in _branches(expression):
        acts = not _ACTIONS.isdisjoint(branch)
        if "-prune" in branch and not acts and "-o" in expression:
            continue
        if not (found := _required(branch)):
            return []
        names += found
    return list(dict.fromkeys(names))


def _deletes_only_the_empty(branch: list[str]) -> bool:
    level = 0
    for previous, word in pairwise(["", *branch]):
        level += (word == "(") - (word == ")")
        if word == "-empty" and not level and previous not in ("!", "-not"):
            return "," not in branch
        if word == "-delete":
            return False
    return True


def _branches(expression: list[str]) -> list[list[str]]:
    branches: list[list[str]] = [[]]
    level = 0
    for word in expression:
        level += (word == "(") - (word == ")")
        if word in ("-o", "-or") and not level:
            branches.append([])
        else:
            branches[-1].append(word)
    return branches


def _required(branch: list[str]) -> list[str]:
    """Returns the globs of the first name test, or group of name tests, that comes before any action."""
    level = start = 0
    for at, word in enumerate(branch):
        if word == "(" and not level:
            start = at
        level += (word == "(") - (word == ")")
        if word in _ACTIONS:
            break
        first = start if word == ")" else at
        if level or (first and branch[first - 1] in ("!", "-not")):
            continue
        if word in _NAMES and at + 1 < len(branch):
            return [branch[at + 1].removeprefix("./").removeprefix("*/")]
        if word == ")" and "(" not in branch[start + 1 : at] and (names := _names(branch[start + 1 : at])):
            return names
    return []
