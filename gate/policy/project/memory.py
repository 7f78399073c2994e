"""What a conversation keeps about its project: what its calls changed, and what its hook said of the repository."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gate.policy.paths import is_inside, normalize
from gate.policy.project.workspace import Change, ChangeKind, Stored, Workspace

_MAX_NAMES = 2000
_MAX_SHOWN = 200
_GIT_SETTINGS = ("/.git/config", "/.gitconfig")
_EMPTY = frozenset[str]()
_WILDCARD = re.compile(r"[*?[]")
_REPOSITORY = re.compile(r"(?:[a-z+]+://)?(?:[^@/\s]+@)?([\w.-]+)(?::\d+)?[:/]/?(\S+?)(?:\.git)?/?")
# Git prints these lines itself. It puts `remote:` before what a server says, and a commit's id before its message.
_REMOTE_LINE = re.compile(r"^(?:To|From) (\S+)\r?$|^origin\t(\S+) \(push\)\r?$", re.MULTILINE)
_KEPT_BY_GIT = re.compile(r"^CONFLICT \([\w/]+\): Merge conflict in ([^\r\n]+)|^rm '([^\r\n]+)'\r?$", re.MULTILINE)
_PUSHED = re.compile(r"^ [ +*] +(?:\[new branch\]|[\da-f]+\.\.\.?[\da-f]+) +(\S+) -> \1(?!\S)", re.MULTILINE)
_WAS_THERE = re.compile(r"already exists|File exists|cannot overwrite existing")
_MUST_BE_NEW = frozenset({ChangeKind.MADE, ChangeKind.BRANCHED, ChangeKind.WORKTREE})
_ADDS_TO = {
    ChangeKind.SCRATCH: "scratch",
    ChangeKind.WORKTREE: "worktrees",
    ChangeKind.MADE: "made",
    ChangeKind.COPIED: "copies",
    ChangeKind.CLONED: "foreign",
    ChangeKind.STAGED: "staged",
    ChangeKind.BRANCHED: "branches",
    ChangeKind.TAGGED: "tags",
}
# These take effect once the call is allowed. The others loosen later decisions, and wait until it has succeeded.
# Scratch does not wait, since a test run that fails still fills its log.
AT_ONCE = frozenset(
    {
        ChangeKind.SCRATCH,
        ChangeKind.DISPLACED,
        ChangeKind.CLONED,
        ChangeKind.UNSETTLES,
        ChangeKind.RENAMES_BRANCH,
        ChangeKind.REROUTES,
        ChangeKind.TAGGED,
    }
)


@dataclass(frozen=True, slots=True)
class Repository:
    """What the hook found on the machine. Paths are absolute."""

    root: str = ""
    """Empty if the project is in no repository."""
    remotes: frozenset[str] = _EMPTY
    """Each as its name, a space and its address."""
    worktrees: frozenset[str] = _EMPTY
    foreign: frozenset[str] = _EMPTY
    changed: frozenset[str] = _EMPTY
    """The tracked files that differ from HEAD."""
    untracked: frozenset[str] = _EMPTY
    tracked: frozenset[str] = _EMPTY
    """Only those that the call names, as for `absent`."""
    absent: frozenset[str] = _EMPTY

    @classmethod
    def reported(cls, report: Mapping[str, Any]) -> Self:
        named = {
            key: frozenset(map(normalize, each)) for key, each in report.items() if key not in ("folder", "remotes")
        }
        root = normalize(report["folder"]) if report.get("folder") else ""
        return cls(root, frozenset(report.get("remotes", ())), **named)

    def holds(self, project: str) -> bool:
        """Where the model picks the working folder, a hook may have asked another repository."""
        return bool(self.root) and is_inside(normalize(project), self.root)


@dataclass(frozen=True, slots=True)
class Memory(Stored):
    """A field that `Workspace` has too means the same here."""

    made: frozenset[str] = _EMPTY
    scratch: frozenset[str] = _EMPTY
    copies: frozenset[str] = _EMPTY
    """The files that it copied, merged, removed with git or committed by name: what they held is kept elsewhere."""
    staged: frozenset[str] = _EMPTY
    edited: frozenset[str] = _EMPTY
    """The files that it wrote while they held nobody else's changes."""
    others: frozenset[str] = _EMPTY
    """What held somebody else's changes at the last report."""
    branches: frozenset[str] = _EMPTY
    tags: frozenset[str] = _EMPTY
    is_reported: bool = False
    remotes: frozenset[str] = _EMPTY
    """As the first report gave them."""
    repositories: frozenset[str] = _EMPTY
    worktrees: frozenset[str] = _EMPTY
    foreign: frozenset[str] = _EMPTY
    cannot_ship: bool = False

    @classmethod
    def pooled(cls, memories: Iterable["Memory"]) -> Self:
        """For a fork of any one of them: it keeps what makes decisions stricter."""
        every = list(memories)
        remotes = [each.remotes for each in every if each.is_reported]
        return cls(
            others=frozenset({"/"}),
            is_reported=bool(remotes),
            remotes=frozenset.intersection(*remotes) if remotes else _EMPTY,
            foreign=_EMPTY.union(*(each.foreign for each in every)),
            cannot_ship=any(each.cannot_ship for each in every),
        )

    def workspace(self, found: Repository | None) -> Workspace:
        """`found` is the report that came with this very call."""
        others = found.changed - self.edited - self.copies - self.made if found else _EMPTY
        return Workspace(
            made=self.made,
            scratch=self.scratch,
            recoverable=self.copies | (found.tracked - others if found else _EMPTY),
            owns_all_changes=bool(found and found.root and not others),
            absent=found.absent if found else _EMPTY,
            branches=self.branches,
            tags=self.tags,
            repositories=self.repositories,
            worktrees=self.worktrees,
            foreign=self.foreign,
            cannot_ship=self.cannot_ship,
        )

    def after_report(self, found: Repository, *, is_prompt: bool) -> "Memory":
        remotes = self.remotes if self.is_reported else found.remotes
        dirty = found.changed | found.untracked
        # What was clean when the agent stopped and is not so now has been changed by somebody else.
        edited = self.edited & dirty if is_prompt else self.edited
        copies = self.copies - (found.changed - edited) if is_prompt else self.copies
        is_altered = not found.remotes <= remotes or not self.foreign.isdisjoint(dirty)
        return replace(
            self,
            copies=copies,
            edited=edited,
            others=dirty - edited - copies - self.made,
            is_reported=True,
            remotes=remotes,
            repositories=frozenset(filter(None, (repository_at(each.partition(" ")[2]) for each in remotes))),
            worktrees=found.worktrees,
            foreign=self.foreign | found.foreign,
            cannot_ship=self.cannot_ship or not remotes or is_altered,
        )._bounded()

    def after_result(self, changes: list[Change], result: str, *, has_failed: bool) -> "Memory":
        """Some clients report a failure as they do a success, so the result's words count too."""
        roots = {each.name for each in changes if each.kind is ChangeKind.MERGES}
        if has_failed:
            changes = []
        if len(roots) == 1:
            # Git merges into or removes only a file without uncommitted changes, and keeps both sides of a conflict.
            kept = [normalize("".join(name), *roots) for name in _KEPT_BY_GIT.findall(result)[:_MAX_SHOWN]]
            changes = [*(Change(ChangeKind.COPIED, path) for path in kept), *changes]
        if _WAS_THERE.search(result):
            changes = [each for each in changes if each.kind not in _MUST_BE_NEW]
        if shows_remote := Change(ChangeKind.SHOWS_REMOTE) in changes:
            changes = [*(Change(ChangeKind.BRANCHED, name) for name in _PUSHED.findall(result)[:_MAX_SHOWN]), *changes]
        memory = self.after_changes(changes)
        if shows_remote and not (memory.repositories or memory.cannot_ship):
            shown = {repository_at(pushed or listed) for pushed, listed in _REMOTE_LINE.findall(result)}
            return replace(memory, repositories=frozenset(filter(None, shown)) if len(shown) == 1 else _EMPTY)
        return memory

    def after_changes(self, changes: Iterable[Change]) -> "Memory":
        memory = self
        for change in changes:
            memory = replace(memory, **memory._changed_by(change))
            # A hook that reports on the repository shows by itself what such a file has changed.
            if not memory.is_reported and (change.alters_ignored or change.name.endswith(_GIT_SETTINGS)):
                memory = replace(memory, cannot_ship=True)
        return memory._bounded()

    def _changed_by(self, change: Change) -> dict[str, Any]:
        name = change.name
        if field := _ADDS_TO.get(change.kind):
            return {field: getattr(self, field) | {name}}
        match change.kind:
            case ChangeKind.WROTE if self.is_reported and not any(is_inside(name, each) for each in self.others):
                return {"edited": self.edited | {name}}
            case ChangeKind.DISPLACED:
                kept = {key: _apart(getattr(self, key), name) for key in ("made", "copies", "staged", "edited")}
                return kept | {"others": self.others | {name}}
            case ChangeKind.COMMITS:
                return {"staged": _EMPTY, "copies": self.copies | self.staged}
            case ChangeKind.UNSETTLES:
                # Until the next report, any file may hold somebody else's changes.
                return {"copies": _EMPTY, "staged": _EMPTY, "edited": _EMPTY, "others": frozenset({"/"})}
            case ChangeKind.RENAMES_BRANCH:
                return {"branches": _EMPTY}
            case ChangeKind.REROUTES:
                return {"cannot_ship": True}
        return {}

    def _bounded(self) -> "Memory":
        """Past the limit it forgets all that loosens a decision."""
        sets = (self.made, self.copies, self.staged, self.edited, self.others, self.branches, self.tags, self.foreign)
        if max(map(len, (*sets, self.scratch, self.worktrees))) <= _MAX_NAMES:
            return self
        return Memory(others=frozenset({"/"}), is_reported=self.is_reported, cannot_ship=True)


def repository_at(address: str) -> str:
    """The repository at a remote's address, as `host/owner/name`. Empty if it is not on a host."""
    found = _REPOSITORY.fullmatch(address.lower()) if len(address) <= 500 else None
    return f"{found[1]}/{found[2]}" if found else ""


def _apart(paths: frozenset[str], glob: str) -> frozenset[str]:
    """Those of the paths that neither hold what the glob covers nor lie in it."""
    start, *rest = _WILDCARD.split(glob, maxsplit=1)
    start += "" if rest else "/"
    return frozenset(path for path in paths if not (f"{path}/".startswith(start) or start.startswith(f"{path}/")))
