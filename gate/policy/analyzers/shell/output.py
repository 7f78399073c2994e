"""What a few commands print, since that may become another command's code or arguments."""

import base64
import re
from collections.abc import Callable

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.find import read_find
from gate.policy.analyzers.shell.unknowns import FILE_TEXT, MAX_CHARACTERS, UNCOMMITTED, UNKNOWN, is_known
from gate.policy.analyzers.shell.words import unescaped

_CONVERSION = re.compile(r"(%%|%[-+ #0-9.]*+[a-zA-Z])")
_COMMITS = re.compile(r"\w\.\.|[~^]|^[0-9a-f]{7,40}$")
_ECHO_FLAGS = re.compile("-[neE]+")
_REWRITES = re.compile("-[a-zA-Z]*[orRlc][a-zA-Z]*")
# What these programs print for `eval` is not checked, just as a script in a file is not.
_SET_UP_A_SHELL = (
    "ssh-agent pyenv rbenv nodenv goenv direnv conda mamba micromamba brew fnm mise opam dircolors starship zoxide "
    "minikube docker-machine keychain luarocks pixi"
)


def _operands(command: Command) -> list[str]:
    return [word for word in command.arguments if word == "-" or not word.startswith("-")]


def _echo(command: Command) -> str:
    words = command.arguments
    start = 0
    while start < len(words) and _ECHO_FLAGS.fullmatch(words[start]):
        start += 1
    text = " ".join(words[start:])
    flags = "".join(words[:start])
    return (unescaped(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(command: Command) -> str:
    template, *values = command.arguments[command.arguments[:1] == ["--"] :] or [""]
    if len(template) * len(values) > MAX_CHARACTERS:
        return UNKNOWN
    pieces = _CONVERSION.split(unescaped(template))
    values.reverse()
    printed = []
    while True:
        left = len(values)
        for at, piece in enumerate(pieces):
            if at % 2 == 0 or piece == "%%":
                printed.append("%" if at % 2 else piece)
            elif values:
                printed.append(unescaped(values.pop()) if piece == "%b" else values.pop())
        if len(values) in (0, left):
            return "".join(printed)


def _cat(command: Command) -> str:
    if command.stdin is None and not command.written:
        return FILE_TEXT
    stdin = FILE_TEXT if command.stdin is None else command.stdin
    texts = [stdin if name == "-" else command.written.get(name, FILE_TEXT) for name in _operands(command) or ["-"]]
    return "".join(texts) if sum(map(len, texts)) <= MAX_CHARACTERS else UNKNOWN


def _base64(command: Command) -> str:
    if command.stdin and is_known(command.stdin) and not {"-d", "-D", "--decode"}.isdisjoint(command.arguments):
        try:
            return base64.b64decode(command.stdin).decode().replace("\0", "")
        except ValueError:
            return UNKNOWN
    return UNKNOWN


def _filter(command: Command) -> str:
    """A filter prints some of the lines that it reads. Assuming that it prints all of them is the stricter reading."""
    if command.stdin is None or command.stdin == UNKNOWN:
        return UNKNOWN
    searches = has_pattern_to_come = command.program in ("grep", "egrep")
    for word in command.arguments:
        if word[:1] == "-" and word != "-":
            if searches and _REWRITES.fullmatch(word):
                return UNKNOWN
        elif not word.isdigit():
            if not has_pattern_to_come:
                return UNKNOWN
            has_pattern_to_come = False
    return command.stdin


def _git(command: Command) -> str:
    words = command.arguments
    if words == ["rev-parse", "--show-toplevel"]:
        return command.folder
    if "--name-only" in words or "ls-files" in words:
        # The output is spelled as a path, so that `git checkout $(…)` is not taken for a change of branch.
        return f"./{UNKNOWN}"
    return UNCOMMITTED if words[:1] == ["diff"] and not any(map(_COMMITS.search, words)) else UNKNOWN


def _ls(command: Command) -> str:
    names = _operands(command)
    if names and ("-d" in command.arguments or all(re.search(r"\*\.\w+$", name) for name in names)):
        return "\n".join(names)
    return UNKNOWN


def _find(command: Command) -> str:
    search = read_find(command.arguments)
    return UNKNOWN if search.commands or "-printf" in search.expression else "\n".join(search.paths)


_PRINTERS: dict[str, Callable[[Command], str]] = {
    **dict.fromkeys(["grep", "egrep", "sort", "uniq", "head", "tail", "tac"], _filter),
    **dict.fromkeys(["tee", "envsubst"], lambda command: command.stdin or UNKNOWN),
    **dict.fromkeys(["", ":", "true", "false", "cd", "set", "export", "sleep"], lambda command: ""),
    **dict.fromkeys(_SET_UP_A_SHELL.split(), lambda command: FILE_TEXT),
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "base64": _base64,
    "pwd": lambda command: command.folder,
    "mktemp": lambda command: f"/tmp/tmp.{UNKNOWN}",
    "which": lambda command: "\n".join(_operands(command)),
    "git": _git,
    "ls": _ls,
    "find": _find,
}


def printed_by(command: Command) -> str:
    printer = _PRINTERS.get(command.program)
    return printer(command) if printer else UNKNOWN
