"""SQL Server needs no semicolon between statements, so a destructive one may follow any other directly."""

from collections.abc import Iterator

from gate.policy.analyzers.sql.definitions import KINDS
from gate.policy.analyzers.sql.syntax import NEEDS_MORE
from gate.policy.analyzers.sql.tokens import PLACEHOLDER, Statement, words_of

CONTROL = words_of("BEGIN DECLARE IF ELSE ELSIF ELSEIF WHILE FOR FOREACH LOOP CASE WHEN EXCEPTION END OPEN RETURN")
RUN_THEIR_TEXT = words_of("SP_EXECUTESQL SP_MSFOREACHTABLE SP_MSFOREACHDB")
_HOLD_ANY_STATEMENT = frozenset({"PREPARE", "SHOW", "EXPLAIN", "DESCRIBE", "DESC", "ANALYZE"})
_HOLD_NO_STATEMENT = frozenset(
    {"SET", "USE", "PRINT", "COMMIT", "ROLLBACK", "SAVE", "CHECKPOINT", "RAISERROR", "WAITFOR", "BACKUP"}
)
_MAY_DESTROY = words_of("DROP TRUNCATE ALTER EXEC EXECUTE DELETE UPDATE MERGE")
_PERMISSIONS = frozenset({"GRANT", "REVOKE", "DENY"})
_WITHOUT_A_BODY = frozenset({"TABLE", "INDEX", "DATABASE"})
_INDEX_OPTIONS = frozenset({"UNIQUE", "CLUSTERED", "NONCLUSTERED"})
_FIRST_WORDS = words_of(
    "SELECT INSERT UPDATE DELETE MERGE CREATE ALTER DROP TRUNCATE DECLARE SET PRINT EXEC EXECUTE BEGIN COMMIT ROLLBACK "
    "IF ELSE END WHILE BREAK CONTINUE RETURN THROW RAISERROR WAITFOR USE GRANT DBCC OPEN CLOSE DEALLOCATE GO"
)
_END_NO_STATEMENT = NEEDS_MORE | words_of("ALL DISTINCT FOR KEY DO")


def run_together(statement: Statement) -> Iterator[Statement]:
    """Cuts the statement wherever a destructive one clearly starts inside it."""
    if statement.word(0) in CONTROL or _MAY_DESTROY.isdisjoint(statement.words[1:]):
        yield statement
        return
    start, is_listing_permissions = 0, statement.word(0) in _PERMISSIONS
    for index, word in statement.outermost():
        if is_listing_permissions:
            is_listing_permissions = word not in ("TO", "FROM")
        elif index and _starts_another(statement, start, index):
            yield statement.part(start, index)
            start = index
    yield statement.part(start)


def each_of_a_batch(statement: Statement) -> Iterator[Statement]:
    """Cuts at every word that can start a statement in SQL Server.

    This cuts too often to be used on text that parses as one statement.
    """
    start, cases, awaited = 0, 0, _awaited(statement.word(0))
    for index, word in statement.outermost():
        before = statement.word(index - 1)
        if not index:
            continue
        if word == "CASE" or (cases and word in ("ELSE", "END")):
            cases += (word == "CASE") - (word == "END")
        elif word in awaited or (word == "VALUES" and "SELECT" in awaited):
            awaited = _awaited(word) if word != "SET" else ()
        elif word in _FIRST_WORDS and before not in _END_NO_STATEMENT and _is_no_clause(statement, index):
            yield statement.part(start, index)
            start, awaited = index, _awaited(word)
    yield statement.part(start)


def _awaited(word: str) -> tuple[str, ...]:
    """Returns the keywords that continue a statement with this first word, rather than start a new one."""
    if word == "WITH":
        return ("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE")
    return {"INSERT": ("SELECT", "EXEC", "EXECUTE"), "UPDATE": ("SET",)}.get(word, ())


def _is_no_clause(statement: Statement, index: int) -> bool:
    before, word, after = (statement.word(index + offset) for offset in (-1, 0, 1))
    if word == "SET":
        return after == PLACEHOLDER or statement.word(index + 2) != "=" != before != "UPDATE"
    return after not in ("=", ",", "COLUMN", "CONSTRAINT") and (word, before) != ("IF", "TABLE")


def _starts_another(statement: Statement, start: int, index: int) -> bool:
    first = statement.word(start)
    before, word, after = (statement.word(index + offset) for offset in (-1, 0, 1))
    if (
        (first, before) == ("SET", "FOR")
        or first in _HOLD_ANY_STATEMENT
        or (first in ("CREATE", "ALTER") and _may_have_a_body(statement, start))
    ):
        return False
    if word == "DROP":
        # ALTER TABLE has a DROP INDEX of its own.
        return after in (("TABLE", "DATABASE", "SCHEMA", "VIEW") if first == "ALTER" else KINDS)
    if word in ("TRUNCATE", "ALTER"):
        return after == "TABLE"
    if word in ("EXEC", "EXECUTE"):
        runs_text = after == "(" or procedure_name(statement, index + 1) in RUN_THEIR_TEXT
        return runs_text and before not in ("SELECT", ",", "=", "INTO", "FROM", "JOIN", "WITH")
    if word not in ("DELETE", "UPDATE", "MERGE") or first == "WITH" or before in ("FOR", "AS"):
        return False
    is_delete = word == "DELETE" and (after == "FROM" or (before == ")" and first == "CREATE"))
    return first in _HOLD_NO_STATEMENT or is_delete or is_update(statement, index)


def procedure_name(statement: Statement, start: int) -> str:
    """Returns the name at `start` in upper case, without its schema."""
    last = statement.name_end(start) - 1
    return statement.tokens[last].text.upper() if last < len(statement.tokens) else ""


def _may_have_a_body(statement: Statement, start: int) -> bool:
    kind = next((word for word in statement.words[start + 1 : start + 4] if word not in _INDEX_OPTIONS), "")
    return kind not in _WITHOUT_A_BODY


def is_update(statement: Statement, index: int) -> bool:
    """Whether an UPDATE statement starts here, as opposed to the word in `FOR UPDATE` or `ON UPDATE SET NULL`."""
    return statement.word(index) == "UPDATE" and statement.word(statement.name_end(index + 1)) == "SET"
