"""Follows statements. No jump hides what comes after it: code that cannot be reached is searched as well."""

import ast

from gate.policy.carried.python import library
from gate.policy.carried.python.calls import ANY_ARGUMENTS
from gate.policy.carried.python.expressions import Expressions
from gate.policy.carried.python.memory import State
from gate.policy.carried.python.values import (
    ANYTHING,
    Function,
    Given,
    Named,
    Scope,
    Value,
    constant,
)


class Interpreter(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self._breaks: list[State] = []
        self._continues: list[State] = []

    def run(self, tree: ast.Module) -> None:
        self.awaited = {node.value for node in ast.walk(tree) if isinstance(node, ast.Await)}
        self.block(tree.body)
        self.settle()
        self.stir()
        # The server may call a function that the script only defines. Callers come last in a script, and go first.
        while idle := [function for node, function in self.defined.items() if node not in self.entered]:
            self.spend(len(self.defined) // 10)
            self.call((idle[-1],), ANY_ARGUMENTS)
            self.settle()
            self.stir()

    def block(self, statements: list[ast.stmt]) -> Value:
        for statement in statements:
            self.spend()
            getattr(self, f"_on_{type(statement).__name__.lower()}", self._plain)(statement)
        return ()

    def body_of(self, function: Function) -> Value:
        body = function.node.body
        if not isinstance(body, list):
            return self.value(body)
        before = self.snapshot()
        self.block(body)
        parts = list(ast.walk(function.node))
        self.spend(len(parts) // 5)
        if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts):
            self.generators.add(function.node)
            # Its body runs only as far as it is asked to, and perhaps not at all.
            self.merge([before])
            return ANYTHING
        return () if isinstance(body[-1], ast.Return) else constant(None)

    def _plain(self, node: ast.stmt) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                value = self.value(child)
                self.lose(value if isinstance(node, ast.Raise) else ())

    def _on_assign(self, node: ast.Assign) -> None:
        before = self.snapshot() if isinstance(node.value, ast.GeneratorExp) else {}
        value = self.value(node.value)
        self.merge([before])
        for target in node.targets:
            self.assign(target, value)
            if isinstance(target, ast.Name) and self.is_lazy(node.value):
                self.lazy[self.scope, target.id] = node.value

    def _on_annassign(self, node: ast.AnnAssign) -> None:
        self.value(node.annotation)
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _on_augassign(self, node: ast.AugAssign) -> None:
        current, operand = self.value(node.target), self.value(node.value)
        boxes = [self.contents(option) for option in current]
        if any(boxes) and isinstance(node.op, ast.BitOr | ast.Add):
            self.call_method(current, "extend" if isinstance(node.op, ast.Add) else "update", Given((operand,)))
            if all(boxes):
                return
        self.assign(node.target, self.combined(current, node.op, operand))

    def _on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                library.item_delete(self, self.value(target.value), self.value(target.slice))
            elif not isinstance(target, ast.Name):
                self.lose(self.value(target))

    def _on_import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.bind(alias.asname or name, (Named(name),))

    def _on_importfrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            path = alias.name if alias.name == "call_tool" else f"{node.module}.{alias.name}"
            self.bind(alias.asname or alias.name, (Named(path),))

    def _on_global(self, node: ast.Global) -> None:
        self.scope.elsewhere |= dict.fromkeys(node.names, self.module)

    def _on_nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            owner = self.scope.parent
            while owner and (owner, name) not in self.state:
                owner = owner.parent
            self.scope.elsewhere[name] = owner or self.module

    def _on_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        function = self.define(node)
        for decorator in reversed(node.decorator_list):
            function = self.call(self.value(decorator), Given((function,)))
        self.bind(node.name, function)

    _on_asyncfunctiondef = _on_functiondef

    def _on_classdef(self, node: ast.ClassDef) -> None:
        """Objects are not followed, so whatever a class holds may be used in any way."""
        for part in (*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)):
            self.lose(self.value(part))
        outer, inner = self.scope, Scope(self.scope)
        self.scope = inner
        self.block(node.body)
        self.scope = outer
        for cell in [cell for cell in self.snapshot() if isinstance(cell, tuple) and cell[0] is inner]:
            # Methods do not see the names of their class's body.
            self.lose(self.state.pop(cell))
        self.bind(node.name, ANYTHING)

    def _on_return(self, node: ast.Return) -> None:
        self.returns.append((self.value(node.value), self.snapshot()))

    def _on_break(self, _: ast.Break) -> None:
        self._breaks.append(self.snapshot())

    def _on_continue(self, _: ast.Continue) -> None:
        self._continues.append(self.snapshot())

    def _on_if(self, node: ast.If) -> None:
        self.branch(node.test, lambda: self.block(node.body), lambda: self.block(node.orelse))

    def _on_for(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        def one_round() -> None:
            self.value(getattr(node, "test", None))
            self.block(node.body)
            self.merge([*self._continues, *self._breaks])
            self._continues.clear()

        outer = self._breaks, self._continues
        breaks: list[State] = []
        self._breaks, self._continues = breaks, []
        if isinstance(node, ast.While):
            self.repeatedly(one_round)
        else:
            self.each(node.target, node.iter, one_round)
        self._breaks, self._continues = outer
        self.block(node.orelse)
        self.merge(breaks)

    _on_asyncfor = _on_while = _on_for

    def _interrupted(self, statements: list[ast.stmt]) -> State:
        """Follows them, and gives how things may stand if an exception ends them early."""
        self.trails.append(self.snapshot())
        self.block(statements)
        return self.trails.pop()

    def _on_try(self, node: ast.Try | ast.TryStar) -> None:
        trail = self._interrupted(node.body)
        self.block(node.orelse)
        ends = [self.state]
        for handler in node.handlers:
            self.spend(len(trail) // 100)
            self.state = dict(trail)
            self.value(handler.type)
            if handler.name:
                self.bind(handler.name, ANYTHING)
            self.block(handler.body)
            ends.append(self.state)
        self.merge([*ends, trail] if node.finalbody else ends)
        self.block(node.finalbody)

    _on_trystar = _on_try

    def _on_with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            self.lose(self.value(item.context_expr))
            if item.optional_vars:
                self.assign(item.optional_vars, ANYTHING)
        self.merge([self._interrupted(node.body)])

    _on_asyncwith = _on_with

    def _on_match(self, node: ast.Match) -> None:
        self.lose(self.value(node.subject))
        for case in node.cases:
            self.maybe(lambda case=case: self._case(case))  # type: ignore[misc]

    def _case(self, case: ast.match_case) -> None:
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                self.bind(name, ANYTHING)
        self.value(case.guard)
        self.block(case.body)
