"""Follows statements. `block` passes each node to the `_on_` method that is named after its type.

Unreachable code is searched too, so a `return` or a `raise` hides no call that comes after it.
"""

import ast
from collections.abc import Iterator
from functools import partial

from gate.policy.analyzers.python import methods
from gate.policy.analyzers.python.expressions import Expressions
from gate.policy.analyzers.python.memory import DEAD_BRANCHES, State
from gate.policy.analyzers.python.values import (
    ANYTHING,
    CallArguments,
    Deferred,
    Function,
    Named,
    Scope,
    Value,
    constant,
    either,
    parts_of,
    texts_of,
)
from gate.policy.analyzers.tool_names import Toolbox


class Interpreter(Expressions):
    def __init__(self, max_work: int, toolbox: Toolbox, max_unrolled: int) -> None:
        super().__init__(max_work, toolbox, max_unrolled)
        self._breaks: list[State] = []
        self._continues: list[State] = []

    def run(self, tree: ast.Module, own_names: set[str]) -> None:
        self.sandbox.own_names = own_names
        for node in ast.walk(tree):
            self.sandbox.is_async |= isinstance(node, ast.Await | ast.AsyncFunctionDef)
            # A script may define a stand-in for a tool's function, in case the sandbox has none.
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and self.toolbox.functions(node.name):
                self.bind(node.name, (Named(node.name),))
        self.block(tree.body)
        # The server may await what the script returns.
        self.schedule(self.converge([*self.frames[0].returns, ((), self.state)]))
        self.state[DEAD_BRANCHES] = 0
        self.run_background()
        while idle := self._next_uncalled():
            self.run_detached(idle)

    def _next_uncalled(self) -> Function | Deferred | None:
        """Returns work that the script defines but never runs, since the server may run it.

        The last function is taken first, because a script usually defines callers after the functions that they call.
        """
        self.spend((len(self.defined) + len(self.unused)) // 10)
        functions = (each for node, each in reversed(self.defined.items()) if node not in self.entered)
        return next(filter(None, self.unused.values()), None) or next(functions, None)

    def block(self, statements: list[ast.stmt]) -> Value:
        """Follows the statements in order.

        A statement that chooses between tools returns one state for each choice, and the rest of the block is followed
        from each, so that every tool's name stays paired with its own arguments.
        """
        for index, statement in enumerate(statements):
            self.spend()
            if outcomes := getattr(self, f"_on_{type(statement).__name__.lower()}", self._plain)(statement):
                return self._from_each(outcomes, statements[index + 1 :])
        return ()

    def _from_each(self, outcomes: list[State], rest: list[ast.stmt]) -> Value:
        paths = []
        for outcome in outcomes:
            self.spend(len(rest) // 50)
            self.state = outcome
            paths.append((self.block(rest), self.state))
        return self.converge(paths)

    def _names_tool(self, value: Value) -> bool:
        return any(map(self.toolbox.functions, texts_of(value) or ()))

    def body_of(self, function: Function) -> Value:
        body = function.node.body
        if not isinstance(body, list):
            return self.value(body)
        self.block(body)
        return constant(None)

    def _plain(self, node: ast.stmt) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)

    def _on_raise(self, node: ast.Raise) -> None:
        self.escape(either(self.value(node.exc), self.value(node.cause)))
        self.mark_unreachable()

    def _on_assert(self, node: ast.Assert) -> None:
        self.branch(node.test, tuple, lambda: self.block([ast.Raise(node.msg)]))

    def _on_assign(self, node: ast.Assign) -> list[State]:
        value, outcomes = self.value(node.value), []
        parts = (part for option in value for part in parts_of(self.contents(option))[:3])
        is_choice = isinstance(node.targets[0], ast.Tuple) and 1 < len(value) <= self.max_split_cases
        if not (is_choice and any(map(self._names_tool, parts))):
            for target in node.targets:
                self.assign(target, value)
            return []
        for option in value:
            before = self.snapshot()
            for target in node.targets:
                self.assign(target, (option,))
            outcomes.append(self.state)
            self.state = before
        return outcomes

    def _on_annassign(self, node: ast.AnnAssign) -> None:
        self.value(node.annotation)
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _on_augassign(self, node: ast.AugAssign) -> None:
        current, operand = self.value(node.target), self.value(node.value)
        boxes = [self.contents(option) for option in current]
        if any(boxes) and isinstance(node.op, ast.BitOr | ast.Add):
            self.call_method(current, "extend" if isinstance(node.op, ast.Add) else "update", CallArguments((operand,)))
            if all(boxes):
                return
        self.assign(node.target, self.combined(current, node.op, operand))

    def _on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                methods.item_delete(self, self.value(target.value), self.value(target.slice))
            elif isinstance(target, ast.Tuple | ast.List):
                self._on_delete(ast.Delete(target.elts))
            elif isinstance(target, ast.Attribute):
                self.escape(self.value(target.value))

    def _on_import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.bind(alias.asname or name, (Named(name),))

    def _on_importfrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            path = alias.name if alias.name == "call_tool" else f"{node.module}.{alias.name}"
            self.bind(alias.asname or alias.name, (Named(path),))

    def _on_global(self, node: ast.Global) -> None:
        self.scope.outer_names |= dict.fromkeys(node.names, self.module)

    def _on_nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            owner = self.scope.parent
            while owner and (owner, name) not in self.state:
                owner = owner.parent
            self.scope.outer_names[name] = owner or self.module

    def _on_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        function = self.define(node)
        for decorator in reversed(node.decorator_list):
            function = self.call(self.value(decorator), CallArguments((function,)))
        self.bind(node.name, function)

    _on_asyncfunctiondef = _on_functiondef

    def _on_classdef(self, node: ast.ClassDef) -> None:
        makers = [self.value(each) for each in (*node.decorator_list, *node.bases, *(k.value for k in node.keywords))]
        outer, inner = self.scope, Scope(self.scope)
        self.scope = inner
        self.block(node.body)
        self.scope = outer
        self.spend(len(self.state) // 20 + sum(1 for _ in ast.walk(node)))
        cells = [cell for cell in self.snapshot() if isinstance(cell, tuple) and cell[0] is inner]
        members = {name: self.state.pop((inner, name)) for _, name in cells}
        # Methods do not see the names of their class's body, not even those that a merge brings back.
        inner.is_hidden = True
        self.bind(node.name, self.new_class(node, makers, members))

    def _on_return(self, node: ast.Return) -> None:
        self.frames[-1].returns.append((self.value(node.value), self.snapshot()))
        self.mark_unreachable()

    def _on_break(self, node: ast.Break | ast.Continue) -> None:
        (self._breaks if isinstance(node, ast.Break) else self._continues).append(self.snapshot())
        self.mark_unreachable()

    _on_continue = _on_break

    def _on_if(self, node: ast.If) -> list[State]:
        rest: list[ast.stmt] = [node]
        outcomes, is_choice = [], False
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):
            if_false = self.split(arm.test)
            self.block(arm.body)
            outcomes.append(self.state)
            self.state, rest = if_false, arm.orelse
            is_choice |= any(self._names_tool(constant(text)) for text in _constants_assigned(arm.body))
        self.block(rest)
        if is_choice and len(outcomes) < self.max_split_cases:
            return [*outcomes, self.state]
        self.merge(outcomes)
        return []

    def _on_for(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        def one_round() -> None:
            if isinstance(node, ast.While):
                self.split(node.test)
            elif isinstance(node, ast.AsyncFor):
                self.suspend()
            self.block(node.body)
            self.merge(self._continues)
            self._continues.clear()

        outer = self._breaks, self._continues
        breaks: list[State] = []
        self._breaks, self._continues = breaks, []
        if isinstance(node, ast.While):
            self.until_fixed_point(one_round)
            self.state = self.split(node.test)
        else:
            self.each(node.target, self.value(node.iter), one_round)
        self._breaks, self._continues = outer
        self.block(node.orelse)
        self.merge(breaks)

    _on_asyncfor = _on_while = _on_for

    def _on_try(self, node: ast.Try | ast.TryStar) -> None:
        if not node.finalbody:
            self._handled(node)
            return
        returns = self.frames[-1].returns
        returned, broken, continued = len(returns), len(self._breaks), len(self._continues)
        partial_state = self.interrupted(partial(self._handled, node))
        # `finally` is followed twice: first for an exception or a jump, which continues with the state that `finally`
        # leaves, and then for the normal path.
        normal, self.state = self.state, partial_state
        self.block(node.finalbody)
        returns += [((), self.snapshot()) for _ in returns[returned:][:1]]
        self._breaks += [self.snapshot() for _ in self._breaks[broken:][:1]]
        self._continues += [self.snapshot() for _ in self._continues[continued:][:1]]
        self.state = self.state | normal
        self.block(node.finalbody)

    _on_trystar = _on_try

    def _handled(self, node: ast.Try | ast.TryStar) -> None:
        partial_state = self.interrupted(partial(self.block, node.body))
        self.block(node.orelse)
        ends = [self.state]
        for handler in node.handlers:
            self.spend(len(partial_state) // 100)
            self.state = ends[0] | partial_state
            self.value(handler.type)
            if handler.name:
                self.bind(handler.name, ANYTHING)
            self.block(handler.body)
            ends.append(self.state)
        self.merge(ends)

    def _on_with(self, node: ast.With | ast.AsyncWith) -> None:
        others_act = self.suspend if isinstance(node, ast.AsyncWith) else self.run_background
        for item in node.items:
            self.escape(self.value(item.context_expr))
            if item.optional_vars:
                self.assign(item.optional_vars, ANYTHING)
        others_act()
        self.merge([self.interrupted(partial(self.block, node.body))])
        others_act()

    _on_asyncwith = _on_with

    def _on_match(self, node: ast.Match) -> None:
        subject, ends = self.value(node.subject), []
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                self.spend()
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.escape(subject)
                    self.maybe(partial(self.bind, name, ANYTHING))
            others = [
                self.split_on_truth(self.fits(subject, case.pattern)),
                *([self.split(case.guard)] if case.guard else []),
            ]
            self.block(case.body)
            ends.append(self.state)
            self.converge([((), other) for other in others])
        self.merge(ends)


def _constants_assigned(statements: list[ast.stmt]) -> Iterator[object]:
    for value in (each.value for each in statements if isinstance(each, ast.Assign)):
        parts = value.elts[:3] if isinstance(value, ast.Tuple) else [value]
        yield from (part.value for part in parts if isinstance(part, ast.Constant))
