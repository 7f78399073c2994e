"""Follows conditions: which way they can go, and what each way tells about a variable."""

import ast
import operator
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from gate.policy.analyzers.python.memory import State
from gate.policy.analyzers.python.methods import NONE, computed
from gate.policy.analyzers.python.objects import Objects
from gate.policy.analyzers.python.values import (
    ANYTHING,
    FAILURE,
    Box,
    Constant,
    Fields,
    Function,
    Named,
    ScriptObject,
    Value,
    constant,
    constants_of,
    either,
    texts_of,
)
from gate.policy.arguments import UNKNOWN

_COMPARISONS: dict[type, Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_KINDS = {
    (Named(kind.__name__),): kind for kind in (dict, list, tuple, set, str, int, float, bool, Exception, BaseException)
}
_NEGATIONS: dict[type, type] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


class Conditions(Objects):
    @abstractmethod
    def value(self, node: ast.expr | None) -> Value: ...

    def branch(self, test: ast.expr, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        if_false = self.split(test)
        first = then(), self.state
        self.state = if_false
        return self.converge([first, (otherwise(), self.state)])

    def split(self, test: ast.expr) -> State:
        """Continues with the state in which the test is true, and returns the state in which it is false."""
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._swap(self.split(operand))
            case ast.BoolOp(op=ast.And(), values=operands):
                return self._any_of([self.split(operand) for operand in operands])
            case ast.BoolOp(op=ast.Or(), values=operands):
                return self._swap(self._any_of([self._swap(self.split(operand)) for operand in operands]))
            case ast.Compare(left=left, ops=[operation], comparators=[right]):
                kind = _NEGATIONS.get(type(operation), type(operation))
                other = self._split_comparison(left, kind, right)
                return other if kind is type(operation) else self._swap(other)
            case ast.Call(func=ast.Name(id="isinstance"), args=[subject, kinds]) if not self.owner_of("isinstance"):
                value, listed = self.value(subject), kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]
                wanted = [self.value(each) for each in listed]
                return self._fork(subject, value, lambda option: self._is_instance(option, wanted))
        return self._fork(test, self.value(test), lambda option: self.truth((option,)))

    def split_on_truth(self, truth: bool | None) -> State:
        """Works like `split`, for a condition that says nothing about any variable."""
        return self._fork(None, ANYTHING, lambda _: truth)

    def outcome(self, test: ast.expr) -> Value:
        """Returns the value of a test that is used as an expression."""
        if_false = self.split(test)
        found = self.converge([(constant(False), if_false), (constant(True), self.state)])
        return found if len(found) == 1 else ANYTHING

    def short_circuit(self, node: ast.BoolOp) -> Value:
        """Returns the value of an `and` or an `or`, which is that of the first operand that decides it."""
        paths, goes_on = [], isinstance(node.op, ast.And)
        for operand in node.values[:-1]:
            value = self.value(operand)
            deciding = tuple(option for option in value if self.truth((option,)) is not goes_on)
            other = self._fork(operand, value, lambda option: self.truth((option,)))
            paths.append((deciding, other if goes_on else self._swap(other)))
        return self.converge([*paths, (self.value(node.values[-1]), self.state)])

    def fits(self, subject: Value, pattern: ast.pattern) -> bool | None:
        """Returns whether the subject matches a `case` pattern, or None if that is not known."""
        match pattern:
            case ast.MatchValue(value=wanted):
                return self.truth(computed(self, operator.eq, subject, self.value(wanted)))
            case ast.MatchOr(patterns=patterns):
                truths = {self.fits(subject, each) for each in patterns}
                return True if True in truths else None if None in truths else False
            case ast.MatchAs(pattern=None):
                return True
        return None

    def _split_comparison(self, left: ast.expr, kind: type, right: ast.expr) -> State:
        value, other = self.value(left), self.value(right)
        if kind is ast.In and not constants_of(other):
            items = self.items(other)
            members = either(*items.values)
            self.spend(len(items.values) // 2)
            sure = [each[0].value for each in items.values if items.is_exact and len(each) == 1 and constants_of(each)]
            possible = constants_of(members) if members else []
            return self._fork(left, value, lambda option: _is_among(option, sure, possible), members)
        equals = other if kind is ast.Eq else ()
        return self._fork(left, value, lambda option: self._compared(option, kind, other), equals)

    def _compared(self, option: object, kind: type, other: Value) -> bool | None:
        if kind is ast.Is and other == NONE and isinstance(option, Box | Function | ScriptObject):
            return False
        if kind is ast.Is:
            is_singleton = all(each is None or type(each) is bool for each in constants_of(other) or [0])
            return self.truth(computed(self, operator.is_, (option,), other)) if is_singleton else None
        return self.truth(computed(self, _COMPARISONS.get(kind, lambda a, b: a in b), (option,), other))

    def _is_instance(self, option: object, wanted: list[Value]) -> bool | None:
        contents = self.contents(option)
        if isinstance(option, Constant):
            own: tuple[type, ...] = (option.kind,)
        elif contents:
            own = (dict,) if isinstance(contents, Fields) else (list, tuple, set, object)
        else:
            own = (Exception,) if option == FAILURE else ()
        kinds = tuple(_KINDS[each] for each in wanted if each in _KINDS)
        truths = {issubclass(each, kinds) for each in own}
        return True if truths == {True} else False if truths == {False} and len(kinds) == len(wanted) else None

    def _fork(
        self, subject: ast.expr | None, value: Value, holds: Callable[[object], bool | None], equals: Value = ()
    ) -> State:
        """Splits the state as `split` does, and narrows the subject to the options that fit each side.

        Where the condition holds, the subject is one of the options in `equals`, if that has any.
        """
        self.spend(len(value))
        truths = [holds(option) for option in value]
        passing = tuple(option for option, truth in zip(value, truths, strict=True) if truth is not False)
        failing = tuple(option for option, truth in zip(value, truths, strict=True) if truth is not True)
        if UNKNOWN in passing and texts_of(equals):
            passing = either(tuple(option for option in passing if option is not UNKNOWN), equals)
        before = self.snapshot()
        self._narrow(subject, value, failing)
        if_false, self.state = self.state, before
        self._narrow(subject, value, passing)
        return if_false

    def _narrow(self, subject: ast.expr | None, value: Value, left: Value) -> None:
        variable = subject.target if isinstance(subject, ast.NamedExpr) else subject
        if not left:
            self.mark_unreachable()
        elif isinstance(variable, ast.Name) and left != value:
            cell = self.owner_of(variable.id), variable.id
            if self.state.get(cell) == value:
                self.write(cell, left)

    def _swap(self, other: State) -> State:
        self.state, other = other, self.state
        return other

    def _any_of(self, states: list[State]) -> State:
        current = self._swap(states[0])
        self.merge(states[1:])
        return self._swap(current)


def _is_among(option: object, sure: list[Any], possible: list[Any] | None) -> bool | None:
    if not (found := constants_of((option,))):
        return None
    return True if found[0] in sure else None if possible is None or found[0] in possible else False
