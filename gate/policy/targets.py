"""What a call touches, and whether a grant's scope covers it."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import product
from math import prod

from gate.policy import paths
from gate.policy.arguments import PLACEHOLDER, values_at
from gate.policy.model import NO_FOLDERS, Arguments, Call, Folders, Grant, Target, Tool
from gate.policy.text import excerpt, listing
from gate.policy.verdict import Reason, Refusal

PATH = "path"
ANY = "*"
"""The name of a target that cannot be read, and so may be any of its kind."""
_MAX_COMBINATIONS = 10_000
_MAX_CHARACTERS = 8 * 1024 * 1024

Targets = Mapping[str, tuple[str, ...] | None]
"""By kind. None: the call should name some, but they are absent or ill-typed."""


def targets_of(tool: Tool, arguments: Arguments, folders: Folders = NO_FOLDERS) -> Targets:
    return {kind: _of_kind(kind, names, tool, arguments, folders) for kind, names in tool.settings.targets.items()}


def is_left_out(kind: str, tool: Tool, arguments: Arguments) -> bool:
    """Whether the call gives none of the arguments that name this kind of target."""
    return all(expanded(each, tool, arguments, numbers=True) == [] for each in tool.settings.targets.get(kind, ()))


def touched_by(tool: Tool, arguments: Arguments, call: Call, *, writes: bool) -> tuple[Target, ...]:
    """All that the call may touch. Unlike `targets_of`, it keeps the other items when one cannot be read."""
    touched: list[Target] = []
    for kind, templates in tool.settings.targets.items():
        names = [name for template in templates for name in _possible(template, tool, arguments)]
        if kind != PATH:
            touched += [(kind, name) for name in names if name]
            continue
        # A search or a listing that is given no path looks in the working folder.
        if templates and not writes and ("" in names or (call.cwd and not names)):
            names.append(".")
        touched += [(kind, path) for name in names if name for path in readings(name, call)]
    return tuple(dict.fromkeys(touched))


def readings(path: str, call: Call) -> Iterator[str]:
    """The normalized paths that a server may take this one for."""
    if path == ANY:
        yield ANY
    at_home = paths.at_home(path, call.home or call.server_home)
    yield paths.normalize(at_home, call.cwd)
    if not paths.is_rooted(at_home):
        yield from (paths.normalize(at_home, folder) for folder in call.server_folders)
    elif not paths.is_plain(at_home):
        yield ANY
    if at_home != path and not call.home:
        # The gate stores it this way where it does not know the home folder.
        yield paths.normalize(path)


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
    if kind not in tool.settings.targets:
        return f"The grant is limited by {kind}, and nobody has declared which {kind} {tool.name} touches."
    declared = listing(list(tool.settings.targets[kind]))
    return f"The grant is limited by {kind}, so the call must name it plainly, in {declared}."


def _of_kind(
    kind: str, names: Sequence[str], tool: Tool, arguments: Arguments, folders: Folders
) -> tuple[str, ...] | None:
    found: list[str] = []
    for name in names:
        texts = expanded(name, tool, arguments, numbers=kind != PATH)
        if texts is None:
            return None
        found += texts
    if kind == PATH:
        if not all(paths.is_plain(path) for path in found if paths.is_rooted(path)):
            return None
        found = [paths.normalize(paths.at_home(path, folders.home), folders.cwd) for path in found]
    return tuple(dict.fromkeys(found)) if found or not names else None


def expanded(template: str, tool: Tool, arguments: Arguments, *, numbers: bool) -> list[str] | None:
    """The texts that a template names: none if its arguments are all absent, None if it cannot be read."""
    parts = _parts(template, tool, arguments)
    values = [value for part in parts[1::2] for value in part]
    if all(value is None for value in values):
        return []
    if not all((isinstance(value, str) and value) or (numbers and type(value) is int) for value in values):
        return None
    return _combined(parts, _MAX_COMBINATIONS) or None


def _possible(template: str, tool: Tool, arguments: Arguments) -> list[str]:
    """The texts that a template's readable values make, and ANY if there may be others."""
    parts = _parts(template, tool, arguments)
    readable: list[list[object]] = [[value for value in part if type(value) in (str, int)] for part in parts]
    names = _combined(readable, max(_MAX_COMBINATIONS, *map(len, parts)))
    is_doubtful = any(value is not None and type(value) not in (str, int) for part in parts for value in part)
    return [*(names or ()), ANY] if is_doubtful or names is None else names


def _parts(template: str, tool: Tool, arguments: Arguments) -> list[list[object]]:
    """The template's own text and each placeholder's values, in turn."""
    pieces = PLACEHOLDER.split(template if "{" in template else f"{{{template}}}")
    return [values_at(arguments, piece, tool.schema) if index % 2 else [piece] for index, piece in enumerate(pieces)]


def _combined(parts: list[list[object]], most: int) -> list[str] | None:
    """None if they make too many texts, or too long ones."""
    count = prod(map(len, parts))
    if count > most:
        return None
    # A long value is repeated beside each item of a list.
    if sum(len(str(value)) * (count // len(part)) for part in parts for value in part) > _MAX_CHARACTERS:
        return None
    return ["".join(map(str, each)) for each in product(*parts)]


def _covers(kind: str, entry: str, target: str) -> bool:
    if kind == PATH:
        return paths.is_plain(target) and paths.is_inside(target, paths.normalize(entry))
    # A server that puts the target in a URL would follow `acme/../other` out of `acme/*`.
    return fnmatchcase(target, entry) and (entry in ("*", target) or not paths.climbs(target))
