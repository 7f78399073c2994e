"""A script as it was written, before any variable is resolved."""

from dataclasses import dataclass, field
from typing import TypeAlias

from tree_sitter import Node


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
"""Plain text if there is nothing to expand."""


@dataclass(slots=True)
class Redirect:
    descriptor: str
    operator: str
    target: Word
    """For a heredoc, its body."""


@dataclass(slots=True)
class Simple:
    """A simple command, or the words at the head of a `for`, a `case` or a function."""

    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Script:
    root: Node
    simples: dict[int, Simple]
    """By where their stand-in starts in the tree."""
    redirects: dict[int, list[Redirect]]
    """Those of compound commands, by where the command ends in the tree."""
