"""Which files can be removed without loss: build output, scratch files, and what the command itself made."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.git import UNSETTLING, GitCommand, git_command
from gate.policy.analyzers.shell.options import Arguments, read_arguments, syntax
from gate.policy.analyzers.shell.rules import Rules
from gate.policy.analyzers.shell.unknowns import WILDCARD, is_known, located, shown
from gate.policy.paths import at_home, is_inside, lineage
from gate.policy.project.workspace import Workspace

_MAX_MOVED = 64
_PROJECT_SCRATCH = ("tmp/", ".tmp/")
# This matches a path on another machine, such as host:folder or s3://bucket.
_REMOTE_PATH = re.compile(r"(?![A-Za-z]:[\\/])[^/:]*+:")
_COPYING = syntax("-t --target-directory -S --suffix")
# Options that name a file which the program writes whole.
_OUTPUTS = {
    **dict.fromkeys(["gcc", "g++", "cc", "c++", "clang", "clang++", "gfortran", "rustc", "go", "pandoc"], ("-o",)),
    "curl": ("-o", "--output"),
    "wget": ("-O", "--output-document"),
}
_MOVES = frozenset({"mv", "ln"})
_FAILS_ON_A_FOLDER = frozenset({"rm", "unlink", "shred", "truncate", "dd", "sed"})
CREATES_FILES = frozenset({*_MOVES, "cp", "tar", *_OUTPUTS})


def folder_of(command: Command, read: Arguments) -> str:
    """Returns the folder from which the command's relative paths start."""
    folder = command.folder
    for step in read.values("-C") if command.program == "git" else ():
        folder = located(step, folder)
    return folder


class DisposablePaths:
    def __init__(
        self, rules: Rules, project: str, made: set[str], home: str = "", known: Workspace | None = None
    ) -> None:
        self.rules, self.project, self.made, self.home = rules, project, set(made), home
        self.scratch = (*rules.scratch, *(at_home(each, home) + "/" for each in rules.scratch if each[0] == "~"))
        self.known = known
        """What earlier calls of the conversation made, and what git can bring back."""
        self.copied: set[str] = set()
        """The targets of `cp`. Each is either the copy or the folder that the copy was put in."""
        self.moved: list[str] = []
        """The paths to which a file that is not disposable was moved or linked."""
        self.linked: tuple[str, ...] = ()
        self.pending: list[Command] = []
        self.has_moves = False

    def follow(self, command: Command) -> None:
        """Queues a command that may create or move a file. The queue is read only when a later command removes one."""
        if git := git_command(command):
            if self.known and git.verb in UNSETTLING:
                made = frozenset() if git.verb == "mv" else self.known.made
                self.known = replace(self.known, made=made, recoverable=frozenset(), owns_all_changes=False)
            elif self.known and git.renames_branch:
                self.known = replace(self.known, branches=frozenset())
        elif command.program in _MOVES or not command.remote:
            self.pending.append(command)
            self.has_moves |= command.program in _MOVES

    def not_disposable(self, paths: Sequence[str], command: Command, read: Arguments) -> list[str]:
        """Returns the paths whose removal is a loss, spelled as a summary should name them."""
        folder = folder_of(command, read)
        # A path that the script wrote to may be a folder, in which case the write failed. So such a path is disposable
        # only for a removal that cannot remove a folder.
        only_files = not (command.program == ">" or command.remote or read.has("-r", "-R", "--recursive"))
        if only_files or self.has_moves:
            self._read_pending()
        kept = []
        for path in filter(None, paths):
            place = path if ":" in path and _REMOTE_PATH.match(path) else located(path, folder)
            if only_files and place in self.copied and command.program in _FAILS_ON_A_FOLDER and self._is_own(place):
                continue
            if only_files and command.program in _FAILS_ON_A_FOLDER and self._is_recoverable(place):
                continue
            if not self._is_disposable(place, only_files=only_files, remote=command.remote):
                kept.append(path if folder == self.project or not is_known(folder + path) else place)
        return kept

    def discards_only_own(self, command: Command, read: Arguments) -> bool:
        """Whether the files that a git command restores, or else the whole tree, hold nobody else's changes."""
        if not (git := self._in_project(command)) or self.known is None:
            return False
        self._read_pending()
        named = [word for word in read.operands if word != "HEAD"]
        if read.has("--pathspec-from-file") or (git.verb == "reset" and named):
            return False
        if named in ([], ["."]):
            return self.known.owns_all_changes and not (self.moved or read.has("-s", "--source"))
        return all(self._is_recoverable(located(path, git.folder)) for path in read.values("--")[:-1] or named)

    def others_branches(self, names: list[str], command: Command) -> list[str]:
        own = self.known.branches if self.known and self._in_project(command) else ()
        return [name for name in names if name not in own]

    def others_folders(self, names: list[str], command: Command) -> list[str]:
        self._read_pending()
        placed = ((name, located(name, git.folder)) for name in names if (git := git_command(command)))
        own = {name for name, path in placed if not command.remote and self._was_made(path) and self._is_own(path)}
        return [name for name in names if name not in own]

    def _in_project(self, command: Command) -> GitCommand | None:
        git = git_command(command)
        if not (git and self.known) or git.is_redirected or command.remote:
            return None
        folder = at_home(git.folder, self.home)
        nested = (each for each in self.known.foreign | self.known.worktrees if len(each) > len(self.project))
        is_own = is_known(folder) and is_inside(folder, self.project)
        return git if is_own and not any(is_inside(folder, each) for each in nested) else None

    def _is_recoverable(self, path: str) -> bool:
        return bool(self.known and at_home(path, self.home) in self.known.recoverable) and self._is_own(path)

    def _was_made(self, path: str) -> bool:
        """Whether an earlier call made it, or the folder that it is in."""
        path = at_home(path, self.home)
        return bool(self.known and not self.known.made.isdisjoint(lineage(path))) and is_known(path)

    def _read_pending(self) -> None:
        for command in self.pending:
            if command.program not in _MOVES:
                made = self.copied if command.program == "cp" else self.made
                made.update(located(name, command.folder) for name in made_by(command) if name)
                continue
            read = read_arguments(command.arguments, _COPYING)
            *sources, target = [*read.operands, *read.values("-t", "--target-directory")] or [""]
            place = located(target, command.folder)
            for source in [located(each, command.folder) for each in sources]:
                if not self._is_disposable(source, only_files=not command.remote, remote=command.remote):
                    # The target may be a folder.
                    self.moved += [place, located(source.rpartition("/")[2], place)]
                    if command.program == "ln" and place != command.folder and len(self.moved) <= _MAX_MOVED:
                        self.linked += (place + "/",)
        self.pending.clear()

    def _is_disposable(self, path: str, *, only_files: bool, remote: str) -> bool:
        if only_files and path in self.made and self._is_own(path):
            return True
        if self.moved and self._reaches_what_was_moved(path):
            return False
        return self._is_scratch(path) or (
            not remote and (self._is_built(at_home(path, self.home)) or self._was_made(path))
        )

    def _is_own(self, path: str) -> bool:
        """Whether a name that was written to still means that file. A glob or an unknown name may mean others."""
        return is_known(path) and not WILDCARD.search(path) and not self._reaches_what_was_moved(path)

    def _reaches_what_was_moved(self, path: str) -> bool:
        if len(self.moved) > _MAX_MOVED:
            return True
        start = _fixed_start(at_home(path, self.home))
        is_moved = any((at_home(place, self.home) + "/").startswith(start) for place in self.moved)
        return is_moved or path.startswith(self.linked)

    def _is_scratch(self, path: str) -> bool:
        text = shown(path)
        for folder in self.scratch if text.startswith(self.scratch) else ():
            # The scratch folder itself is not disposable, nor is a glob or a variable that could cover all of it.
            if text.startswith(folder) and text[len(folder) :][:1] not in "*?[{$…":
                # A project may itself lie in a scratch folder.
                if not self.project.startswith(folder):
                    return True
                return not (is_inside(path, self.project) or (self.project + "/").startswith(_fixed_start(path)))
        return False

    def _is_built(self, path: str) -> bool:
        if self.project != ".":
            if not path.startswith(self.project + "/"):
                return False
            path = path[len(self.project) + 1 :]
        segments = path.split("/")
        if path.startswith(("/", "~", "\0", "../")) or ":" in segments[0]:
            return False
        if self.known and path.startswith(_PROJECT_SCRATCH) and is_known(path) and not WILDCARD.match(segments[1]):
            return True
        disposable = self.rules.disposable
        if len(segments) > 2 and not disposable.whole.isdisjoint(map("/".join, pairwise(segments))):
            return True
        return any(map(disposable.match, [*segments, path]))


def _fixed_start(path: str) -> str:
    """Returns the prefix that is shared by every file that the path or glob covers."""
    return path[: found.start()] if (found := WILDCARD.search(path)) else path + "/"


def made_by(command: Command) -> list[str]:
    program, words = command.program, command.arguments
    if program == "cp":
        read = read_arguments(words, _COPYING)
        keeps = read.has("-n", "--no-clobber", "-i", "-u", "--update", "-t", "--target-directory")
        return read.operands[1:] if len(read.operands) == 2 and not keeps else []
    if program == "tar":
        return words[1:2] if words and words[0].lstrip("-").startswith("c") and words[0].endswith("f") else []
    options = _OUTPUTS[program]
    read = read_arguments(words, syntax(" ".join(options)))
    if read.has("-O", "--remote-name") if program == "curl" else program == "wget" and not read.has(*options, "-P"):
        return [word.partition("?")[0].rpartition("/")[2] for word in read.operands if "://" in word]
    return read.values(*options)
