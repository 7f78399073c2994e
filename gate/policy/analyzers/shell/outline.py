"""Finds a script's structure with tree-sitter-bash, which is given an outline of it.

Given the text itself, the grammar rejects some valid scripts and misreads others without reporting an error. It joins
a line that starts with `\\rm` to the line before, ends a heredoc early, merges neighbouring backticks and overlooks an
indented substitution in a heredoc. Each of those would hide a command, so it sees no words: a simple command, or a
pipeline of them, stands as `c`, and the words at the head of a `for`, a `case` or a function as `w`.
"""

import threading

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from gate.policy.analyzers.shell.syntax import (
    Branches,
    Chain,
    Fallback,
    For,
    Function,
    Group,
    Pattern,
    Pipeline,
    Redirect,
    Redirected,
    Script,
    Statement,
    While,
    Word,
)
from gate.policy.analyzers.shell.unknowns import MAX_DEPTH, Malformed, Unreadable, too_deep

_BASH = Language(tree_sitter_bash.language())
_MAX_STAGES = 64
_CLAUSES = frozenset({"elif_clause", "else_clause", "case_item"})


class _Parsers(threading.local):
    """A parser holds state, so each thread has its own."""

    def __init__(self) -> None:
        self.bash = Parser(_BASH)


_parsers = _Parsers()


def invalid() -> Unreadable:
    return Malformed("is not valid shell syntax")


class Outline:
    __slots__ = (
        "after_command",
        "background",
        "commands",
        "enclosed",
        "heads",
        "open",
        "redirects",
        "source",
        "stages",
    )

    def __init__(self, enclosed: bool) -> None:
        self.enclosed = enclosed
        self.source = bytearray()
        # These hold what each `c` and `w` stands for, and the redirections of compound commands. Each is keyed by the
        # offset at which it ends in the outline.
        self.commands: dict[int, Script] = {}
        self.heads: dict[int, list[Word]] = {}
        self.redirects: dict[int, list[Redirect]] = {}
        self.background: set[int] = set()
        self.after_command = False
        self.open = 0
        self.stages = 0

    def add(self, token: str) -> None:
        self.source += f" {token}".encode()
        self.after_command = False

    def add_commands(self, stages: Script) -> None:
        if self.after_command:
            raise invalid()
        source = self.source
        if self.stages and source.endswith(b" c |"):
            del source[-2:]
            self.commands[len(source)] += stages
        else:
            source += b" c"
            self.commands[len(source)] = stages
        self.after_command = True
        self.stages += len(stages) - 1
        if self.stages >= _MAX_STAGES:
            raise _too_long()

    def add_head(self, words: list[Word]) -> None:
        self.source += b" w"
        self.heads[len(self.source)] = words
        self.after_command = True

    def end_command(self) -> None:
        if self.after_command:
            self.source += b" ;"
            self.after_command = False
            self.stages = 0

    def end_in_background(self) -> None:
        self.background.add(len(self.source))
        self.end_command()

    def end_case(self) -> None:
        self.source = self.source.removesuffix(b" ;")
        self.add(";;")

    def join(self, operator: str) -> None:
        if not self.after_command:
            raise invalid()
        self.stages = self.stages + 1 if operator == "|" else 0
        if self.stages >= _MAX_STAGES:
            raise _too_long()
        self.add(operator)

    def begin(self, token: str) -> None:
        self.open += 1
        if self.open > MAX_DEPTH:
            raise too_deep()
        self.add(token)

    def divide(self, token: str) -> None:
        if not self.open:
            raise invalid()
        self.end_command()
        self.add(token)

    def close(self, token: str, redirects: list[Redirect]) -> None:
        self.divide(token)
        self.open -= 1
        self.after_command = True
        if redirects:
            self.redirects[len(self.source)] = redirects

    def script(self) -> Script:
        if self.open:
            raise invalid()
        self.end_command()
        root = _parsers.bash.parse(bytes(self.source)).root_node
        if root.has_error:
            raise invalid()
        script = self._each(root.named_children)
        # Whatever is left over would never be checked.
        if self.commands or self.heads or self.redirects:
            raise invalid()
        return script

    def _each(self, nodes: list[Node]) -> Script:
        return list(map(self._statement, nodes))

    def _statement(self, node: Node) -> Statement:
        if self.background and node.end_byte in self.background:
            self.background.remove(node.end_byte)
            return Group([self._statement(node)], is_subshell=True)
        kind = node.type
        if kind == "command":
            if not (stages := self.commands.pop(node.end_byte, None)):
                raise invalid()
            return Pipeline(stages) if len(stages) > 1 else stages[0]
        if kind == "list":
            first, *rest = _flattened(node)
            return Chain(self._statement(first), list(map(self._link, rest)))
        if kind == "pipeline":
            return Pipeline(self._each(_flattened(node)))
        if kind in ("word", "extglob_pattern"):
            return Pattern(self._head(node))
        children = node.named_children
        if kind == "function_definition":
            return Function(self._head(children[0])[0], self._statement(children[-1]))
        redirects = self.redirects.pop(node.end_byte, None)
        compound = self._compound(kind, children)
        return Redirected(compound, redirects) if redirects else compound

    def _link(self, node: Node) -> Statement | Fallback:
        statement = self._statement(node)
        return Fallback(statement) if self.source.endswith(b"|| ", 0, node.start_byte) else statement

    def _compound(self, kind: str, children: list[Node]) -> Statement:
        if kind in ("subshell", "compound_statement"):
            return Group(self._each(children), kind == "subshell")
        if kind == "for_statement":
            name, *values = self._head(children[1])
            return For(name, values, self._each(children[-1].named_children))
        if kind == "while_statement":
            return While(self._each(children[:-1]), self._each(children[-1].named_children))
        if kind not in ("if_statement", "case_statement"):
            raise invalid()
        branches: list[Script] = [[]]
        for child in children:
            if child.type in _CLAUSES:
                branches.append(self._each(child.named_children))
            else:
                branches[0].append(self._statement(child))
        return Branches(branches)

    def _head(self, node: Node) -> list[Word]:
        if (words := self.heads.pop(node.end_byte, None)) is None:
            raise invalid()
        return words


def _too_long() -> Unreadable:
    return Unreadable(f"has a pipeline of more than {_MAX_STAGES} commands")


def _flattened(node: Node) -> list[Node]:
    """Returns the members of a list or pipeline, which the grammar nests in pairs."""
    kind, members, waiting = node.type, [], [node]
    while waiting:
        member = waiting.pop()
        if member.type == kind:
            waiting += reversed(member.named_children)
        else:
            members.append(member)
    return members
