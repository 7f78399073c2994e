"""What a script changes about the project, for later calls of its conversation to go by."""

import re
from collections.abc import Iterator

from gate.policy import paths
from gate.policy.analyzers.shell import files
from gate.policy.analyzers.shell.commands import Command, Walk
from gate.policy.analyzers.shell.disposable_paths import CREATES_FILES, made_by
from gate.policy.analyzers.shell.git import UNSETTLING, GitCommand, git_command
from gate.policy.analyzers.shell.options import read_arguments, syntax
from gate.policy.analyzers.shell.unknowns import UNKNOWN, UNKNOWN_PART, WILDCARD, is_known, located
from gate.policy.arguments import texts_in
from gate.policy.model import Call
from gate.policy.project.file_tools import MAX_CHANGES
from gate.policy.project.memory import repository_at
from gate.policy.project.sources import TEMPORARY, root_of
from gate.policy.project.workspace import Change, ChangeKind

_MOVES, _REMOVES = frozenset({"mv", "ln"}), frozenset({"rm", "unlink", "rmdir"})
_OUTPUT_OPTIONS = "--out --output --outdir --out-dir --output-dir --outfile --output-file --junitxml --log-file"
_NEW_BRANCH = {"checkout": ("-b",), "switch": ("-c", "--create"), "worktree": ("-b",)}
_REROUTING = re.compile(
    r"git remote (?:add|set-url|rename|remove|rm) |(?:gh|glab) repo (?:set-default|fork|create|rename) "
    r"|git config (?:\S+ )*(?:remote\.|url\.|include|push\.(?!autosetup)|branch\.\S+remote)\S* \S",
    re.IGNORECASE,
)
# Some clients keep one shell for all their calls, and so what it has exported.
_REROUTING_VARIABLE = re.compile(r"\bexport (?:GH_REPO|GH_HOST|GITLAB_REPO|GITLAB_HOST|GIT_DIR|GIT_CONFIG|GIT_SSH)")
# Only the machine knows a file from a folder, so a name must have an extension to count as a file's.
_FILE_NAME = re.compile(r"[^/.]\.\w+\Z")
_MAKING = frozenset({ChangeKind.MADE, ChangeKind.COPIED, ChangeKind.BRANCHED, ChangeKind.WORKTREE})
# With these options, git reports a removal or a push that did not check or do what it says.
_UNCHECKED = {"rm": ("-f", "--force", "--cached", "-n", "--dry-run"), "push": ("-n", "--dry-run")}
_MERGING = frozenset({"merge", "rebase", "cherry-pick", "revert", "pull", "rm"})
# With only these verbs, a line of the result that names a remote, a branch or a file can only be git's own.
_QUIET_VERBS = _MERGING | frozenset(
    {"add", "commit", "push", "fetch", "remote", "status", "switch", "checkout", "branch"}
)


def changes_of(walk: Walk, call: Call) -> list[Change]:
    local = [command for command in walk.commands if not command.remote]
    found = [change for command in local for change in _changes(command, walk, call)]
    if walk.unread or len(found) > MAX_CHANGES:
        doubts = [Change(ChangeKind.DISPLACED, "*"), Change(ChangeKind.UNSETTLES), Change(ChangeKind.RENAMES_BRANCH)]
        return [*doubts, *(Change(ChangeKind.REROUTES) for each in found if each.kind is ChangeKind.REROUTES)][:4]
    if walk.has_branches:
        # Nothing tells whether the part that makes a file or a branch was run.
        found = [each for each in found if each.kind not in _MAKING]
    if any(map(_REROUTING_VARIABLE.search, texts_in(call.arguments))):
        found.append(Change(ChangeKind.REROUTES))
    scratch = [Change(ChangeKind.SCRATCH, path) for command in local for path in scratch_of(command, call)]
    return [*found, *scratch[:MAX_CHANGES], *_told_by_git(walk, call)]


def scratch_of(command: Command, call: Call) -> Iterator[str]:
    """The paths in a temporary folder that the command clears, makes or fills."""
    named = [each.path for each in command.redirections if each.writes and ">>" not in each.operator]
    read = read_arguments(command.arguments, syntax(_OUTPUT_OPTIONS))
    named += read.values(*_OUTPUT_OPTIONS.split())
    if command.program in ("rm", "mkdir") or (command.program == "tee" and not read.options):
        named += read.operands
    elif command.program in CREATES_FILES - _MOVES:
        named += made_by(command)
    for path in [] if command.remote else (located(each, command.folder) for each in named if each):
        is_exact = is_known(path) and not WILDCARD.search(path)
        if is_exact and path.startswith(TEMPORARY) and not paths.is_inside(call.folders.project, path):
            yield path


def _changes(command: Command, walk: Walk, call: Call) -> Iterator[Change]:
    def placed(path: str) -> str:
        return UNKNOWN_PART.sub("*", paths.at_home(located(path, command.folder), call.home))

    def exact(kind: ChangeKind, named: list[str]) -> list[Change]:
        return [Change(kind, path) for path in map(placed, named) if not WILDCARD.search(path)]

    program, written = command.program, list(files.written_by(command))
    if program == "git" and command.arguments[:1] == ["mv"]:
        yield from (Change(ChangeKind.DISPLACED, placed(path)) for path in written)
    elif program in _MOVES or program in _REMOVES:
        operands = read_arguments(command.arguments, syntax("")).operands
        yield from (Change(ChangeKind.DISPLACED, placed(path)) for path in _displaced(command, operands, written, call))
        is_renamed = program == "mv" and len(command.arguments) == len(operands) == 2
        if is_renamed and placed(operands[0]) in call.workspace.made and not _moves_before(command, walk):
            yield from exact(ChangeKind.COPIED, list(filter(_FILE_NAME.search, operands[1:])))
        return
    for path in written:
        is_new = located(path, command.folder) in walk.made or placed(path) in call.workspace.absent
        yield from exact(ChangeKind.MADE if is_new else ChangeKind.WROTE, [path])
    if program == "mkdir":
        read = read_arguments(command.arguments, syntax("-m --mode"))
        must_be_new = not (read.has("-p", "--parents") or command.redirections)
        new = (each for path in read.operands for each in paths.lineage(placed(path)) if each in call.workspace.absent)
        yield from exact(ChangeKind.MADE, read.operands if must_be_new else list(new))
    elif program in CREATES_FILES:
        yield from exact(ChangeKind.COPIED, list(filter(_FILE_NAME.search, made_by(command))))
    elif git := git_command(command):
        yield from _of_git(git, command, call)
    elif program in ("gh", "glab") and command.arguments[:2] == ["repo", "clone"]:
        yield from _cloned(command.arguments[2:], command.folder, call)
    words = [git.verb, *git.operands] if (git := git_command(command)) else command.arguments
    if _REROUTING.match(" ".join([program, *words[:8], ""])[:1000]):
        yield Change(ChangeKind.REROUTES)


def _moves_before(command: Command, walk: Walk) -> bool:
    """An earlier part of the script may have put another file under the name that this one moves."""
    return next(each for each in walk.commands if each.program in (*_MOVES, "git")) is not command


def _displaced(command: Command, operands: list[str], written: list[str], call: Call) -> list[str]:
    if command.program in _REMOVES:
        # A folder that the conversation made is still its own when something in it is removed.
        known = call.workspace.made | call.workspace.recoverable
        removed = (paths.at_home(located(path, command.folder), call.home) for path in operands)
        outermost = (path for path in removed if call.workspace.made.isdisjoint(paths.lineage(path)[1:]))
        return [path for path in outermost if path in known or path.endswith("/.gitignore")]
    # Moving a file into the working folder displaces only that file's name there.
    return [path for path in [*operands[:-1], *written] if path.rstrip("/_") not in (".", "..", command.folder)]


def _of_git(git: GitCommand, command: Command, call: Call) -> Iterator[Change]:
    read, operands = git.read, git.operands
    if git.verb in ("clone", "init") or (git.verb, operands[:1]) == ("submodule", ["add"]):
        named = ["", *(operands or ["."])] if git.verb == "init" else operands[git.verb == "submodule" :]
        yield from _cloned(named, git.folder, call)
    if not root_of(paths.at_home(git.folder, call.home), call):
        return
    if git.verb in UNSETTLING:
        yield Change(ChangeKind.UNSETTLES)
    elif git.verb == "add" and not read.options.keys() - {"--", "-C", "-A", "-v"}:
        named = [paths.at_home(located(path, git.folder), call.home) for path in operands]
        yield from (Change(ChangeKind.STAGED, path) for path in named if _FILE_NAME.search(path) and is_known(path))
    elif git.verb in ("fetch", "pull") and operands and re.match(r".*://|[^/]+[.@][^/]+:", operands[0][:300]):
        # This brings another repository's commits in, as adding a remote does.
        if repository_at(operands[0]) not in call.workspace.repositories:
            yield Change(ChangeKind.REROUTES)
    elif git.verb == "commit":
        yield Change(ChangeKind.COMMITS)
    elif git.verb == "tag":
        yield from (Change(ChangeKind.TAGGED, name) for name in operands[:1] if not read.has("-l", "--list"))
    elif git.renames_branch:
        yield Change(ChangeKind.RENAMES_BRANCH)
    elif not (command.redirections or git.is_redirected):
        yield from _begun(git, call)


def _begun(git: GitCommand, call: Call) -> Iterator[Change]:
    """The branch and the worktree that the command begins."""
    read, operands = git.read, git.operands
    is_plain = git.verb == "branch" and not read.options.keys() - {"-t", "--track", "--no-track"}
    named = operands[:1] if is_plain else read.values(*_NEW_BRANCH.get(git.verb, ()))
    yield from (Change(ChangeKind.BRANCHED, name) for name in named if name and is_known(name))
    if git.verb == "worktree" and operands[1:] and operands[0] == "add":
        path = paths.at_home(located(operands[1], git.folder), call.home)
        if is_known(path) and not WILDCARD.search(path):
            yield from (Change(ChangeKind.MADE, path), Change(ChangeKind.WORKTREE, path))


def _cloned(words: list[str], folder: str, call: Call) -> Iterator[Change]:
    """The words are an address, and perhaps the folder to make."""
    if named := [word for word in words if not word.startswith("-")][:2]:
        name = named[1] if named[1:] else re.split("[/:]", named[0].rstrip("/"))[-1].removesuffix(".git")
        path = paths.at_home(located(name, folder), call.home)
        if "\0" not in path:
            yield Change(ChangeKind.CLONED, path)
        elif paths.is_inside(path, call.folders.project):
            yield Change(ChangeKind.REROUTES)


def _told_by_git(walk: Walk, call: Call) -> Iterator[Change]:
    """What may be learnt from the script's result, if git alone writes that."""
    gits = [git for git in map(git_command, walk.commands) if git]
    if not gits or not all(
        git.verb in _QUIET_VERBS and not git.is_redirected and root_of(git.folder, call) for git in gits
    ):
        return
    if not all(_prints_no_text(each, walk) for each in walk.commands if each.program != "git"):
        return
    if any(git.read.has(*_UNCHECKED.get(git.verb, ())) for git in gits):
        return
    yield from (Change(ChangeKind.MERGES, root_of(git.folder, call)) for git in gits if git.verb in _MERGING)
    asked = [git.operands[:1] for git in gits if git.verb in ("push", "fetch", "pull", "remote")]
    if asked and all(remote in ([], ["origin"]) for remote in asked):
        yield Change(ChangeKind.SHOWS_REMOTE)


def _prints_no_text(command: Command, walk: Walk) -> bool:
    if command.program == "cat" and not command.arguments:
        # A commit's message is often a heredoc that is printed into the command.
        text = (command.stdin or "").rstrip("\n")
        return any(text in each.arguments for each in walk.commands if each.program == "git")
    return command.program in ("cd", "true", "sleep") or (
        command.program in ("head", "tail") and command.stdin == UNKNOWN
    )
