"""Finds what a shell command would run, and what that would destroy. Nothing is ever executed.

Start with `losses_in` below. A script passes through three stages:

1. `parser` turns the text into the tree that `syntax` defines. `words` reads quotes and heredocs for it, and `outline`
   has tree-sitter find the structure. `powershell` makes the same tree from PowerShell and `cmd`.
2. `walker` follows the tree and lists every simple command that may run, as a `Walk`. It uses `expansion` for
   variables, `wrappers` for programs such as `sudo` that run another, and `output` for what a pipe may carry.
   `unknowns` explains how a word holds the parts that are not known until the script runs.
3. `command_rules` and `http_rules` match each command against the packs that `rules` has compiled. `disposable_paths`
   exempts build output and scratch files, and `summaries` words each loss.

`effects` reads the same `Walk` for the call's labels and destinations, with the help of `files` and `network`.
`guarded` keeps it from the gate's own files. For a coding agent, `in_project` joins what `reading` finds that it reads
besides the project, what `shipping` finds that it sends to the project's repository, and its `changes`.
"""

from gate.policy.analyzers.shell.command_rules import Matcher
from gate.policy.analyzers.shell.commands import Command, Redirection, Walk
from gate.policy.analyzers.shell.disposable_paths import CREATES_FILES, DisposablePaths
from gate.policy.analyzers.shell.http_rules import request_losses
from gate.policy.analyzers.shell.requests import CLIENTS, Request, requests_of
from gate.policy.analyzers.shell.rules import Rules, compile_packs
from gate.policy.analyzers.shell.summaries import filled
from gate.policy.analyzers.shell.unknowns import UNKNOWN, UNKNOWN_PART, is_known, located, shown
from gate.policy.analyzers.shell.walker import start_folder, walk
from gate.policy.model import Severity
from gate.policy.project.workspace import Workspace
from gate.policy.text import excerpt
from gate.policy.verdict import Loss

__all__ = [
    "Command",
    "Redirection",
    "Request",
    "Rules",
    "Walk",
    "compile_packs",
    "is_known",
    "located",
    "losses_in",
    "losses_of",
    "requests_of",
    "shown",
    "walk",
]

_MAX_EMBEDDED = 32


def losses_in(command: str, rules: Rules, cwd: str = "") -> list[Loss]:
    """Returns every loss, once. `cwd` is the project's folder, if it is known."""
    return losses_of(walk(command, cwd), rules, cwd)


def losses_of(whole: Walk, rules: Rules, cwd: str = "", home: str = "", known: Workspace | None = None) -> list[Loss]:
    """Works like `losses_in`, for a command that has already been walked. `known` is for a coding agent's project."""
    walks = [whole]
    losses: list[Loss] = []

    def embed(code: str, outer: Command) -> None:
        if len(walks) > _MAX_EMBEDDED:
            walks[-1].unread.append(f"embeds more than {_MAX_EMBEDDED} others")
        else:
            folder = "~" if outer.remote or not is_known(outer.folder) else outer.folder
            walks.append(walk(UNKNOWN_PART.sub("${unknown}", code), folder))

    for walked in walks:
        disposable = DisposablePaths(rules, start_folder(cwd), walked.made, *((home, known) if walked is whole else ()))
        matcher = Matcher(rules, disposable, embed)
        for each in walked.commands:
            found = matcher.losses(each)
            if each.program in CLIENTS:
                for request in requests_of(each, rules.http_by_method):
                    found += request_losses(request, rules)
            if found:
                losses += [_run_on(each.remote, loss) for loss in found] if each.remote else found
            if each.program in CREATES_FILES or each.program == "git":
                disposable.follow(each)
        losses += map(_unread, walked.unread)
    return list(dict.fromkeys(losses))


def _run_on(place: str, loss: Loss) -> Loss:
    where = "On another machine or in a container" if place == UNKNOWN else filled("On {}", lambda _: [place])
    return Loss(loss.severity, f"{where}: {loss.summary}", loss.rule)


def _unread(why: str) -> Loss:
    summary = f"Runs a shell command that {excerpt(why, 160)}, so what it would destroy cannot be checked"
    return Loss(Severity.IRREVERSIBLE, summary, "shell/unreadable")
