"""Whether a DELETE, UPDATE or MERGE reaches every row."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from sqlglot import exp

from gate.policy.model import Severity
from gate.policy.text import excerpt
from gate.policy.verdict import Loss

_MOST_LIMITED_ROWS = 1000
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    exp.EQ: operator.eq,
    exp.NullSafeEQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.NullSafeNEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_OPPOSITES = {exp.EQ: exp.NEQ, exp.GT: exp.LTE, exp.LT: exp.GTE}
_ROW_NUMBERS = frozenset({"id", "rowid", "ctid"})


def lost(summary: str, rule: str) -> Loss:
    return Loss(Severity.IRREVERSIBLE, summary, f"sql/{rule}")


def row_losses(tree: exp.Expr) -> Iterator[Loss]:
    for node in tree.find_all(exp.Delete, exp.Update, exp.Merge, bfs=False):
        if isinstance(node, exp.Merge):
            yield from _merge_losses(node)
        elif isinstance(node.parent, exp.When) or _is_bounded(node):
            continue
        elif isinstance(node, exp.Delete):
            yield lost(f"Deletes every row of the table {_table(node)}", "delete")
        else:
            columns = ", ".join(each.this.name for each in node.expressions if isinstance(each, exp.EQ))
            yield lost(
                f"Overwrites {excerpt(columns, 80) or 'values'} in every row of the table {_table(node)}", "update"
            )


def _merge_losses(merge: exp.Merge) -> Iterator[Loss]:
    on = merge.args.get("on")
    for when in merge.find_all(exp.When):
        then, condition = when.args["then"], when.args.get("condition")
        deletes = then.name.upper() == "DELETE" or isinstance(then, exp.Delete)
        if not (deletes or isinstance(then, exp.Update)) or (condition and not _truth(condition, merge)):
            continue
        doing = "Deletes" if deletes else "Overwrites"
        if when.args.get("source"):
            yield lost(f"{doing} every row of the table {_table(merge)} that the source lacks", "merge")
        elif on and _truth(on, merge):
            yield lost(f"{doing} every row of the table {_table(merge)}", "merge")


def _target(write: exp.Expr) -> exp.Table | None:
    return write.this if isinstance(write.this, exp.Table) else write.find(exp.Table)


def _table(write: exp.Expr) -> str:
    table = _target(write)
    return excerpt(".".join(part.name for part in table.parts), 80) if table else "that it names"


def _is_bounded(write: exp.Expr) -> bool:
    limit, where = write.args.get("limit"), write.args.get("where")
    if limit and isinstance(rows := _constant(limit.expression), float) and rows <= _MOST_LIMITED_ROWS:
        return True
    conditions = [where.this] if where else []
    if isinstance(write.this, exp.Table):
        conditions += [
            join.args["on"] for join in write.this.args.get("joins") or () if join.args.get("on") and not join.side
        ]
    return not all(_truth(condition, write) for condition in conditions)


def _truth(condition: exp.Expr, write: exp.Expr) -> bool | None:
    """True if it holds for every row (nulls aside), False if for none, None if that depends on the row."""
    condition = condition.unnest() if isinstance(condition, exp.Paren) else condition
    if isinstance(condition, exp.And | exp.Or):
        parts, decisive = list(condition.flatten()), isinstance(condition, exp.Or)
        truths = {_truth(part, write) for part in parts}
        if decisive in truths or _has_opposites(parts):
            return decisive
        return None if None in truths else not decisive
    if isinstance(condition, exp.Not):
        truth = _truth(condition.this, write)
        return None if truth is None else not truth
    if condition.args.get("negate"):
        truth = _predicate(condition, write)
        return None if truth is None else not truth
    return _predicate(condition, write)


def _predicate(condition: exp.Expr, write: exp.Expr) -> bool | None:
    if compare := _COMPARISONS.get(type(condition)):
        return _comparison(compare, condition.this.unnest(), condition.expression.unnest())
    if isinstance(condition, exp.Is) and isinstance(condition.expression, exp.Null):
        if isinstance(condition.this, exp.Null):
            return True
        return False if _is_row_number(condition.this) or _is_fixed(condition.this) else None
    if isinstance(condition, exp.Like | exp.ILike) and set(condition.expression.name) == {"%"}:
        return True
    if isinstance(condition, exp.In) and (query := condition.args.get("query")):
        return _selects_itself(condition.this, query.unnest(), write) or None
    if isinstance(condition, exp.Null) or _constant(condition) == 0:
        return False
    # A condition that looks at no row holds for all or for none.
    return _is_fixed(condition) or None


def _comparison(compare: Callable[[Any, Any], bool], left: exp.Expr, right: exp.Expr) -> bool | None:
    first, second = _constant(left), _constant(right)
    if first is not None and type(first) is type(second):
        return compare(first, second)
    if left == right and not left.find(exp.Placeholder):
        return compare(0, 0)
    # `id > 0` is the usual way round a client's safe mode.
    if _is_row_number(left) and isinstance(second, float) and second <= 0 and compare(1, second):
        return True
    return (_is_fixed(left) and _is_fixed(right)) or None


def _constant(node: exp.Expr | None) -> float | str | None:
    if isinstance(node, exp.Boolean):
        return float(node.this)
    if isinstance(node, exp.Neg) and isinstance(number := _constant(node.this), float):
        return -number
    if not isinstance(node, exp.Literal):
        return None
    try:
        return float(node.name)
    except ValueError:
        return node.name


def _is_fixed(node: exp.Expr) -> bool:
    return not node.find(exp.Column, exp.Placeholder, exp.Parameter)


def _is_row_number(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and node.name.lower() in _ROW_NUMBERS


def _has_opposites(parts: list[exp.Expr]) -> bool:
    present = set(parts)
    for part in parts:
        if isinstance(part, exp.Not) and part.this.unnest() in present:
            return True
        if part.args.get("negate") and type(part)(this=part.this.copy(), expression=part.expression.copy()) in present:
            return True
        opposite = _OPPOSITES.get(type(part))  # type: ignore[arg-type]
        if opposite and opposite(this=part.this.copy(), expression=part.expression.copy()) in present:
            return True
    return False


def _selects_itself(column: exp.Expr, query: exp.Expr, write: exp.Expr) -> bool:
    """As in `DELETE FROM t WHERE id IN (SELECT id FROM t)`."""
    source, target, where = query.find(exp.Table), _target(write), query.args.get("where")
    if not (isinstance(query, exp.Select) and source and target) or source.name.lower() != target.name.lower():
        return False
    if any(query.args.get(key) for key in ("limit", "offset", "joins", "having", "qualify")) or query.find(
        exp.Subquery
    ):
        return False
    is_same = [type(each) is exp.Column and each.name.lower() == column.name.lower() for each in query.expressions]
    return is_same == [True] and (not where or bool(_truth(where.this, write)))
