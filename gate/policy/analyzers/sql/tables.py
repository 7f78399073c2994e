"""Finds the tables that a piece of SQL reads, writes and creates.

It sees only the text. A view, a trigger or a cascade that is already in the database is not followed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError

from gate.policy.analyzers.sql.dialects import dialects_for
from gate.policy.analyzers.sql.functions import only_computes
from gate.policy.analyzers.sql.losses import MAX_CHARACTERS
from gate.policy.analyzers.sql.statements import engines_of
from gate.policy.analyzers.sql.tokens import PLACEHOLDER, Statement, routine_kind, statements_in, words_of
from gate.policy.analyzers.sql.trees import parsed, without_modifiers, without_repeats

_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "sqlite": "main", "duckdb": "main", "tsql": "dbo"}
_TRANSACTION_WORDS = words_of("BEGIN START COMMIT END ROLLBACK TRANSACTION TRAN WORK IMMEDIATE DEFERRED READ ONLY")
_EXPLAIN_WORDS = words_of("EXPLAIN ANALYZE ANALYSE VERBOSE QUERY PLAN")
_LISTING_PRAGMAS = words_of("TABLE_INFO TABLE_XINFO TABLE_LIST INDEX_LIST INDEX_INFO FOREIGN_KEY_LIST DATABASE_LIST")
_SHOWN = words_of("TABLES DATABASES SCHEMAS COLUMNS FIELDS INDEX INDEXES KEYS VIEWS TABLE VIEW")
_GIVE_ACCESS = words_of("USER ROLE LOGIN POLICY RULE PUBLICATION SUBSCRIPTION SERVER EXTENSION SHARE SYSTEM")
_CHANGE_ROWS = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
_PLAIN_KINDS = ("TABLE", "VIEW", "INDEX")
_PLAIN_OPTIONS = (exp.TemporaryProperty, exp.CharacterSetProperty, exp.CollateProperty, exp.SchemaCommentProperty)
_START_A_CHANGE = words_of("DELETE INSERT UPDATE MERGE EXEC EXECUTE SHUTDOWN")


@dataclass(frozen=True, slots=True)
class Tables:
    """Names are as the dialect folds them, without the default schema. With no dialect they are as written."""

    read: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    created: frozenset[str] = frozenset()
    """Those of the written tables that cannot have existed before, if the SQL runs without an error."""
    is_exact: bool = True
    """False if the SQL may also read or write something else."""
    is_privileged: bool = False
    """It changes who may do what, or leaves code behind that runs later."""


_UNKNOWN = Tables(is_exact=False)


def tables_of(text: str, dialect: str | None = None) -> Tables:
    """Without a dialect, it joins what each of the common dialects would do with the text."""
    if len(text) > MAX_CHARACTERS:
        return _UNKNOWN
    readings = []
    for each in engines_of(dialect) if dialect else dialects_for(text, is_mysql_first=False):
        statements, is_whole = statements_in(text, each)
        readings.append([_statement(statement, dialect) for statement in statements] + [None] * (not is_whole))
    found = [tables for reading in readings for tables in reading if tables]
    # Where one dialect sees more statements than another, a quote may hide one that cannot be read.
    is_read = any(all(reading) for reading in readings) and len(set(map(len, readings))) == 1
    return _joined(found if is_read else [*found, _UNKNOWN])


def _joined(parts: list[Tables]) -> Tables:
    written: set[str] = set()
    created: set[str] = set()
    for part in parts:
        # A table that was dropped first is not new: whoever read the old one reads this one.
        created |= part.created - written
        written |= part.written
    return Tables(
        frozenset(name for part in parts for name in part.read),
        frozenset(written),
        frozenset(created),
        all(part.is_exact for part in parts),
        any(part.is_privileged for part in parts),
    )


def _statement(statement: Statement, dialect: str | None) -> Tables | None:
    """None if it does not parse."""
    words = statement.words
    if table := _secured_table(statement):
        return Tables(written=frozenset([_name(table, dialect)]), is_exact=not _hides_a_table(table, statement.dialect))
    if _gives_access(statement):
        return Tables(is_exact=False, is_privileged=True)
    if _TRANSACTION_WORDS.issuperset(words) or _lists_definitions(statement):
        return Tables()
    if words[0] == "EXPLAIN":
        start = next((index for index, word in enumerate(words) if word not in _EXPLAIN_WORDS), len(words))
        statement = statement.part(statement.closing(start) + 1 if statement.word(start) == "(" else start)
    # A long list of rows parses faster without its repeats, and holds no table unless it holds a query or a call.
    is_plain_insert = words[0] == "INSERT" and _holds_only_values(statement)
    statement = without_modifiers(without_repeats(statement) if is_plain_insert else statement)
    found = parsed(statement, ()) if statement.words else None
    return _tree(found.tree, found.grammar, dialect) if found else None


def _secured_table(statement: Statement) -> exp.Table | None:
    """Switching row security on only takes access away, and most new tables get it."""
    end = statement.name_end(2)
    if statement.words[:2] + statement.words[end:] != ["ALTER", "TABLE", "ENABLE", "ROW", "LEVEL", "SECURITY"]:
        return None
    try:
        return exp.to_table(statement.part(2, end).text, dialect=statement.dialect)
    except SqlglotError:
        return None


def _gives_access(statement: Statement) -> bool:
    words = statement.words
    if words[0] in ("GRANT", "REVOKE", "DENY", "REASSIGN") or routine_kind(statement):
        return True
    changes_security = words[0] == "ALTER" and not {"SECURITY", "OWNER", "PRIVILEGES"}.isdisjoint(words)
    kind = statement.word(3 if statement.word(1) == "OR" else 1)
    return changes_security or (words[0] in ("CREATE", "ALTER", "DROP") and kind in _GIVE_ACCESS)


def _lists_definitions(statement: Statement) -> bool:
    first, second = statement.word(0), statement.word(1)
    if first == "PRAGMA":
        return second in _LISTING_PRAGMAS and len(statement.words) <= 5
    if first in ("DESCRIBE", "DESC"):
        return statement.name_end(1 + (second == "TABLE")) == len(statement.words)
    shown = statement.word(2) if second in ("FULL", "CREATE") else second
    return first == "SHOW" and shown in _SHOWN and "(" not in statement.words


def _holds_only_values(insert: Statement) -> bool:
    rows = insert.words[(insert.find("VALUES") or 0) + 1 :]
    return all(word in ("(", ")", ",", "'", "-", "NULL", "TRUE", "FALSE") or word[0].isdigit() for word in rows)


def _tree(tree: exp.Expr, grammar: str, dialect: str | None) -> Tables:
    if not _is_plain(tree):
        return _UNKNOWN
    tables = [table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier | exp.Dot)]
    targets = {id(table): write for write in tree.walk() for table in _targets(write)}
    tables = [table for table in tables if id(table) in targets or not _is_common_expression(table, dialect)]

    def names(chosen: Iterable[exp.Table]) -> frozenset[str]:
        return frozenset(_name(table, dialect) for table in chosen)

    written = [table for table in tables if id(table) in targets]
    read = names(table for table in tables if id(table) not in targets or _sees_rows(targets[id(table)]))
    created = names(table for table in written if _makes_new(targets[id(table)]))
    return Tables(
        read, names(written), created, is_exact=not any(_hides_a_table(each, grammar) for each in tree.walk())
    )


def _is_plain(tree: exp.Expr) -> bool:
    if isinstance(tree, exp.Drop) and tree.kind == "INDEX":
        return False
    if isinstance(tree, exp.Create | exp.Drop | exp.Alter):
        # A table with a location, an engine or a parent keeps its rows elsewhere, and a new name takes another's place.
        options = (each for each in tree.find_all(exp.Property) if not _is_plain_option(each))
        return tree.args.get("kind") in _PLAIN_KINDS and not any(options) and not tree.find(exp.AlterRename)
    return isinstance(tree, (exp.Query, exp.Values, exp.TruncateTable, *_CHANGE_ROWS))


def _is_plain_option(option: exp.Property) -> bool:
    is_own_engine = isinstance(option, exp.EngineProperty) and option.name.upper() in ("INNODB", "MYISAM")
    return is_own_engine or isinstance(option, _PLAIN_OPTIONS)


def _targets(write: exp.Expr) -> Iterator[exp.Table]:
    if isinstance(write, exp.Drop | exp.TruncateTable) or _may_change_several(write):
        yield from write.find_all(exp.Table)
    elif isinstance(write, (exp.Create, exp.Alter, exp.Into, *_CHANGE_ROWS)) and isinstance(write.this, exp.Expr):
        yield from list(write.this.find_all(exp.Table, bfs=False))[:1]


def _may_change_several(write: exp.Expr) -> bool:
    """MySQL changes any table of a join, and SQL Server the tables behind an alias or a common expression."""
    if not isinstance(write, _CHANGE_ROWS) or not (target := write.this and write.this.find(exp.Table)):
        return False
    aliases = {alias.name.lower() for alias in write.find_all(exp.TableAlias) if alias.parent is not target}
    return bool(target.args.get("joins") or write.args.get("tables")) or target.name.lower() in aliases


def _sees_rows(write: exp.Expr) -> bool:
    """A condition tells about the rows that it tests, if only by a count or an error."""
    if isinstance(write, exp.Insert):
        return bool(write.args.get("conflict") or _may_change_several(write))
    return isinstance(write, _CHANGE_ROWS)


def _makes_new(write: exp.Expr) -> bool:
    """A temporary table may hide a lasting one of the same name, which another connection would then write."""
    may_exist = write.args.get("exists") or write.args.get("replace") or write.find(exp.TemporaryProperty)
    return isinstance(write, exp.Create) and write.kind in ("TABLE", "VIEW") and not may_exist


def _is_common_expression(table: exp.Table, dialect: str | None) -> bool:
    """A common expression's name is in scope after its own definition, or everywhere if the WITH is recursive."""
    name = _name(table, dialect)
    inner: exp.Expr = table
    while not table.db and (outer := inner.parent):
        if isinstance(outer, exp.With):
            visible = outer.expressions if outer.recursive else outer.expressions[: inner.index or 0]
        else:
            clause = next((each for each in outer.args.values() if isinstance(each, exp.With)), None)
            visible = clause.expressions if clause and clause is not inner else []
        if any(_folded(each.args["alias"].this, dialect) == name for each in visible):
            return True
        inner = outer
    return False


def _hides_a_table(node: exp.Expr, grammar: str) -> bool:
    match node:
        case exp.Anonymous():
            # A function in a schema is the database's own, whatever its name.
            is_qualified = isinstance(node.parent, exp.Dot) or (isinstance(node.parent, exp.Table) and node.parent.db)
            return bool(is_qualified) or not only_computes(node.name, grammar)
        case exp.Table(this=exp.Identifier() | exp.Dot()):
            # DuckDB reads `FROM 'orders.csv'` from the disk, where BigQuery quotes a whole dotted name.
            odd = {PLACEHOLDER, "/"} if grammar == "bigquery" else {PLACEHOLDER, "/", "."}
            return any(odd.intersection(part.name) for part in node.parts)
        case exp.Table():
            return not isinstance(node.this, exp.Anonymous | exp.JSONTable)
        case exp.In():
            # SQLite and ClickHouse take a table's bare name after IN.
            return isinstance(node.args.get("field"), exp.Column)
        case exp.Alias() | exp.TableAlias():
            # SQL Server needs no semicolon, so it runs `SELECT 1 DELETE FROM t` as two statements.
            name = node.args.get("alias") or node.this
            return isinstance(name, exp.Identifier) and not name.quoted and name.name.upper() in _START_A_CHANGE
        case exp.Returning():
            return bool(node.args.get("into"))
    return isinstance(node, exp.Directory | exp.NextValueFor | exp.Command | exp.TableFromRows)


def _name(table: exp.Table, dialect: str | None) -> str:
    parts = [_folded(part, dialect) for part in table.parts]
    return ".".join(parts[1:] if len(parts) == 2 and parts[0] == _DEFAULT_SCHEMAS.get(dialect or "") else parts)


def _folded(name: exp.Expr, dialect: str | None) -> str:
    return Dialect.get_or_raise(dialect).normalize_identifier(name.copy()).name if dialect else name.name
