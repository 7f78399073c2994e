"""SQL Server needs no semicolon between statements, so a destructive one may follow any other directly."""

from collections.abc import Iterator

from gate.policy.carried.sql.definitions import KINDS
from gate.policy.carried.sql.tokens import Statement

_HOLD_ANY_STATEMENT = frozenset({"PREPARE", "SHOW", "EXPLAIN", "DESCRIBE", "DESC"})
_HOLD_NO_STATEMENT = frozenset(
    {"SET", "USE", "PRINT", "COMMIT", "ROLLBACK", "SAVE", "CHECKPOINT", "RAISERROR", "WAITFOR", "BACKUP"}
)
_PERMISSIONS = frozenset({"GRANT", "REVOKE", "DENY"})
_WITHOUT_A_BODY = frozenset({"TABLE", "INDEX", "DATABASE"})
_INDEX_OPTIONS = frozenset({"UNIQUE", "CLUSTERED", "NONCLUSTERED"})


def run_together(statement: Statement) -> Iterator[Statement]:
    start, is_listing_permissions = 0, statement.word(0) in _PERMISSIONS
    for index, word in statement.outermost():
        if is_listing_permissions:
            is_listing_permissions = word not in ("TO", "FROM")
        elif index and _starts_another(statement, start, index):
            yield statement.part(start, index)
            start = index
    yield statement.part(start)


def _starts_another(statement: Statement, start: int, index: int) -> bool:
    first = statement.word(start)
    before, word, after = (statement.word(index + offset) for offset in (-1, 0, 1))
    if first in _HOLD_ANY_STATEMENT or (first in ("CREATE", "ALTER") and _may_have_a_body(statement, start)):
        return False
    if word == "DROP":
        # ALTER TABLE has a DROP INDEX of its own.
        return after in (("TABLE", "DATABASE", "SCHEMA", "VIEW") if first == "ALTER" else KINDS)
    if word in ("TRUNCATE", "ALTER"):
        return after == "TABLE"
    if word in ("EXEC", "EXECUTE"):
        return after in ("(", "SP_EXECUTESQL") and before not in ("SELECT", ",", "=", "INTO", "FROM", "JOIN", "WITH")
    if word not in ("DELETE", "UPDATE", "MERGE") or first == "WITH" or before == "FOR":
        return False
    return first in _HOLD_NO_STATEMENT or (word, after) == ("DELETE", "FROM") or _is_update(statement, index)


def _may_have_a_body(statement: Statement, start: int) -> bool:
    kind = next((word for word in statement.words[start + 1 : start + 4] if word not in _INDEX_OPTIONS), "")
    return kind not in _WITHOUT_A_BODY


def _is_update(statement: Statement, index: int) -> bool:
    end = index + 2
    while statement.word(end) == "." and end < index + 8:
        end += 2
    return statement.word(index) == "UPDATE" and statement.word(end) == "SET"
