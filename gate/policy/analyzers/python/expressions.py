"""Follows expressions. `value` passes each node to the `_on_` method that is named after its type."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial

from gate.policy.analyzers.python import methods
from gate.policy.analyzers.python.conditions import Conditions
from gate.policy.analyzers.python.values import (
    ANYTHING,
    CALL_TOOL,
    CallArguments,
    DeferredKind,
    Fields,
    Function,
    Items,
    Named,
    Partial,
    Scope,
    Value,
    any_of,
    constant,
    constants_of,
    either,
    entry,
    present,
    texts_of,
    updated,
)
from gate.policy.analyzers.tool_names import Toolbox

# These built-ins consume a generator at once.
_COLLECTORS = [(Named(name),) for name in ("dict", "list", "tuple")]


class Expressions(Conditions):
    def __init__(self, max_work: int, toolbox: Toolbox, max_unrolled: int) -> None:
        super().__init__(max_work, toolbox)
        self.defined: dict[ast.AST, Function] = {}
        self.max_split_cases = min(16, max_unrolled)
        self._max_unrolled = max_unrolled
        self._awaited: set[ast.AST] = set()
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
                self.bind(name, value)
            case ast.Subscript(value=holder, slice=ast.Slice()):
                self.escape(either(self.value(holder), self.value(target.slice), value))
            case ast.Subscript(value=holder, slice=key):
                methods.item_set(self, self.value(holder), self.value(key), value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                rows = [self.items((option,)) for option in value]
                for index, each in enumerate(targets):
                    self.assign(each, either(*(_unpacked(row, targets, index) for row in rows)))
            case ast.Starred(value=inner):
                self.assign(inner, self.box(any_of([value])))
            case ast.Attribute(value=holder, attr=name):
                self.attribute_set(self.value(holder), name, value)

    def each(self, target: ast.expr, sequence: Value, body: Callable[[], object]) -> None:
        """Follows a loop, item by item if the items are known, and otherwise until the state stops changing."""

        def one(item: Value) -> None:
            self.assign(target, item or ANYTHING)
            body()

        def any_one() -> None:
            options = either(*self.items(sequence).values)
            if not options:
                self.unreached(partial(one, ANYTHING))
            elif 1 < len(options) <= self.max_split_cases:
                # Following each option separately keeps a tool's name paired with its own arguments.
                for option in options:
                    self.maybe(partial(one, (option,)))
            else:
                one(options)

        items, before = self.items(sequence), self.snapshot()
        if items.is_exact and 0 < len(items.values) <= self._max_unrolled:
            for item in items.values:
                one(item)
            after = self.items(sequence)
            if after == items or self.shape(after, self.state, {}) == self.shape(items, self.state, {}):
                return
            self.merge([before])
        self.until_fixed_point(any_one)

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
            return self.box(methods.chained(self.items(left), self.items(right)))
        if isinstance(operation, ast.Add) and texts_of(left):
            return methods.computed(self, operator.add, left, right)
        if isinstance(operation, ast.Mod) and constants_of(left):
            return methods.computed(self, methods.filled, left, right)
        if isinstance(operation, ast.Mult) and all(isinstance(self.contents(option), Items) for option in left):
            return self.box(any_of(self.items(left).values))
        self.escape(either(left, right))
        return ANYTHING

    def _other(self, node: ast.expr) -> Value:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.escape(self.value(child))
        return ANYTHING

    def _on_constant(self, node: ast.Constant) -> Value:
        return constant(node.value)

    def _on_name(self, node: ast.Name) -> Value:
        return self.look_up(node.id)

    def _on_lambda(self, node: ast.Lambda) -> Value:
        return self.define(node)

    def _on_await(self, node: ast.Await) -> Value:
        self._awaited.add(node.value)
        return self.awaited(self.value(node.value))

    def _on_yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        value = self.value(node.value)
        yielded = either(*self.items(value).values) if isinstance(node, ast.YieldFrom) else value
        self.frames[-1].yields.append((yielded, self.snapshot()))
        self.pause()
        return ANYTHING

    _on_yieldfrom = _on_yield

    def _on_namedexpr(self, node: ast.NamedExpr) -> Value:
        value, inner = self.value(node.value), self.scope
        while self.scope in self._comprehensions and self.scope.parent:
            self.scope = self.scope.parent
        self.assign(node.target, value)
        self.scope = inner
        return value

    def _on_attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.value(node.value), node.attr)

    def _on_subscript(self, node: ast.Subscript) -> Value:
        holder, part = self.value(node.value), node.slice
        if isinstance(part, ast.Slice):
            return methods.slice_of(self, holder, [self.value(each) for each in (part.lower, part.upper, part.step)])
        key = self.value(part)
        if any(isinstance(each, Named) and self.toolbox.is_namespace(each.name.split(".")[-1]) for each in holder):
            return (Partial((CALL_TOOL,), CallArguments((key,))),)
        return present(methods.item_of(self, holder, key))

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
        """Returns the values whose positions are known, and what may follow them after a `*` of unknown length."""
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
        return methods.computed(self, lambda *parts: "".join(parts), *map(self.value, node.values))

    def _on_formattedvalue(self, node: ast.FormattedValue) -> Value:
        value = self.value(node.value)
        self.value(node.format_spec)
        convert = {ord("r"): repr, ord("a"): ascii}.get(node.conversion, str)
        return ANYTHING if node.format_spec else methods.computed(self, convert, value)

    def _on_binop(self, node: ast.BinOp) -> Value:
        left = self.value(node.left)
        if isinstance(node.op, ast.Mod) and isinstance(node.right, ast.Tuple) and texts_of(left):
            known, more = self._spread(node.right.elts)
            return ANYTHING if more else methods.computed(self, methods.filled, left, *known)
        return self.combined(left, node.op, self.value(node.right))

    def _on_unaryop(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.outcome(node)
        operand = self.value(node.operand)
        return methods.computed(self, operator.neg, operand) if isinstance(node.op, ast.USub) else ANYTHING

    def _on_compare(self, node: ast.Compare) -> Value:
        if len(node.ops) == 1:
            return self.outcome(node)
        self.value(node.left)
        for operand in node.comparators:
            self.maybe(partial(self.value, operand))
        return ANYTHING

    def _on_boolop(self, node: ast.BoolOp) -> Value:
        return self.short_circuit(node)

    def _on_ifexp(self, node: ast.IfExp) -> Value:
        return self.branch(node.test, lambda: self.value(node.body), lambda: self.value(node.orelse))

    def _on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
        return self._collected(node, self.value(node.generators[0].iter))

    _on_setcomp = _on_listcomp

    def _on_generatorexp(self, node: ast.GeneratorExp) -> Value:
        def run() -> Value:
            self.scope = scope
            return self._collected(node, first)

        scope, first = self.scope, self.value(node.generators[0].iter)
        return self._at(node, lambda: self.defer(run, DeferredKind.GENERATOR))

    def _collected(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, first: Value) -> Value:
        result = self.box(any_of([]) if isinstance(node, ast.SetComp) else Items())
        add = partial(self.call_method, result, "append")
        self._generate(node.generators, first, lambda: add(CallArguments((self.value(node.elt),))))
        return result

    def _on_dictcomp(self, node: ast.DictComp) -> Value:
        first, result = self.value(node.generators[0].iter), self.box(Fields())
        put = partial(methods.item_set, self, result)
        self._generate(node.generators, first, lambda: put(self.value(node.key), self.value(node.value)))
        return result

    def _generate(self, generators: list[ast.comprehension], first: Value, produce: Callable[[], object]) -> None:
        def filtered(tests: list[ast.expr]) -> Value:
            if tests:
                return self.branch(tests[0], lambda: filtered(tests[1:]), tuple)
            self._generate(generators[1:], self.value(generators[1].iter), produce) if generators[1:] else produce()
            return ()

        outer, self.scope = self.scope, Scope(self.scope)
        self._comprehensions.add(self.scope)
        self.each(generators[0].target, first, lambda: filtered(generators[0].ifs))
        self.scope = outer

    def _call_arguments(self, node: ast.Call) -> CallArguments:
        positional, more = self._spread(node.args)
        named = Fields()
        for keyword in node.keywords:
            value = self.value(keyword.value)
            named = updated(named, entry(constant(keyword.arg), value) if keyword.arg else self.fields(value))
        return CallArguments(positional, named, more, node in self._awaited)

    def _on_call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute) and node.func.attr != CALL_TOOL.name:
            holder, name, given = self.value(node.func.value), node.func.attr, self._call_arguments(node)
            return self._at(node, lambda: self.call_method(holder, name, given))
        callee = self.value(node.func)
        match node:
            case ast.Call(args=[ast.GeneratorExp() as generator], keywords=[]) if callee in _COLLECTORS:
                given = CallArguments((self._on_listcomp(generator),))
            case _:
                given = self._call_arguments(node)
        return self._at(node, lambda: self.call(callee, given))

    def _at(self, node: ast.AST, action: Callable[[], Value]) -> Value:
        """Follows the action with the node added to the current site."""
        self.site += (node,)
        result = action()
        self.site = self.site[:-1]
        return result


def _unpacked(items: Items, targets: list[ast.expr], index: int) -> Value:
    is_aligned = items.is_exact and len(items.values) == len(targets)
    return items.values[index] if is_aligned else either(*items.values)
