"""What a call touches, and whether a grant's scope covers it."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from itertools import product
from math import prod

from gate.policy import paths
from gate.policy.arguments import PLACEHOLDER, values_at
from gate.policy.model import NOWHERE, Arguments, Grant, Place, Tool
from gate.policy.text import excerpt, listing
from gate.policy.verdict import Reason, Refusal

PATH = "path"
_MOST_COMBINATIONS = 10_000
_MOST_CHARACTERS = 8 * 1024 * 1024

Targets = Mapping[str, tuple[str, ...] | None]
"""By kind. None: the call should name some, but they are absent or ill-typed."""


def targets_of(tool: Tool, arguments: Arguments, place: Place = NOWHERE) -> Targets:
    return {kind: _of_kind(kind, names, tool, arguments, place) for kind, names in tool.targets.items()}


def check_scope(grant: Grant, tool: Tool, targets: Targets) -> None:
    for kind, allowed in grant.scope.items():
        named = targets.get(kind)
        if named is None:
            raise Refusal(Reason.TARGET_MISSING, _missing(kind, tool), grant=grant.id)
        for target in named:
            if not any(_covers(kind, entry, target) for entry in allowed):
                within = listing([excerpt(entry) for entry in allowed]) or "nothing"
                message = f"The {kind} {excerpt(target)} is outside what this agent may touch: {within}."
                raise Refusal(Reason.TARGET_OUT_OF_SCOPE, message, grant=grant.id)


def _missing(kind: str, tool: Tool) -> str:
    if kind not in tool.targets:
        return f"The grant is limited by {kind}, and nobody has declared which {kind} {tool.name} touches."
    return f"The grant is limited by {kind}, so the call must name it plainly, in {listing(tool.targets[kind])}."


def _of_kind(kind: str, names: list[str], tool: Tool, arguments: Arguments, place: Place) -> tuple[str, ...] | None:
    found: list[str] = []
    for name in names:
        texts = _expanded(name if "{" in name else f"{{{name}}}", tool, arguments, numbers=kind != PATH)
        if texts is None:
            return None
        found += texts
    if kind == PATH:
        if not all(paths.is_plain(path) for path in found if paths.is_rooted(path)):
            return None
        found = [paths.normalize(paths.at_home(path, place.home), place.cwd) for path in found]
    return tuple(dict.fromkeys(found)) if found or not names else None


def _expanded(template: str, tool: Tool, arguments: Arguments, *, numbers: bool) -> list[str] | None:
    """The texts that a template names: none if its arguments are all absent, None if it cannot be read."""
    parts: list[list[object]] = [
        values_at(arguments, part, tool.schema) if index % 2 else [part]
        for index, part in enumerate(PLACEHOLDER.split(template))
    ]
    values = [value for part in parts[1::2] for value in part]
    if all(value is None for value in values):
        return []
    if not all((isinstance(value, str) and value) or (numbers and type(value) is int) for value in values):
        return None
    count = prod(map(len, parts))
    if not 0 < count <= _MOST_COMBINATIONS:
        return None
    # A long value is repeated beside each item of a list.
    if sum(len(str(value)) * (count // len(part)) for part in parts for value in part) > _MOST_CHARACTERS:
        return None
    return ["".join(map(str, each)) for each in product(*parts)]


def _covers(kind: str, entry: str, target: str) -> bool:
    if kind == PATH:
        return paths.is_plain(target) and paths.is_inside(target, paths.normalize(entry))
    # A server that puts the target in a URL would follow `acme/../other` out of `acme/*`.
    return fnmatchcase(target, entry) and (entry in ("*", target) or not paths.climbs(target))
