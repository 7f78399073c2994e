"""Whether a DELETE, UPDATE or MERGE reaches every row."""

from collections.abc import Iterator

from sqlglot import exp

from gate.policy.analyzers.sql.conditions import constant, is_self_join, matches_every_row
from gate.policy.analyzers.sql.losses import lost
from gate.policy.analyzers.sql.sources import Scope, alias_of, joined
from gate.policy.analyzers.sql.tokens import PLACEHOLDER
from gate.policy.analyzers.sql.trees import Parsed
from gate.policy.text import excerpt, listing
from gate.policy.verdict import Loss

_MAX_LIMITED_ROWS = 1000
_CATALOGS = frozenset({"sqlite_master", "sqlite_schema"})
_MAX_TARGETS = 16

Sources = list[tuple[exp.Expr, exp.Join | None]]


def row_losses(parsed: Parsed, top: int | None = None) -> Iterator[Loss]:
    """`top` is the number in SQL Server's `DELETE TOP (n)`."""
    nodes = list(parsed.tree.find_all(exp.Delete, exp.Update, exp.Merge, exp.CTE, bfs=False))
    queries = {alias_of(node): node.this for node in nodes if isinstance(node, exp.CTE) and not node.alias_column_names}
    for node in nodes:
        if isinstance(node, exp.Merge):
            yield from _merge_losses(node, queries)
        elif not isinstance(node, exp.CTE) and not isinstance(node.parent, exp.When):
            yield from _write_losses(node, queries, parsed.grammar, top if node is parsed.tree else None)


def _write_losses(write: exp.Expr, queries: dict[str, exp.Expr], grammar: str, top: int | None) -> Iterator[Loss]:
    limit = write.args.get("limit")
    most = constant(limit.expression) if limit and limit.expression else top
    if isinstance(most, str) or most is None or most < 0:
        rows = "every row"
    elif most <= _MAX_LIMITED_ROWS:
        return
    else:
        rows = f"any {most:,.0f} rows"
    named, sources = _named(write), _sources(write)
    for name, columns in named.items() if len(named) <= _MAX_TARGETS else [(None, [])]:
        target = _resolved(name, sources, grammar) if name else None
        if target and target.name.lower() in _CATALOGS:
            yield lost(f"Changes {target.name}, and can lose the tables that it lists", "catalog")
            continue
        if target and (_is_temporary(target) or not _reaches_every_row(write, target, sources, queries)):
            continue
        if isinstance(write, exp.Delete):
            yield lost(f"Deletes {rows} of {_table(target)}", "delete")
        else:
            yield lost(f"Overwrites {listing(columns) or 'values'} in {rows} of {_table(target)}", "update")


def _named(write: exp.Expr) -> dict[exp.Expr | None, list[str]]:
    """Returns each table that the write changes, as the write names it, with the columns that it sets there."""
    if isinstance(write, exp.Delete):
        return {table: [] for table in write.args.get("tables") or [write.this or None]}
    aliases = {alias_of(source): source for source, _ in joined(write.this) if alias_of(source)} if write.this else {}
    named: dict[exp.Expr | None, list[str]] = {}
    for assignment in write.expressions:
        left = assignment.this if isinstance(assignment, exp.EQ) else assignment
        for column in left.expressions if isinstance(left, exp.Tuple) else [left.find(exp.Column) or left]:
            table = aliases.get(column.text("table").lower(), write.this)
            named.setdefault(table, []).append(_shown(column.name))
    return named or {write.this: []}


def _sources(write: exp.Expr) -> Sources:
    """Returns the write's tables.

    Those in FROM and USING come first, since the name after UPDATE or DELETE may be only an alias of one of them.
    """
    listed = [*(write.args.get("using") or ()), *([write.args["from_"].this] if write.args.get("from_") else ())]
    return [each for source in [*listed, write.this] if isinstance(source, exp.Expr) for each in joined(source)]


def _resolved(name: exp.Expr, sources: Sources, grammar: str) -> exp.Table | None:
    if not isinstance(name, exp.Table):
        return None
    wanted = alias_of(name)
    tables = [source for source, _ in sources if isinstance(source, exp.Table) and source is not name]
    same = [table for table in tables if alias_of(table) == wanted]
    if grammar == "tsql" and not same and not name.alias:
        same = [table for table in tables if table.name.lower() == wanted]
    return same[0] if len(same) == 1 else name


def _reaches_every_row(write: exp.Expr, target: exp.Table, sources: Sources, queries: dict[str, exp.Expr]) -> bool:
    others = {alias_of(source): source for source, _ in sources if alias_of(source) != alias_of(target)}
    scope = Scope(target, others, queries)
    _link_self_joins(write, scope)
    is_past_target = False
    for source, join in sources:
        is_past_target |= source is target
        if join and not _join_keeps_every_row(join, source, scope, is_past_target):
            return False
    where = write.args.get("where")
    return not where or matches_every_row(where.this, scope)


def _link_self_joins(write: exp.Expr, scope: Scope) -> None:
    for match in write.find_all(exp.EQ) if scope.others else ():
        for own, other in ((match.this, match.expression), (match.expression, match.this)):
            if is_self_join(own, other, scope):
                scope.linked.add(other.table.lower())


def _join_keeps_every_row(join: exp.Join, source: exp.Expr, scope: Scope, is_past_target: bool) -> bool:
    on = join.args.get("on")
    by_name = bool(join.args.get("using")) or join.method == "NATURAL"
    keeps_all = not (by_name and is_past_target) and (not on or matches_every_row(on, scope))
    if isinstance(source, exp.Lateral):
        keeps_all = not scope.reads_row(source)
    keeps_unmatched = join.side in ("FULL", "RIGHT" if source is scope.target else "LEFT")
    if keeps_unmatched and not keeps_all:
        # No row is left out here, but a later condition on the other table can tell the rows apart.
        scope.linked.update(scope.others if source is scope.target else [alias_of(source)])
    return keeps_unmatched or keeps_all


def _merge_losses(merge: exp.Merge, queries: dict[str, exp.Expr]) -> Iterator[Loss]:
    target, source, on = merge.find(exp.Table), merge.args.get("using"), merge.args.get("on")
    target = merge.this if isinstance(merge.this, exp.Table) else target
    if not target or _is_temporary(target):
        return
    scope = Scope(target, {alias_of(source): source} if source else {}, queries)
    _link_self_joins(merge, scope)
    matches_all = bool(on and matches_every_row(on, scope))
    for when in merge.find_all(exp.When):
        then, condition = when.args["then"], when.args.get("condition")
        deletes = then.name.upper() == "DELETE" or isinstance(then, exp.Delete)
        if not (deletes or isinstance(then, exp.Update)) or (condition and not matches_every_row(condition, scope)):
            continue
        doing = "Deletes" if deletes else "Overwrites"
        if when.args.get("source"):
            yield lost(f"{doing} every row of {_table(target)} that the source lacks", "merge")
        elif matches_all:
            yield lost(f"{doing} every row of {_table(target)}", "merge")


def _is_temporary(table: exp.Table) -> bool:
    return table.name.startswith((PLACEHOLDER + "#", PLACEHOLDER + "@")) or table.db.lower() == "pg_temp"


def _table(table: exp.Table | None) -> str:
    return "the table " + _shown(".".join(part.name for part in table.parts)) if table else "the tables that it names"


def _shown(name: str) -> str:
    return excerpt(name.replace(PLACEHOLDER, ""), 80)
