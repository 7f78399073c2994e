"""A script as it was written, before any variable is resolved."""

import re
from dataclasses import dataclass
from typing import TypeAlias

ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*+)(\[[^]]*+\])?(\+?)=")


@dataclass(slots=True)
class Quoted:
    text: str


@dataclass(slots=True)
class Parameter:
    """`$name` or `${name…}`. Arithmetic is one without a name."""

    name: str
    quoted: bool
    rest: "list[Part] | None" = None


@dataclass(slots=True)
class Substitution:
    script: "Script"
    quoted: bool
    as_file: bool = False


@dataclass(slots=True)
class Array:
    items: "list[Word]"


Part: TypeAlias = str | Quoted | Parameter | Substitution | Array
Word: TypeAlias = str | list[Part]
"""A word is a plain string, without its quotes, if there is nothing in it to expand."""


@dataclass(slots=True)
class Redirect:
    descriptor: str
    operator: str
    target: Word
    """The file's name or, for a heredoc, its body."""


@dataclass(slots=True)
class Plain:
    """A simple command with nothing to assign, expand or redirect.

    Most commands are plain, so they have a fast path.
    """

    words: list[str]
    size: int


@dataclass(slots=True)
class Simple:
    words: list[Word]
    redirects: list[Redirect]


@dataclass(slots=True)
class Pipeline:
    stages: "Script"


@dataclass(slots=True)
class Chain:
    """Commands joined by `&&` and `||`."""

    first: "Statement"
    rest: "list[Statement | Fallback]"


@dataclass(slots=True)
class Fallback:
    """What follows `||` in a chain."""

    body: "Statement"


@dataclass(slots=True)
class Group:
    body: "Script"
    is_subshell: bool


@dataclass(slots=True)
class Branches:
    """An `if` or a `case`. Each branch starts with its condition or its patterns."""

    branches: "list[Script]"


@dataclass(slots=True)
class Pattern:
    """The subject of a `case`, or what it is compared with: expanded, and not run."""

    words: list[Word]


@dataclass(slots=True)
class For:
    name: Word
    values: list[Word]
    body: "Script"


@dataclass(slots=True)
class While:
    condition: "Script"
    body: "Script"


@dataclass(slots=True, eq=False)
class Function:
    name: Word
    body: "Statement"


@dataclass(slots=True)
class Redirected:
    body: "Statement"
    redirects: list[Redirect]


Compound: TypeAlias = Group | Branches | For | While | Redirected
Statement: TypeAlias = Plain | Simple | Pipeline | Chain | Pattern | Function | Compound
Script: TypeAlias = list[Statement]
