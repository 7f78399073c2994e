"""Decides whether a condition can match every row, whatever values other than NULL the rows hold."""

import math
import operator
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from sqlglot import exp

from gate.policy.analyzers.sql.formulas import Formula, Test, Value, always_holds, joined_by
from gate.policy.analyzers.sql.sources import Scope, alias_of, function_of, is_placeholder, sources_of

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    exp.EQ: operator.eq,
    exp.NullSafeEQ: operator.eq,
    exp.Is: operator.eq,
    exp.NEQ: operator.ne,
    exp.NullSafeNEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_NULL_SAFE = (exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ)
_MATCH_ANYTHING: dict[type, Callable[[str], bool]] = {
    exp.Like: lambda pattern: set(pattern) == {"%"},
    exp.ILike: lambda pattern: set(pattern) == {"%"},
    exp.SimilarTo: lambda pattern: set(pattern) == {"%"},
    exp.Glob: lambda pattern: set(pattern) == {"*"},
    exp.RegexpLike: lambda pattern: pattern in ("", "^", "$", ".*", "^.*", ".*$", "^.*$"),
    exp.RegexpILike: lambda pattern: pattern in ("", "^", "$", ".*", "^.*", ".*$", "^.*$"),
}
_TRUE_TEXT = frozenset({"t", "true", "y", "yes", "on"})
_NEVER_NEGATIVE = frozenset({"abs", "length", "len", "char_length"})
# `id > 0` and `id <> ''` are the usual ways round a client's safe mode, so keys are taken to be ordinary ones.
_KEYS = frozenset({"id", "rowid", "_rowid_", "ctid", "uuid", "pk"})
_HIGHEST_KEY = 99_999_998
_DATE = re.compile(r"\d{4}-\d\d-\d\d|-?infinity$")
_CREATION_COLUMNS = frozenset({"created_at", "createdat", "inserted_at"})
_NO_KEYS = frozenset({"", "00000000-0000-0000-0000-000000000000"})


def matches_every_row(condition: exp.Expr, scope: Scope) -> bool:
    return always_holds(_formula(condition, scope, negated=False))


def _formula(condition: exp.Expr, scope: Scope, *, negated: bool) -> Formula:
    """Turns a condition into a formula.

    A part that reads nothing from the target's row matches all rows or none, so it counts as true unless it is plainly
    false.
    """
    while isinstance(condition, exp.Paren | exp.Not):
        condition, negated = condition.this, negated != isinstance(condition, exp.Not)
    if isinstance(condition, exp.And | exp.Or):
        parts = [_formula(part, scope, negated=negated) for part in condition.flatten()]
        return joined_by(all if isinstance(condition, exp.And) != negated else any, parts)
    negated = negated != bool(condition.args.get("negate"))
    if (truth := _constant_truth(condition, scope)) is not None:
        return truth != negated
    if not scope.reads_row(condition):
        return True
    test = _test(condition, scope)
    return replace(test, passes=lambda value: not test.passes(value)) if negated else test


def _constant_truth(condition: exp.Expr, scope: Scope) -> bool | None:
    """Returns the condition's value if the text shows that it is the same for every row, and otherwise None."""
    kind = type(condition)
    if compare := _COMPARISONS.get(kind):
        return _compared(condition, compare, scope)
    if matches_anything := _MATCH_ANYTHING.get(kind):
        pattern = _text(condition.expression)
        is_itself = _are_same(condition.this, condition.expression, scope)
        return True if is_itself or (pattern is not None and matches_anything(pattern)) else None
    if isinstance(condition, exp.In) and (query := condition.args.get("query")):
        return _is_listed(condition.this, query.unnest(), scope)
    if isinstance(condition, exp.Exists):
        return _finds_itself(condition.this, scope) or None
    if isinstance(condition, exp.In) and any(_are_same(condition.this, each, scope) for each in condition.expressions):
        return True
    if isinstance(condition, exp.In | exp.Between):
        value, test = constant(condition.this), _listed_or_between(condition, scope)
        return test.passes(value) if test and type(value) is type(test.bounds[0]) else None
    if isinstance(condition, exp.Null):
        return False
    value = constant(condition)
    return None if value is None else value.lower() in _TRUE_TEXT if isinstance(value, str) else value != 0


def _compared(condition: exp.Expr, compare: Callable[[Any, Any], bool], scope: Scope) -> bool | None:
    left, right = _bare(condition.this), _bare(condition.expression)
    first, second = constant(left), constant(right)
    if first is not None and type(first) is type(second):
        return compare(first, second)
    if isinstance(right, exp.Null) and isinstance(condition, _NULL_SAFE):
        return compare(left, right) if isinstance(left, exp.Null) or first is not None or _is_key(left, scope) else None
    if _are_same(left, right, scope):
        return compare(0, 0)
    if isinstance(condition, exp.EQ) and isinstance(right, exp.Any):
        return _is_listed(left, right.find(exp.Select) or right, scope) if _is_one_query(right.this) else None
    if isinstance(condition, exp.EQ):
        return is_self_join(left, right, scope) or is_self_join(right, left, scope) or None
    if scope.is_own(left) and left.name.lower() in _CREATION_COLUMNS and _is_now(right):
        return compare(0, 1)
    extreme = {exp.LTE: exp.Max, exp.GTE: exp.Min}.get(type(condition))  # type: ignore[arg-type]
    return (extreme and _lists_every_value(left, right, scope, through=extreme.__name__.lower())) or None


def _is_now(node: exp.Expr) -> bool:
    return function_of(node) in ("now", "current_timestamp")


def _is_one_query(node: exp.Expr) -> bool:
    """Whether the operand of ANY is one query, as in `ANY (SELECT …)` and `ANY (ARRAY(SELECT …))`."""
    node = node.unnest()
    if function_of(node) == "array" and len(node.expressions) == 1:
        node = node.expressions[0].unnest()
    return isinstance(node, exp.Select)


def _is_listed(value: exp.Expr, query: exp.Expr, scope: Scope) -> bool | None:
    if not isinstance(query, exp.Select):
        return None
    where = query.args.get("where")
    if where and _constant_truth(where.this, scope) is False and not where.this.args.get("negate"):
        return False
    if not isinstance(value, exp.Tuple):
        return _lists_every_value(value, query, scope) or None
    names = [each.name.lower() for each in value.expressions if scope.is_own(each)]
    listed = [each.name.lower() for each in query.expressions if isinstance(each, exp.Column)]
    is_same = len(value.expressions) == len(names) > 0 and names == listed
    return (is_same and _keeps_all(scope.rows_kept(query, names[0]), scope)) or None


def _finds_itself(query: exp.Expr, scope: Scope) -> bool:
    """Whether the subquery finds each row itself, as in `EXISTS (SELECT 1 FROM t b WHERE b.id = t.id)`."""
    where, sources = query.args.get("where"), sources_of(query)
    if not (where and isinstance(match := where.this, exp.EQ) and len(sources) == 1) or query.args.get("group"):
        return False
    inner = replace(scope, others={alias_of(sources[0]): sources[0]})
    return is_self_join(match.this, match.expression, inner) or is_self_join(match.expression, match.this, inner)


def is_self_join(own: exp.Expr, other: exp.Expr, scope: Scope) -> bool:
    """Whether both are the same column of the target, as `a.id` and `b.id` are when `b` is the whole table again."""
    if not (isinstance(other, exp.Column) and scope.is_own(own) and own.name.lower() == other.name.lower()):
        return False
    source = scope.others.get(other.table.lower())
    return source is not None and _keeps_all(scope.passed_on(source, own.name.lower()), scope)


def _lists_every_value(column: exp.Expr, query: exp.Expr, scope: Scope, through: str = "") -> bool:
    """Whether the subquery lists the column of every row, as in `DELETE FROM t WHERE id IN (SELECT id FROM t)`.

    `through` names an aggregate around the column, as in `id <= (SELECT max(id) FROM t)`.
    """
    query = query.unnest()
    if not (scope.is_own(column) and isinstance(query, exp.Select) and len(query.expressions) == 1):
        return False
    item = query.expressions[0].unalias()
    if through and function_of(item) != through:
        return False
    item, name = next(item.iter_expressions(), item) if through else item, column.name.lower()
    return (
        isinstance(item, exp.Column) and item.name.lower() == name and _keeps_all(scope.rows_kept(query, name), scope)
    )


def _keeps_all(conditions: list[exp.Expr] | None, scope: Scope) -> bool:
    alone = Scope(scope.target, {}, {})
    return conditions is not None and all(matches_every_row(condition, alone) for condition in conditions)


def _test(condition: exp.Expr, scope: Scope) -> Test:
    if (compare := _COMPARISONS.get(type(condition))) and not isinstance(condition.expression, exp.Null):
        left, right = condition.this, condition.expression
        if (bound := constant(right)) is not None:
            return _test_of(left, [right], lambda value: compare(value, bound), scope)
        if (bound := constant(left)) is not None:
            return _test_of(right, [left], lambda value: compare(bound, value), scope)
        # Each `?` is a value of its own.
        if not any(map(is_placeholder, (left, right))):
            return Test((_subject(left, scope), _subject(right, scope)), (0.0,), lambda gap: compare(gap, 0))
    elif test := _listed_or_between(condition, scope):
        return test
    if isinstance(condition, exp.Column):
        return _test_of(condition, [exp.Literal.number(0)], bool, scope)
    is_own_value = any(is_placeholder(part) and part.name[1:] in ("?", "%s") for part in condition.find_all(exp.Column))
    parts = tuple(_subject(part, scope) for part in condition.iter_expressions())
    return Test(id(condition) if is_own_value else (type(condition), condition.name, parts), (0.0,), bool)


def _listed_or_between(condition: exp.Expr, scope: Scope) -> Test | None:
    is_range = isinstance(condition, exp.Between) and not condition.args.get("symmetric")
    if not (is_range or isinstance(condition, exp.In)):
        return None
    nodes = [condition.args["low"], condition.args["high"]] if is_range else condition.expressions
    values: list[Any] = [constant(node) for node in nodes]
    if {type(value) for value in values} not in ({float}, {str}):
        return None
    passes = (lambda value: values[0] <= value <= values[1]) if is_range else set(values).__contains__
    return _test_of(condition.this, nodes, passes, scope)


def _test_of(subject: exp.Expr, nodes: list[exp.Expr], passes: Callable[[Any], bool], scope: Scope) -> Test:
    """Returns a test of the subject against constants, limited to the values that such a column can hold."""
    subject = _bare(subject)
    bounds = tuple(value for node in nodes if (value := constant(node)) is not None)
    test = Test(_subject(subject, scope), bounds, passes)
    if all(isinstance(node, exp.Boolean) for node in nodes):
        return replace(test, is_possible=lambda value: value in (0, 1))
    if all(isinstance(bound, str) and _DATE.match(bound) for bound in bounds):
        earliest = "1970-01-02" if subject.name.lower() in _CREATION_COLUMNS else "1900-01-02"
        return replace(test, is_possible=lambda value: earliest <= value < "2999")
    if _is_key(subject, scope):
        return replace(test, is_possible=_is_ordinary_key)
    if function_of(subject) in _NEVER_NEGATIVE:
        return replace(test, is_possible=lambda value: isinstance(value, str) or value >= 0)
    return test


def _is_ordinary_key(value: Value) -> bool:
    return value not in _NO_KEYS if isinstance(value, str) else 1 <= value <= _HIGHEST_KEY and value.is_integer()


def _is_key(node: exp.Expr, scope: Scope) -> bool:
    return scope.is_own(node) and node.name.lower() in _KEYS


def _subject(node: exp.Expr, scope: Scope) -> Hashable:
    node = _bare(node)
    if not isinstance(node, exp.Column):
        return node
    # Beside other tables, a bare name may be any one's.
    return ("" if scope.is_own(node) and not scope.others else node.table.lower(), node.name.lower())


def _are_same(left: exp.Expr, right: exp.Expr, scope: Scope) -> bool:
    if _subject(left, scope) != _subject(right, scope):
        return False
    # A cast can round, and each placeholder may be a value of its own.
    is_cast_alike = isinstance(left, exp.Column) == isinstance(right, exp.Column)
    return is_cast_alike and not any(map(is_placeholder, left.walk()))


def _bare(node: exp.Expr) -> exp.Expr:
    """Returns the node without brackets, and without a cast that leaves its value as it is."""
    while isinstance(node, exp.Paren) or (isinstance(node, exp.Cast) and node.is_type("text", "varchar", "uuid")):
        node = node.this
    return node


def _text(node: exp.Expr) -> str | None:
    """Returns the text of a string literal, or of literals joined by `||`."""
    parts = list(node.flatten()) if isinstance(node, exp.DPipe) else [node]
    return "".join(part.name for part in parts) if all(part.is_string for part in parts) else None


def constant(node: exp.Expr) -> Value | None:
    node = _bare(node)
    if isinstance(node, exp.Boolean):
        return float(node.this)
    if isinstance(node, exp.Neg) and isinstance(number := constant(node.this), float):
        return -number
    if not isinstance(node, exp.Literal):
        return None
    try:
        return number if math.isfinite(number := float(node.name)) else node.name
    except ValueError:
        return node.name
