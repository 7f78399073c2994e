"""Visits every command that a script may run, without running any."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from gate.policy.shell.commands import Command, Walk
from gate.policy.shell.expanding import Scope
from gate.policy.shell.marks import MOST_CHARACTERS, UNKNOWN, Unreadable, located, too_deep, unknown
from gate.policy.shell.parsing import parse
from gate.policy.shell.running import Runner
from gate.policy.shell.syntax import Script

_MOST_PASSES = 32
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def walk(command: str, cwd: str = "") -> Walk:
    """Never raises: what stopped it is in `unread`, beside the commands found until then."""
    walker = _Walker()
    try:
        if len(command) > MOST_CHARACTERS:
            raise Unreadable(f"is longer than {MOST_CHARACTERS:,} characters")
        if _NOT_TEXT.search(command):
            raise Unreadable("holds a NUL or is not valid Unicode")
        scope = Scope(start_folder(cwd))
        walker.run(parse(command.replace("\r\n", "\n")), scope, None)
        walker.visit_uncalled(scope)
    except Unreadable as problem:
        walker.walk.unread.append(str(problem))
    except RecursionError:
        walker.walk.unread.append(str(too_deep()))
    return walker.walk


def start_folder(cwd: str) -> str:
    return located(_NOT_TEXT.sub("", cwd).replace("\\", "/") or ".", ".")


@contextmanager
def _perhaps(scope: Scope) -> Iterator[None]:
    """After commands that may not run, whatever they replaced has one of two values, so it is unknown."""
    variables, folder = scope.variables.copy(), scope.folder
    yield
    if scope.variables != variables:
        for name, values in variables.items():
            if scope.variables.get(name) != values:
                scope.variables[name] = [unknown(name)]
    if scope.folder != folder and not (folder == "." or scope.folder.startswith(folder + "/")):
        scope.folder = UNKNOWN


class _Walker(Runner):
    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[str, tuple[Node, Script]] = {}
        self.uncalled: dict[int, tuple[Node, Script]] = {}
        self.calling: set[str] = set()
        self.passes = 1

    def run(self, script: Script, scope: Scope, stdin: str | None) -> str:
        self.descend()
        output = self._each(script.root.named_children, script, scope, stdin)
        self.depth -= 1
        return output

    def call(self, words: list[str], scope: Scope, stdin: str | None) -> str | None:
        name = words[0]
        if name not in self.functions or name in self.calling:
            return None
        body, script = self.functions[name]
        self.uncalled.pop(body.id, None)
        self.calling.add(name)
        outer, scope.variables["@"] = scope.values("@"), words[1:]
        with _perhaps(scope):
            output = self._node(body, script, scope, stdin)
        scope.variables["@"] = outer
        self.calling.remove(name)
        return output

    def visit_uncalled(self, scope: Scope) -> None:
        """The shell may outlive this script, and a later one may call them."""
        visited = set()
        while self.uncalled:
            key, (body, script) = self.uncalled.popitem()
            if key not in visited:
                visited.add(key)
                self._node(body, script, scope.copy(), None)

    def _each(self, nodes: Sequence[Node], script: Script, scope: Scope, stdin: str | None) -> str:
        return "".join([self._node(node, script, scope, stdin) for node in nodes])

    def _node(self, node: Node, script: Script, scope: Scope, stdin: str | None) -> str:
        kind = node.type
        if kind == "command":
            simple = script.simples.get(node.start_byte)
            if simple is None or node.end_byte - node.start_byte != 1:
                raise Unreadable("is not valid shell syntax")
            return self.simple(simple, scope, stdin)
        if kind == "list":
            return self._list(node, script, scope, stdin)
        if kind == "pipeline":
            for stage in _flattened(node):
                stdin = self._node(stage, script, scope.copy(), stdin)
            return stdin or ""
        if kind == "function_definition":
            name = self.text(script.simples[node.start_byte].words[0], scope)
            body = node.named_children[-1]
            self.functions[name] = self.uncalled[body.id] = body, script
            return ""
        if (redirects := script.redirects.get(node.end_byte)) is None:
            return self._compound(node, script, scope, stdin)
        redirections, stdin, outputs = self.redirected(redirects, scope, stdin)
        self.walk.commands.append(Command("{", [], redirections, stdin, scope.folder, scope.remote, {}))
        return self.write(outputs, self._compound(node, script, scope, stdin), scope)

    def _list(self, node: Node, script: Script, scope: Scope, stdin: str | None) -> str:
        first, *rest = _flattened(node)
        output = self._node(first, script, scope, stdin)
        with _perhaps(scope):
            return output + self._each(rest, script, scope, stdin)

    def _compound(self, node: Node, script: Script, scope: Scope, stdin: str | None) -> str:
        self.descend()
        kind, children = node.type, node.named_children
        if kind in ("subshell", "compound_statement"):
            output = self._each(children, script, scope.copy() if kind == "subshell" else scope, stdin)
        elif kind == "for_statement":
            output = self._loop(children, script, scope, stdin)
        elif kind == "while_statement":
            output = self._while(children, script, scope, stdin)
        else:
            output = self._branches(children, script, scope, stdin)
        self.depth -= 1
        return output

    def _branches(self, children: list[Node], script: Script, scope: Scope, stdin: str | None) -> str:
        own = [child for child in children if child.type not in ("elif_clause", "else_clause", "case_item")]
        with _perhaps(scope):
            outputs = []
            for child in own:
                if child.type in ("word", "extglob_pattern"):
                    self.fields(script.simples[child.start_byte].words, scope)
                else:
                    outputs.append(self._node(child, script, scope, stdin))
        for child in children[len(own) :]:
            outputs.append(self._branches(child.named_children, script, scope, stdin))
        return "".join(outputs)

    def _loop(self, children: list[Node], script: Script, scope: Scope, stdin: str | None) -> str:
        variable, *words = script.simples[children[1].start_byte].words
        name = self.text(variable, scope)
        values = [unknown(name) if value == UNKNOWN else value for value in self.fields(words, scope)]
        outputs = []
        with self._repeated(values, unknown(name)) as passes, _perhaps(scope):
            for value in passes:
                scope.set(name, [value])
                outputs.append(self._each(children[-1].named_children, script, scope, stdin))
        return "".join(outputs)

    def _while(self, children: list[Node], script: Script, scope: Scope, stdin: str | None) -> str:
        """The condition gets one line of the input on each pass, as `read` does."""
        outputs = []
        with self._repeated((stdin or "").splitlines(), UNKNOWN) as passes, _perhaps(scope):
            for line in passes:
                self._each(children[:-1], script, scope, line)
                outputs.append(self._each(children[-1].named_children, script, scope, stdin))
        return "".join(outputs)

    @contextmanager
    def _repeated(self, values: list[str], otherwise: str) -> Iterator[list[str]]:
        """A short loop is followed once for each value, and a long one once with an unknown value."""
        before = self.passes
        if not values or before * len(values) > _MOST_PASSES:
            values = [otherwise]
        self.passes *= len(values)
        yield values
        self.passes = before


def _flattened(node: Node) -> list[Node]:
    """The members of a list or pipeline, which the grammar nests in pairs."""
    kind, members, waiting = node.type, [], [node]
    while waiting:
        member = waiting.pop()
        if member.type == kind:
            waiting += reversed(member.named_children)
        else:
            members.append(member)
    return members
