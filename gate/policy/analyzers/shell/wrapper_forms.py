"""The usual ways in which a program takes a command to run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gate.policy.analyzers.shell.options import Syntax, read_arguments, syntax
from gate.policy.analyzers.shell.unknowns import UNKNOWN

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


@dataclass(slots=True)
class InnerCommand:
    """A command as words, as shell code, or as the name of a script."""

    words: Sequence[str] = ()
    """The command's words or, with `code` or `file`, the script's positional parameters."""
    code: str | None = None
    file: str | None = None
    folder: str = ""
    remote: str = ""
    """The host or container that runs it, which may be unknown."""
    environment: dict[str, str] = field(default_factory=dict)
    language: str = "bash"
    """That of `code`."""


Unwrap = Callable[[Sequence[str], str | None], Iterable[InnerCommand]]
"""Finds the inner commands from a wrapper's arguments and standard input."""


@dataclass(frozen=True, slots=True)
class Prefix:
    """A wrapper that takes options, then a fixed number of operands, then the command, as `timeout 5 ls` does."""

    how: Syntax
    skips: int = 0
    inert: str = ""
    """The flags with which the wrapper runs nothing."""
    chdir: str = ""
    login: str = ""
    """The flags with which the wrapper starts in a home folder."""
    code: str = ""
    """Options whose value is shell code."""
    joins: bool = False
    """The wrapper joins the words and gives them to a shell, as `ssh` does."""
    remote: bool = False
    shell: str = ""
    """The flags with which the wrapper starts a shell when it has no command. `*` means that it always does."""

    def __call__(self, arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
        read = read_arguments(arguments, self.how, until_operand=True)
        place = read.operands[0] if self.skips and read.operands else ""
        for _ in range(self.skips):
            later = read_arguments(read.operands[1:], self.how, until_operand=True)
            read.operands = later.operands
            read.options |= later.options
        if read.options and read.has("--help", *self.inert.split()):
            return
        words = read.operands
        folder = read.last(*self.chdir.split()) or ("~" if read.has(*self.login.split()) else "")
        inner = InnerCommand(folder=folder, remote=(place or UNKNOWN) if self.remote else "")
        for at, word in enumerate(words):
            if _ASSIGNMENT.match(word):
                name, _, inner.environment[name] = word.partition("=")
            elif word != "-":
                inner.words = words[at:]
                break
        if code := read.values(*self.code.split()):
            inner.code, inner.words = " ".join([*code, *inner.words]), ()
        elif self.joins and words:
            inner.code, inner.words = " ".join(words), ()
        elif not inner.words and (self.shell == "*" or read.has(*self.shell.split())):
            inner.words = ["sh"]
        yield inner


def prefix(values: str = "") -> Prefix:
    return Prefix(syntax(values))


def subcommands(values: str, table: dict[str, Unwrap]) -> Unwrap:
    how = syntax(values)

    def unwrap(arguments: Sequence[str], stdin: str | None) -> Iterable[InnerCommand]:
        if table.keys().isdisjoint(arguments):
            return ()
        words = read_arguments(arguments, how, until_operand=True).operands
        return table[words[0]](words[1:], stdin) if words and words[0] in table else ()

    return unwrap


def after(*markers: str, remote: bool = False) -> Unwrap:
    """Describes a wrapper whose command is everything after one of these words."""

    def unwrap(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
        for at, word in enumerate(arguments):
            if word in markers:
                yield InnerCommand(arguments[at + 1 :], remote=UNKNOWN if remote else "")
                return

    return unwrap


def code_in(names: str, *, remote: bool = False) -> Unwrap:
    """Describes a wrapper that takes shell code as the value of these options."""
    how = syntax(names)
    return lambda arguments, stdin: [
        InnerCommand(code=code, remote=UNKNOWN if remote else "")
        for code in read_arguments(arguments, how).values(*names.split())
    ]


def each_operand(values: str) -> Unwrap:
    """Describes a wrapper that takes shell code in each operand."""
    how = syntax(values)
    return lambda arguments, stdin: [InnerCommand(code=code) for code in read_arguments(arguments, how).operands]


def as_program(name: str) -> Unwrap:
    """Describes a wrapper that runs the named program with its own arguments."""
    return lambda arguments, stdin: [InnerCommand([name, *arguments[list(arguments[:1]) == ["--"] :]])]


def either(*ways: Unwrap) -> Unwrap:
    return lambda arguments, stdin: [inner for way in ways for inner in way(arguments, stdin)]
