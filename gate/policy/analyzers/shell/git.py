"""Reads a git command: its verb, its operands and the folder that it works in."""

from dataclasses import dataclass

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.options import Arguments, read_arguments, syntax
from gate.policy.analyzers.shell.unknowns import located

UNSETTLING = frozenset({"stash", "apply", "am", "reset", "read-tree", "update-index", "mv"})
"""The verbs after which a file may hold uncommitted changes that the conversation did not write."""

_BEFORE_VERB = syntax("-C -c --git-dir --work-tree --namespace --config-env")
_HARMLESS = frozenset({"-C", "--no-pager", "-P", "--no-optional-locks"})
_AFTER_VERB = {
    "checkout": syntax("-b -B --orphan"),
    "switch": syntax("-c --create -C --orphan"),
    "worktree": syntax("-b -B"),
    "clone": syntax("-b --branch -o --origin -c --config --depth --filter --reference --template -j --jobs"),
    "init": syntax("-b --initial-branch --template"),
    "submodule": syntax("-b --branch --name --depth"),
    "config": syntax("-f --file --type"),
    "tag": syntax("-m --message -F --file -u"),
    "push": syntax("-o --push-option --repo"),
}
_TAKES_NO_VALUES = syntax("")
_REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_SSH", "HOME", "XDG_CONFIG")


@dataclass(frozen=True, slots=True)
class GitCommand:
    verb: str
    read: Arguments
    """The words after the verb."""
    folder: str
    is_redirected: bool
    """An option or a variable may point it at another repository or remote."""

    @property
    def operands(self) -> list[str]:
        return self.read.operands

    @property
    def renames_branch(self) -> bool:
        return self.verb == "branch" and self.read.has("-m", "-M", "--move", "-c", "-C", "--copy")


def git_command(command: Command) -> GitCommand | None:
    if command.program != "git":
        return None
    before = read_arguments(command.arguments, _BEFORE_VERB, until_operand=True)
    verb, *rest = before.operands or [""]
    folder = command.folder
    for step in before.values("-C"):
        folder = located(step, folder)
    is_redirected = not _HARMLESS.issuperset(before.options) or any(
        name.startswith(_REDIRECTING_VARIABLES) for name in command.environment
    )
    return GitCommand(verb, read_arguments(rest, _AFTER_VERB.get(verb, _TAKES_NO_VALUES)), folder, is_redirected)
