"""Keeps each command of a script away from the gate's own files. One that only reads may name the client's settings."""

import re

from gate.policy import guard
from gate.policy.analyzers.shell.commands import Command, Walk
from gate.policy.analyzers.shell.git import git_command
from gate.policy.analyzers.shell.options import word_set
from gate.policy.analyzers.shell.unknowns import is_known, located
from gate.policy.model import Call

_REMOVES = frozenset({"rm", "mv", "chmod", "chown", "ln", "trash"})
# The files that their redirections write are checked with all other written files.
_READERS = word_set(
    "{ [ [[ bat cat cd cmp diff echo egrep file grep head jq less ls nl printf rg stat tail test true wc"
)
_READING_VERBS = word_set("add blame check-ignore commit diff grep log ls-files show status")
_SHELLS = frozenset({"sh", "bash", "zsh"})
_SED_LINES = re.compile(r"-n|[\d,$]+p|[~/.][^\s;]*")


def check_script(walk: Walk, call: Call) -> None:
    for_reading, is_unclear = guard.for_reading(call), bool(walk.unread)
    for command in walk.commands:
        only_reads = _only_reads(command)
        if not command.remote:
            guard.check_program(command.program, command.arguments)
            words = [word.rpartition("=")[2].removeprefix("@") for word in command.arguments if "\n" not in word]
            words += [each.path for each in command.redirections]
            named = (located(word, command.folder) for word in words if word)
            guard.check_paths(for_reading if only_reads else call, named, whole_folders=command.program in _REMOVES)
        if call.readable:
            texts = [] if only_reads else [*command.arguments, *command.environment.values()]
            texts += [each.path for each in command.redirections if each.writes]
            # A word that is not known may be a name that another part of the script printed.
            is_unclear |= not all(map(is_known, texts))
            given = [] if only_reads else [command.stdin, *command.written.values()]
            guard.check_settings(call, [texts, given])
    if is_unclear:
        guard.check_settings(call, call.arguments)


def _only_reads(command: Command) -> bool:
    program, words = command.program, command.arguments
    if git := git_command(command):
        return git.verb in _READING_VERBS and not git.is_redirected and not git.read.has("--output", "-O")
    if program in _SHELLS:
        # Its code is followed as commands of its own.
        return len(words) == 2 and words[0] in ("-c", "-lc")
    if program == "sed":
        return all(map(_SED_LINES.fullmatch, words))
    return program in _READERS or (program == "gh" and words[:1] in (["pr"], ["issue"]))
