"""What is known of the project when a call is made, and what a call changes about that."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple, Self


class ChangeKind(StrEnum):
    """The values are stored."""

    MADE = "made"
    """It creates this file or folder, or writes all that the file holds."""
    COPIED = "copied"
    """It copies or downloads to this path, which may be a folder that was there before."""
    WROTE = "wrote"
    SCRATCH = "scratch"
    """It clears, makes or fills this path in a temporary folder."""
    WORKTREE = "worktree"
    """It adds a worktree of the project in this folder."""
    DISPLACED = "displaced"
    """It removes this path, or moves or links something to it. The path may be a glob."""
    CLONED = "cloned"
    """It puts another repository in this folder."""
    STAGED = "staged"
    BRANCHED = "branched"
    TAGGED = "tagged"
    COMMITS = "commits"
    MERGES = "merges"
    """It merges or removes files in the repository with this root, and only git writes its result."""
    UNSETTLES = "unsettles"
    """It may bring somebody else's uncommitted changes into the working tree."""
    RENAMES_BRANCH = "renames_branch"
    REROUTES = "reroutes"
    """It changes where a push or a pull request goes."""
    SHOWS_REMOTE = "shows_remote"
    """Its result names the project's remote and the branches pushed there, and nothing that an outsider wrote."""


class Change(NamedTuple):
    kind: ChangeKind
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}" if self.name else self.kind.value

    @property
    def alters_ignored(self) -> bool:
        return self.name.endswith("/.gitignore") and self.kind is not ChangeKind.STAGED

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, name = text.partition(" ")
        return cls(ChangeKind(kind), name)


@dataclass(frozen=True, slots=True)
class Stored:
    """A record of sets and flags, which is kept as JSON without those that are empty."""

    def stored(self) -> dict[str, Any]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in values if value}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {
            name: frozenset(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        return cls(**values)


@dataclass(frozen=True, slots=True)
class Workspace(Stored):
    """Paths are absolute. The default knows nothing, which is the stricter side of every field."""

    made: frozenset[str] = frozenset()
    """The files and folders that the conversation made."""
    scratch: frozenset[str] = frozenset()
    """The temporary paths that it works in. Reading them shows nothing new."""
    recoverable: frozenset[str] = frozenset()
    """The files that hold only what git has, and the conversation's own edits."""
    owns_all_changes: bool = False
    """Every uncommitted change to a tracked file is the conversation's."""
    absent: frozenset[str] = frozenset()
    """The paths that the call names and that do not exist yet."""
    branches: frozenset[str] = frozenset()
    """The branches that the conversation began or pushed."""
    tags: frozenset[str] = frozenset()
    """The tags that it set. Pushing one is a release."""
    repositories: frozenset[str] = frozenset()
    """The project's remotes, as `host/owner/name`."""
    worktrees: frozenset[str] = frozenset()
    foreign: frozenset[str] = frozenset()
    """What lies in the project and is no part of it: ignored files, and other repositories."""
    cannot_ship: bool = False
    """It has no remote, or its remotes or the files that it ignores have changed."""

    def bearing_on(self, text: str) -> "Workspace":
        """With only the paths and branches whose last part stands in the text, which keeps a call's log entry small."""
        named: dict[str, Any] = {
            name: frozenset(each for each in getattr(self, name) if each.rpartition("/")[2] in text)
            for name in ("made", "scratch", "recoverable", "branches", "tags", "worktrees", "foreign")
        }
        return Workspace(
            owns_all_changes=self.owns_all_changes,
            repositories=self.repositories,
            cannot_ship=self.cannot_ship,
            **named,
        )


NO_WORKSPACE = Workspace()
