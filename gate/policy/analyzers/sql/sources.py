"""The tables that a write names, and which of them an expression reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from sqlglot import exp

from gate.policy.analyzers.sql.tokens import PLACEHOLDER

_NARROWING = ("limit", "offset", "joins", "having", "qualify", "sample", "laterals")
_PER_ROW = frozenset({"rand", "random", "newid"})
_MAX_DEPTH = 8


def alias_of(source: exp.Expr) -> str:
    return source.alias_or_name.lower()


def joined(source: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
    """Yields the source and every source that is joined to it, each with its join."""
    if isinstance(source, exp.Subquery) and isinstance(source.this, exp.Table) and not source.alias:
        yield from joined(source.this)
    else:
        yield source, None
    for join in source.args.get("joins") or ():
        for each, inner in joined(join.this):
            yield each, inner or join


def function_of(node: exp.Expr) -> str:
    """Returns the name of the function that the node calls, in lower case.

    The node is `Anonymous` unless sqlglot's compiled parser built it, which gives each function a class.
    """
    name = node.name if isinstance(node, exp.Anonymous) else node.sql_name() if isinstance(node, exp.Func) else ""
    return name.lower()


def is_placeholder(node: exp.Expr) -> bool:
    return isinstance(node, exp.Placeholder | exp.Parameter) or (
        isinstance(node, exp.Column) and not node.table and node.name.startswith(PLACEHOLDER)
    )


@dataclass(slots=True)
class Scope:
    """One table that a write changes, together with the other tables that the write names."""

    target: exp.Table
    others: dict[str, exp.Expr]
    queries: dict[str, exp.Expr]
    """The statement's CTEs, by name."""
    linked: set[str] = field(default_factory=set)
    """The aliases of the other tables whose row depends on the target's row."""

    def is_own(self, node: exp.Expr) -> bool:
        """Whether the node is a column of the target."""
        return isinstance(node, exp.Column) and node.table.lower() not in self.others and not is_placeholder(node)

    def reads_row(self, node: exp.Expr) -> bool:
        """Whether the node's value can differ between rows of the target. A lone placeholder is assumed to."""
        has_placeholder = has_column = False
        waiting: list[tuple[exp.Expr, frozenset[str] | None]] = [(node, None)]
        while waiting:
            each, inner = waiting.pop()
            if is_placeholder(each):
                has_placeholder = True
            elif isinstance(each, exp.Column):
                has_column = True
                if self._is_of_row(each, inner):
                    return True
            elif inner is None and function_of(each) in _PER_ROW:
                return True
            else:
                if isinstance(each, exp.Select) and (sources := sources_of(each)):
                    inner = (inner or frozenset()) | {alias_of(source) for source in sources}
                waiting += [(child, inner) for child in each.iter_expressions()]
        return has_placeholder and not has_column

    def _is_of_row(self, column: exp.Column, inner: frozenset[str] | None) -> bool:
        """`inner` holds the tables of the subqueries that the column stands in."""
        if table := column.table.lower():
            return table not in (inner or ()) and (table not in self.others or table in self.linked)
        # In a subquery, a bare name is taken for the outer row's only where it is matched with another column.
        return inner is None or _is_matched_with_a_column(column)

    def passed_on(self, source: exp.Expr, column: str, depth: int = 0) -> list[exp.Expr] | None:
        """Returns the conditions by which the source filters the target's rows.

        The result is None unless the source's column is the target's column of that name.
        """
        if depth > _MAX_DEPTH or source.alias_column_names:
            return None
        if isinstance(source, exp.Subquery):
            return self.passed_on(source.this, column, depth + 1)
        if isinstance(source, exp.Table):
            if not source.db and (query := self.queries.get(source.name.lower())):
                return self.passed_on(query, column, depth + 1)
            is_same = source.name.lower() == self.target.name.lower() and not source.args.get("sample")
            return [] if is_same and (source.db.lower() == self.target.db.lower() or not source.db) else None
        if not isinstance(source, exp.Select) or not any(_yields(each, column) for each in source.expressions):
            return None
        return self.rows_kept(source, column, depth)

    def rows_kept(self, query: exp.Select, column: str, depth: int = 0) -> list[exp.Expr] | None:
        distinct, sources = query.args.get("distinct"), sources_of(query)
        if len(sources) != 1 or any(map(query.args.get, _NARROWING)) or (distinct and distinct.args.get("on")):
            return None
        kept, where = self.passed_on(sources[0], column, depth + 1), query.args.get("where")
        return None if kept is None else [*kept, *([where.this] if where else [])]


def sources_of(query: exp.Expr) -> list[exp.Expr]:
    first = query.args.get("from_")
    return [first.this, *(join.this for join in query.args.get("joins") or ())] if first else []


def _yields(item: exp.Expr, column: str) -> bool:
    return item.is_star or (isinstance(item, exp.Column) and item.name.lower() == column)


def _is_matched_with_a_column(column: exp.Column) -> bool:
    side: exp.Expr = column
    for _ in range(_MAX_DEPTH):
        if isinstance(match := side.parent, exp.EQ):
            other = match.expression if side is match.this else match.this
            return any(isinstance(each, exp.Column) and not is_placeholder(each) for each in islice(other.walk(), 20))
        if not isinstance(match, exp.Func | exp.Paren) or isinstance(match, exp.Connector):
            break
        side = match
    return False
