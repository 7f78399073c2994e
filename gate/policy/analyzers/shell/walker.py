"""Visits every command that a script may run, without running any.

The walker is one object in three layers: `Expander` expands words, `CommandWalker` follows simple commands, and
`_Walker` adds pipelines, branches, loops and functions.
"""

import re

from gate.policy.analyzers.shell.commands import Command, Walk
from gate.policy.analyzers.shell.expansion import Scope
from gate.policy.analyzers.shell.simple_command import PARSERS, CommandWalker
from gate.policy.analyzers.shell.syntax import (
    Branches,
    Chain,
    Compound,
    Fallback,
    For,
    Function,
    Group,
    Pattern,
    Pipeline,
    Plain,
    Script,
    Simple,
    Statement,
    While,
)
from gate.policy.analyzers.shell.unknowns import (
    MAX_CHARACTERS,
    UNKNOWN,
    Malformed,
    Unreadable,
    located,
    too_deep,
    unknown,
)

_MAX_PASSES = 32
_STANDS_FOR_MANY = re.compile(r"[\0*?[{]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def walk(command: str, cwd: str = "", language: str = "bash") -> Walk:
    """Returns the commands found. It never raises: if it has to stop early, the reason is in `unread`."""
    walker = _Walker()
    try:
        if len(command) > MAX_CHARACTERS:
            raise Unreadable(f"is longer than {MAX_CHARACTERS:,} characters")
        if _NOT_TEXT.search(command):
            raise Unreadable("holds a NUL or is not valid Unicode")
        scope = Scope(start_folder(cwd), "", {}, is_powershell=language == "powershell")
        walker.run(PARSERS[language](command.replace("\r\n", "\n"), 0), scope, None)
        walker.visit_uncalled(scope)
    except Unreadable as problem:
        walker.walk.unread.append(str(problem))
        walker.walk.is_malformed = isinstance(problem, Malformed)
    except RecursionError:
        walker.walk.unread.append(str(too_deep()))
    return walker.walk


def start_folder(cwd: str) -> str:
    return located(_NOT_TEXT.sub("", cwd).replace("\\", "/") or ".", ".")


class _Walker(CommandWalker):
    def __init__(self) -> None:
        super().__init__()
        self.uncalled: dict[Function, None] = {}
        self.calling: set[str] = set()
        self.passes = 1

    def run(self, script: Script, scope: Scope, stdin: str | None) -> str:
        self.descend()
        output = self._each(script, scope, stdin)
        self.depth -= 1
        return output

    def call(self, words: list[str], scope: Scope, stdin: str | None) -> str | None:
        name = words[0]
        if name not in self.functions or name in self.calling:
            return None
        function = self.functions[name]
        self.uncalled.pop(function, None)
        self.calling.add(name)
        outer, scope.variables["@"] = scope.values("@"), words[1:]
        output = self._conditionally([function.body], scope, stdin)
        scope.variables["@"] = outer
        self.calling.remove(name)
        return output

    def visit_uncalled(self, scope: Scope) -> None:
        """Visits the functions that the script never calls, since a later script in the same shell may call them."""
        visited = set()
        while self.uncalled:
            function, _ = self.uncalled.popitem()
            if function not in visited:
                visited.add(function)
                self._visit(function.body, scope.copy(), None)

    def _each(self, script: Script, scope: Scope, stdin: str | None) -> str:
        output = ""
        for statement in script:
            output += self._visit(statement, scope, stdin)
        return output

    def _conditionally(self, script: Script, scope: Scope, stdin: str | None) -> str:
        before, self.walk.has_branches = scope.copy(), True
        output = self._each(script, scope, stdin)
        scope.forget_changes_since(before)
        return output

    def _visit(self, statement: Statement, scope: Scope, stdin: str | None) -> str:
        if isinstance(statement, Plain):
            return self.plain(statement, scope, stdin)
        if isinstance(statement, Simple):
            return self.simple(statement, scope, stdin)
        if isinstance(statement, Pipeline):
            for stage in statement.stages:
                if isinstance(stage, Plain):
                    stdin = self.plain(stage, scope, stdin, True)
                else:
                    stdin = self._visit(stage, scope.subshell(), stdin)
            return stdin or ""
        if isinstance(statement, Chain):
            return self._chain(statement, scope, stdin)
        if isinstance(statement, Pattern):
            self.fields(statement.words, scope)
            return ""
        if isinstance(statement, Function):
            self.functions[self.text(statement.name, scope)] = statement
            self.uncalled[statement] = None
            self.walk.has_branches = True
            return ""
        self.descend()
        output = self._compound(statement, scope, stdin)
        self.depth -= 1
        return output

    def _chain(self, chain: Chain, scope: Scope, stdin: str | None) -> str:
        start = scope.folder
        output = self._visit(chain.first, scope, stdin)
        before = scope.copy()
        for link in chain.rest:
            if not isinstance(link, Fallback):
                output += self._visit(link, scope, stdin)
                continue
            self.walk.has_branches = True
            unmoved = scope.copy() if scope.folder != start else None
            output += self._visit(link.body, scope, stdin)
            if unmoved:
                # The command that failed may have been the `cd`, so the fallback is also followed in the old folder.
                unmoved.folder = start
                self._visit(link.body, unmoved, stdin)
                if unmoved.folder not in (start, scope.folder):
                    scope.folder = UNKNOWN
        scope.forget_changes_since(before)
        return output

    def _compound(self, compound: Compound, scope: Scope, stdin: str | None) -> str:
        if isinstance(compound, Branches):
            return self._branches(compound.branches, scope, stdin)
        if isinstance(compound, For):
            name = self.text(compound.name, scope)
            values = [unknown(name) if value == UNKNOWN else value for value in self.fields(compound.values, scope)]
            return self._loop(compound, values, unknown(name), scope, stdin)
        if isinstance(compound, While):
            return self._loop(compound, (stdin or "").splitlines(), UNKNOWN, scope, stdin)
        if isinstance(compound, Group):
            return self._each(compound.body, scope.copy() if compound.is_subshell else scope, stdin)
        redirections, stdin, outputs = self.redirected(compound.redirects, scope, stdin)
        self.walk.commands.append(Command("{", [], redirections, stdin, scope.folder, scope.remote, {}, {}))
        return self.write(outputs, self._visit(compound.body, scope, stdin), scope)

    def _branches(self, branches: list[Script], scope: Scope, stdin: str | None) -> str:
        """Follows each branch, hiding from it the folder changes and the new variables of the other branches."""
        if len(branches) == 1:
            return self._conditionally(branches[0], scope, stdin)
        names, output = set(scope.variables), ""
        first_set: dict[str, list[str]] = {}
        start = end = scope.folder
        for branch in branches:
            scope.folder = start
            output += self._conditionally(branch, scope, stdin)
            if scope.folder != start:
                end = scope.folder if end in (start, scope.folder) else UNKNOWN
            for name in scope.variables.keys() - names:
                values = scope.variables.pop(name)
                first_set[name] = values if first_set.get(name, values) == values else [unknown(name)]
        scope.folder = end
        for name, values in first_set.items():
            scope.set(name, values)
        return output

    def _loop(self, loop: For | While, values: list[str], otherwise: str, scope: Scope, stdin: str | None) -> str:
        """Follows a short loop once for each value, and any other loop with an unknown value."""
        before, passes, self.walk.has_branches = scope.copy(), self.passes, True
        is_counted = bool(values) and passes * len(values) <= _MAX_PASSES
        values = values if is_counted else [otherwise]
        self.passes *= len(values)
        output = ""
        for value in values:
            output += self._pass(loop, value, scope, stdin)
        is_changed = scope.forget_changes_since(before)
        if is_changed and (not is_counted or any(map(_STANDS_FOR_MANY.search, values))):
            # A later pass starts from what this one left.
            self._pass(loop, values[-1], scope, stdin)
            scope.forget_changes_since(before)
        self.passes = passes
        return output

    def _pass(self, loop: For | While, value: str, scope: Scope, stdin: str | None) -> str:
        if isinstance(loop, For):
            scope.set(self.text(loop.name, scope), [value])
        else:
            # The condition gets one line of the input on each pass, as `read` does.
            self._each(loop.condition, scope, value)
        return self._each(loop.body, scope, stdin)
