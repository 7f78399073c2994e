"""Finds entries: a team's own folder first, then the one in this package."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError

from registry import spec
from registry.catalog.entry import CatalogEntry, entry_read
from registry.catalog.lists import lists_expanded
from registry.documents.document import PolicyFileError, policy_load
from registry.text import printable

SHIPPED = Path(__file__).with_name("entries")
_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Catalog:
    entries: dict[str, CatalogEntry]
    # A line for each mistake in the files that could not be used.
    problems: list[str]


def catalog_load(*, naming: Collection[str] | None = None) -> Catalog:
    """Every entry that can be read. A bad file costs only its own entry.

    Parsing is slow, so with `naming` it passes over the shipped files that mention none of those tools.
    """
    try:
        files, problems = _files(), []
    except ValidationError as error:
        return Catalog({}, error.messages)
    entries = {}
    for name, paths in sorted(files.items()):
        if naming is not None and paths[0].parent == SHIPPED and _words_in(paths[0]).isdisjoint(naming):
            continue
        try:
            entries[name] = _entry(name, paths)
        except ValidationError as error:
            problems += error.messages
    return Catalog(entries, problems)


def catalog_entry(name: str) -> CatalogEntry:
    """Raises ValidationError if there is no such entry, or its file is bad."""
    files = _files()
    if name not in files:
        advice = spec.suggestion(name, files) or " `trigate catalog` lists those that it has."
        raise ValidationError(printable(f"The catalog has no entry named {name[:200]}.{advice}"))
    return _entry(name, files[name])


def _files() -> dict[str, list[Path]]:
    """A team's file hides the shipped one even if it is bad: falling back would undo what the team decided."""
    return _files_in(SHIPPED) | _files_in(Path(settings.TRIGATE_CATALOG_DIR))


def _files_in(folder: Path) -> dict[str, list[Path]]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        if isinstance(error, FileNotFoundError) and folder.parent == settings.TRIGATE_HOME:
            return {}
        raise ValidationError(printable(f"The catalog folder {folder} cannot be read: {error.strerror}.")) from None
    found: dict[str, list[Path]] = {}
    for path in paths:
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith("."):
            found.setdefault(path.stem.lower(), []).append(path)
    return found


def _entry(name: str, paths: list[Path]) -> CatalogEntry:
    path = paths[0]
    if len(paths) > 1:
        raise _refusal(path, f"{paths[1].name} is an entry of the same name. Keep one of them.")
    if not spec.SERVER_NAME.fullmatch(name):
        raise _refusal(path, "Name the file with up to 32 letters, digits, - and _, starting with a letter.")
    if not path.is_file():
        raise _refusal(path, "This is not a file.")
    status = path.stat()
    return _read(name, path, (status.st_ino, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=512)
def _read(name: str, path: Path, _revision: tuple[int, ...]) -> CatalogEntry:
    return entry_read(lists_expanded(policy_load(path)), name=name, is_shipped=path.parent == SHIPPED)


@cache
def _words_in(path: Path) -> frozenset[str]:
    return frozenset(re.findall(r"[\w.-]+", path.read_text(encoding="utf-8")))


def _refusal(path: Path, message: str) -> PolicyFileError:
    return PolicyFileError([printable(f"{path}: {message}")])
