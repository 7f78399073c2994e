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
    """With code or a file, its positional parameters."""
    code: str | None = None
    file: str | None = None
    folder: str = ""
    remote: str = ""
    """The host or container that runs it, which may be unknown."""
    environment: dict[str, str] = field(default_factory=dict)


Unwrap = Callable[[Sequence[str], str | None], Iterable[InnerCommand]]
"""From the program's arguments and standard input."""


@dataclass(frozen=True, slots=True)
class Prefix:
    """Takes options, then a fixed number of operands, then the command."""

    how: Syntax
    skips: int = 0
    inert: str = ""
    """Flags with which it runs nothing."""
    chdir: str = ""
    login: str = ""
    """Flags with which it starts in a home folder."""
    code: str = ""
    """Options whose value is shell code."""
    joins: bool = False
    """It joins the words and gives them to a shell."""
    remote: bool = False
    shell: str = ""
    """With no command it starts a shell: always (`*`), or with one of these flags."""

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
    """The command is all that follows one of these words."""

    def unwrap(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
        for at, word in enumerate(arguments):
            if word in markers:
                yield InnerCommand(arguments[at + 1 :], remote=UNKNOWN if remote else "")
                return

    return unwrap


def code_in(names: str, *, remote: bool = False) -> Unwrap:
    """The value of each of these options is shell code."""
    how = syntax(names)
    return lambda arguments, stdin: [
        InnerCommand(code=code, remote=UNKNOWN if remote else "")
        for code in read_arguments(arguments, how).values(*names.split())
    ]


def each_operand(values: str) -> Unwrap:
    """Each operand is shell code."""
    how = syntax(values)
    return lambda arguments, stdin: [InnerCommand(code=code) for code in read_arguments(arguments, how).operands]


def as_program(name: str) -> Unwrap:
    """It is another program under a different name."""
    return lambda arguments, stdin: [InnerCommand([name, *arguments[list(arguments[:1]) == ["--"] :]])]


def either(*ways: Unwrap) -> Unwrap:
    return lambda arguments, stdin: [inner for way in ways for inner in way(arguments, stdin)]
