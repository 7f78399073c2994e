"""Follows expressions."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gate.policy.carried.python import library
from gate.policy.carried.python.calls import Calls
from gate.policy.carried.python.values import (
    ANYTHING,
    CALL_TOOL,
    Box,
    Fields,
    Function,
    Given,
    Items,
    Named,
    Scope,
    Value,
    any_of,
    constant,
    constants_of,
    either,
    entry,
    present,
    truth_of,
    updated,
)

_MOST_UNROLLED = 200
_COMPARISONS: dict[type, Callable[[Any, Any], object]] = {ast.Eq: operator.eq, ast.NotEq: operator.ne}
_LAZY = frozenset({"map", "filter", "zip", "enumerate", "iter", "reversed", "items", "keys", "values"})


class Expressions(Calls):
    def __init__(self) -> None:
        super().__init__()
        self.defined: dict[ast.AST, Function] = {}
        self.awaited: set[ast.AST] = set()
        self.generators: set[ast.AST] = set()
        self.lazy: dict[tuple[Scope, str], ast.expr] = {}
        """Variables that hold a generator or a view, which reads what it needs only when it is used."""
        self._unawaited: list[tuple[Value, Given]] = []
        self._comprehensions: set[Scope] = set()

    def value(self, node: ast.expr | None) -> Value:
        if node is None:
            return constant(None)
        self.spend()
        follow = getattr(self, f"_on_{type(node).__name__.lower()}", self._other)
        result: Value = follow(node)
        return result or ANYTHING

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(id=name):
                self.lazy.pop((self.scope, name), None)
                self.bind(name, value)
            case ast.Subscript(value=holder, slice=ast.Slice()):
                self.lose(either(self.value(holder), self.value(target.slice), value))
            case ast.Subscript(value=holder, slice=key):
                library.item_set(self, self.value(holder), self.value(key), value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for index, each in enumerate(targets):
                    self.assign(each, either(*(self._unpacked(option, targets, index) for option in value)))
            case ast.Starred(value=inner):
                self.assign(inner, self.box(any_of([value])))
            case ast.Attribute(value=holder):
                self.lose(either(self.value(holder), value))

    def _unpacked(self, option: object, targets: list[ast.expr], index: int) -> Value:
        items = self.items((option,))
        is_aligned = items.is_exact and len(items.values) == len(targets)
        return items.values[index] if is_aligned else either(*items.values)

    def each(self, target: ast.expr, source: ast.expr, body: Callable[[], object]) -> None:
        """Follows a loop: item by item if they are known, else for any of them."""
        sequence = self.value(source)
        items = self.items(sequence)

        def one(item: Value) -> None:
            self.assign(target, item or ANYTHING)
            body()

        if items.is_exact and 0 < len(items.values) <= _MOST_UNROLLED:
            for item in items.values:
                one(item)
            if self.items(sequence) == items:
                return
        self.repeatedly(lambda: one(either(*self.items(sequence).values)))

    def branch(self, test: ast.expr, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """Both sides are searched for calls. One that cannot be taken leaves the variables as they were."""
        truth = truth_of(self.value(test))
        before = self.snapshot()
        first, after_first = then(), self.state
        self.state = before
        second = otherwise()
        if truth is None:
            self.merge([after_first])
        elif truth:
            self.state = after_first
        return either(first if truth is not False else (), second if truth is not True else ())

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Value:
        signature = node.args
        last_first = reversed([*signature.posonlyargs, *signature.args])
        given = [*zip(last_first, reversed(signature.defaults), strict=False)]
        keywords = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        defaults = {name.arg: self.value(default) for name, default in [*given, *keywords] if default}
        for parameter in ast.iter_child_nodes(signature):
            self.value(getattr(parameter, "annotation", None))
        self.value(getattr(node, "returns", None))
        self.defined[node] = Function(node, self.scope, defaults)
        return (self.defined[node],)

    def combined(self, left: Value, operation: ast.operator, right: Value) -> Value:
        kinds = {type(self.contents(option)) for option in (*left, *right)}
        if isinstance(operation, ast.BitOr) and Fields in kinds and Items not in kinds:
            return self.box(updated(self.fields(left), self.fields(right)))
        if isinstance(operation, ast.Add) and Items in kinds:
            return self.box(library.chained(self.items(left), self.items(right)))
        if isinstance(operation, ast.Add) and all(isinstance(each, str) for each in constants_of(left) or [0]):
            return library.computed(self, operator.add, left, right)
        if isinstance(operation, ast.Mod) and constants_of(left):
            return library.computed(self, partial(library.filled, "%s"), left, right)
        self.lose(either(left, right))
        return ANYTHING

    def settle(self) -> None:
        """A coroutine reads its arguments when it is awaited, and they may have changed since it was made."""
        waiting, self._unawaited = self._unawaited, []
        for callee, given in waiting:
            self.maybe(lambda callee=callee, given=given: self.call(callee, given))  # type: ignore[misc]

    def _other(self, node: ast.expr) -> Value:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.lose(self.value(child))
        return ANYTHING

    def _on_constant(self, node: ast.Constant) -> Value:
        return constant(node.value)

    def _on_name(self, node: ast.Name) -> Value:
        values, outer = [self.look_up(node.id)], self.scope
        owner = outer
        while owner.parent and (owner, node.id) not in self.state:
            owner = owner.parent
        if source := self.lazy.pop((owner, node.id), None):
            self.scope = owner
            self.maybe(lambda: values.append(self.value(source)))
            self.scope, self.lazy[owner, node.id] = outer, source
        return either(*values)

    def is_lazy(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                return name in _LAZY or any(
                    isinstance(option, Function) and option.node in self.generators for option in self.look_up(name)
                )
        return isinstance(node, ast.GeneratorExp)

    def _on_lambda(self, node: ast.Lambda) -> Value:
        return self.define(node)

    def _on_await(self, node: ast.Await) -> Value:
        result = self.value(node.value)
        self.settle()
        return result

    def _on_namedexpr(self, node: ast.NamedExpr) -> Value:
        value, inner = self.value(node.value), self.scope
        while self.scope in self._comprehensions and self.scope.parent:
            self.scope = self.scope.parent
        self.assign(node.target, value)
        self.scope = inner
        return value

    def _on_attribute(self, node: ast.Attribute) -> Value:
        holder = self.value(node.value)
        if node.attr == CALL_TOOL.name:
            return (CALL_TOOL,)
        if all(isinstance(option, Named) and option != CALL_TOOL for option in holder):
            return tuple(Named(f"{option.name}.{node.attr}") for option in holder)
        self.lose(holder)
        return ANYTHING

    def _on_subscript(self, node: ast.Subscript) -> Value:
        holder, key = self.value(node.value), self.value(node.slice)
        if isinstance(node.slice, ast.Slice):
            is_sequence = any(isinstance(option, Box) for option in holder)
            return self.box(any_of(self.items(holder).values)) if is_sequence else ANYTHING
        return present(library.item_of(self, holder, key))

    def _on_dict(self, node: ast.Dict) -> Value:
        fields = Fields()
        for key, value in zip(node.keys, node.values, strict=True):
            self.spend(len(fields.known) // 100)
            added = entry(self.value(key), self.value(value)) if key else self.fields(self.value(value))
            fields = updated(fields, added)
        return self.box(fields)

    def _on_list(self, node: ast.List | ast.Tuple) -> Value:
        known, more = self._spread(node.elts)
        return self.box(any_of([*known, more]) if more else Items(known))

    _on_tuple = _on_list

    def _on_set(self, node: ast.Set) -> Value:
        known, more = self._spread(node.elts)
        return self.box(any_of([*known, more]))

    def _spread(self, nodes: Sequence[ast.expr]) -> tuple[tuple[Value, ...], Value]:
        """The values whose places are known, and what may come after them."""
        known: list[Value] = []
        more: Value = ()
        for node in nodes:
            items = self.items(self.value(node.value)) if isinstance(node, ast.Starred) else Items((self.value(node),))
            if more or not items.is_exact:
                more = either(more, *items.values)
            else:
                known += items.values
        return tuple(known), more

    def _on_joinedstr(self, node: ast.JoinedStr) -> Value:
        return library.computed(self, lambda *parts: "".join(parts), *map(self.value, node.values))

    def _on_formattedvalue(self, node: ast.FormattedValue) -> Value:
        value = self.value(node.value)
        self.value(node.format_spec)
        return library.computed(self, str, value) if node.conversion == -1 and not node.format_spec else ANYTHING

    def _on_binop(self, node: ast.BinOp) -> Value:
        return self.combined(self.value(node.left), node.op, self.value(node.right))

    def _on_unaryop(self, node: ast.UnaryOp) -> Value:
        function = {ast.Not: operator.not_, ast.USub: operator.neg}.get(type(node.op))
        operand = self.value(node.operand)
        return library.computed(self, function, operand) if function else ANYTHING  # type: ignore[arg-type]

    def _on_compare(self, node: ast.Compare) -> Value:
        operands = [self.value(each) for each in (node.left, *node.comparators)]
        function = _COMPARISONS.get(type(node.ops[0]))
        if isinstance(node.ops[0], ast.Is | ast.IsNot) and operands[1] == constant(None):
            function = operator.is_ if isinstance(node.ops[0], ast.Is) else operator.is_not
        return library.computed(self, function, *operands) if function and len(operands) == 2 else ANYTHING

    def _on_boolop(self, node: ast.BoolOp) -> Value:
        values, goes_on = [self.value(node.values[0])], isinstance(node.op, ast.And)
        for operand in node.values[1:]:
            self.maybe(lambda operand=operand: values.append(self.value(operand)))  # type: ignore[misc]
        results = []
        for value in values[:-1]:
            results.append(tuple(option for option in value if truth_of((option,)) is not goes_on))
            if truth_of(value) is (not goes_on):
                return either(*results)
        return either(*results, values[-1])

    def _on_ifexp(self, node: ast.IfExp) -> Value:
        return self.branch(node.test, lambda: self.value(node.body), lambda: self.value(node.orelse))

    def _on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
        result = self.box(Items() if isinstance(node, ast.ListComp) else any_of([]))
        self._generate(node.generators, lambda: self.call_method(result, "append", Given((self.value(node.elt),))))
        return result

    _on_setcomp = _on_generatorexp = _on_listcomp

    def _on_dictcomp(self, node: ast.DictComp) -> Value:
        result = self.box(Fields())
        self._generate(
            node.generators, lambda: library.item_set(self, result, self.value(node.key), self.value(node.value))
        )
        return result

    def _generate(self, generators: list[ast.comprehension], produce: Callable[[], object]) -> None:
        def produced() -> Value:
            self._generate(generators[1:], produce) if generators[1:] else produce()
            return ()

        def filtered(tests: list[ast.expr]) -> Value:
            return self.branch(tests[0], lambda: filtered(tests[1:]), tuple) if tests else produced()

        outer, self.scope = self.scope, Scope(self.scope)
        self._comprehensions.add(self.scope)
        self.each(generators[0].target, generators[0].iter, lambda: filtered(generators[0].ifs))
        self.scope = outer

    def _call_arguments(self, node: ast.Call) -> Given:
        positional, more = self._spread(node.args)
        named = Fields()
        for keyword in node.keywords:
            value = self.value(keyword.value)
            named = updated(named, entry(constant(keyword.arg), value) if keyword.arg else self.fields(value))
        return Given(positional, named, more)

    def _on_call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute) and node.func.attr != CALL_TOOL.name:
            return self.call_method(self.value(node.func.value), node.func.attr, self._call_arguments(node))
        callee, given = self.value(node.func), self._call_arguments(node)
        if self.awaited and node not in self.awaited and any(map(_is_coroutine, callee)):
            self._unawaited.append((callee, given))
        return self.call(callee, given)


def _is_coroutine(option: object) -> bool:
    return option == CALL_TOOL or (isinstance(option, Function) and isinstance(option.node, ast.AsyncFunctionDef))
