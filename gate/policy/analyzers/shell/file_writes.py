"""Presents each write to a file as a command of the program `>`, with flags that say what is known about it."""

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.output import printed_by

_NOTHING_OF_WORTH = (["/dev/null"], ["/dev/zero"], ["/dev/urandom"], ["/dev/random"])
_ECHOES = frozenset({"", ":", "true", "echo", "printf"})
_READS_ITS_OPERANDS = frozenset(
    {"cat", "tac", "head", "tail", "sort", "uniq", "shuf", "cut", "paste", "join", "nl", "fmt", "column", "iconv"}
    | {"grep", "egrep", "rg", "sed", "awk", "gawk", "jq", "yq", "xmllint", "base64", "expand", "rev"}
)


def writes_of(command: Command) -> list[Command]:
    writes = []
    for operator, path in command.redirections:
        if ">" in operator and path != "/dev/null":
            writes.append(_write(command, [] if ">>" in operator else _flags(command, path), [path]))
    if command.program == "tee" and command.stdin == "" and not any(word[:1] == "-" for word in command.arguments):
        writes.append(_write(command, ["--empty"], command.arguments))
    return writes


def _write(command: Command, flags: list[str], paths: list[str]) -> Command:
    return Command(">", [*flags, "--", *paths], [], None, command.folder, command.remote, {}, {})


def _flags(command: Command, path: str) -> list[str]:
    program, words = command.program, command.arguments
    if (program in _ECHOES and not printed_by(command).strip()) or (program == "cat" and words in _NOTHING_OF_WORTH):
        return ["--empty"]
    if (path in words and program in _READS_ITS_OPERANDS) or ("<", path) in command.redirections:
        # The shell empties the file before the program reads it.
        return ["--input"]
    if program == "git" and any(word.endswith((f":{path}", f":./{path}")) for word in words):
        return ["--committed"]
    return []
