"""What one statement destroys. Its first words say what it is; sqlglot's parser reads those that change rows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from gate.policy.carried.doubt import unreadable
from gate.policy.carried.sql import UNREADABLE, definitions
from gate.policy.carried.sql.batches import run_together
from gate.policy.carried.sql.rows import lost, row_losses
from gate.policy.carried.sql.tokens import TEXT, Statement
from gate.policy.verdict import Loss

COMMON_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "duckdb", "snowflake", "bigquery")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUERIES = _words("SELECT WITH VALUES TABLE FROM ( INSERT REPLACE UPSERT UPDATE DELETE MERGE COPY PIVOT UNPIVOT")
_HARMLESS = _words(
    "ABORT ANALYSE ANALYZE ATTACH BACKUP CACHE CALL CHECK CHECKPOINT CHECKSUM CLOSE CLUSTER COMMENT COMMIT CONTINUE "
    "DEALLOCATE DENY DETACH DISCARD EXIT EXPORT FETCH FLUSH GET GO GRANT HANDLER HELP IMPORT INSTALL KILL LIST LISTEN "
    "LOAD LOCK MOVE MSCK NOTIFY NULL OPEN OPTIMIZE PERFORM PRAGMA PRINT RAISE RAISERROR REASSIGN REFRESH REINDEX "
    "RELEASE RENAME REPAIR RESET RETURN REVOKE ROLLBACK SAVE SAVEPOINT SECURITY SET SHOW START SUMMARIZE THROW UNCACHE "
    "UNDROP UNLISTEN UNLOCK USE VACUUM WAITFOR ASSERT"
)
_CONTROL = _words("BEGIN DECLARE IF ELSE ELSIF ELSEIF WHILE FOR FOREACH LOOP CASE WHEN EXCEPTION END")
_ACTIONS = _words("DROP TRUNCATE DELETE UPDATE MERGE ALTER CREATE INSERT WITH EXEC EXECUTE")
_EXPLAINS = _words("EXPLAIN DESCRIBE DESC")
_ROW_CHANGES = _words("DELETE UPDATE MERGE")
_NOT_A_STATEMENT_AFTER = _words("FOR DO KEY ON")
_UNFINISHED = _words("SELECT FROM WHERE AND OR , = INTO VALUES JOIN ON INSERT WITH")
_OFF = _words("FALSE OFF 0")


def is_known(first_word: str) -> bool:
    return first_word in _HARMLESS | _CONTROL | _ACTIONS | _EXPLAINS | _QUERIES | {"PREPARE"}


@dataclass(frozen=True, slots=True)
class Reader:
    dialects: tuple[str, ...]
    """The grammars to try."""
    read_text: Callable[[str], list[Loss]]
    """For SQL that a statement holds as a string and runs."""
    is_nested: bool = False
    """In a block, `EXECUTE name` runs a variable's text rather than a prepared statement."""

    def losses(self, statement: Statement) -> list[Loss]:
        return [loss for part in run_together(statement) for loss in self._losses(part)]

    def _losses(self, statement: Statement) -> list[Loss]:
        first = statement.word(0).partition(" ")[0]
        if first in _QUERIES:
            return self._query(statement)
        if first in definitions.READERS:
            return definitions.READERS[first](statement) + self._inside_definition(statement)
        if first in _CONTROL or statement.word(1) == ":=":
            action = statement.find(*_ACTIONS)
            return self.losses(statement.part(action)) if action else []
        if first in _EXPLAINS:
            return self._explained(statement)
        if first in ("DO", "EXEC", "EXECUTE", "PREPARE"):
            return self._dynamic(statement)
        return [] if first in _HARMLESS else [_unparsed(statement)]

    def _query(self, statement: Statement) -> list[Loss]:
        words = statement.words
        if not words:
            return [_unparsed(statement)]
        if words[0] == "INSERT" and statement.word(1) == "OVERWRITE":
            return [lost(f"Replaces all the rows that are there: {statement.shown}", "overwrite")]
        changes = [
            word
            for before, word in pairwise(["", *words])
            if word in _ROW_CHANGES and before not in _NOT_A_STATEMENT_AFTER
        ]
        if not changes and words.count("(") == words.count(")") and words[-1] not in _UNFINISHED - {"VALUES"}:
            return []
        if words[0] == "COPY" and statement.word(1) == "(":
            return self._query(statement.part(2, next((index for index, _ in statement.outermost() if index), 1) - 1))
        if words[-4:-1] == ["WHERE", "CURRENT", "OF"] and len(changes) == 1:
            return []
        plain = _without_modifiers(statement)
        for dialect in dict.fromkeys([statement.dialect, *self.dialects]):
            if (tree := plain.tree(dialect)) is not None:
                return list(row_losses(tree))
        return [_unparsed(statement)]

    def _inside_definition(self, statement: Statement) -> list[Loss]:
        """`CREATE TABLE … AS WITH gone AS (DELETE …)` runs its query at once."""
        start = statement.find("AS")
        if start and statement.word(start + 1) in ("WITH", "(") and "TABLE" in statement.words[:start]:
            return self._query(statement.part(start + 1))
        return []

    def _explained(self, statement: Statement) -> list[Loss]:
        start = statement.find(*_ACTIONS, "SELECT") or len(statement.words)
        options = statement.words[1:start]
        runs = any(word in ("ANALYZE", "ANALYSE") and after not in _OFF for word, after in pairwise([*options, ""]))
        if runs and statement.word(start):
            return self.losses(statement.part(start))
        return self._query(statement.part(2)) if runs and statement.word(2) == "(" else []

    def _dynamic(self, statement: Statement) -> list[Loss]:
        first, words = statement.word(0), statement.words
        if first == "PREPARE" and (start := statement.find("AS")):
            return self.losses(statement.part(start + 1)) if statement.word(start + 1) else [_unparsed(statement)]
        if first == "DO":
            return self._block(statement)
        is_text = statement.word(1) in (TEXT, "(", "IMMEDIATE", "FORMAT", "SP_EXECUTESQL") or "||" in words
        if not (is_text or (self.is_nested and first == "EXECUTE") or (first == "PREPARE" and "FROM" in words)):
            return []
        code = statement.part(1, statement.find("USING", "INTO", ","))
        at = [index for index, word in enumerate(code.words) if word not in ("(", ")", "IMMEDIATE", "SP_EXECUTESQL")]
        at = at[2:] if first == "PREPARE" else at
        if [code.word(index) for index in at] == [TEXT]:
            return self.read_text(code.tokens[at[0]].text)
        return [unreadable("SQL", f"it is put together as it runs ({statement.shown})", UNREADABLE)]

    def _block(self, statement: Statement) -> list[Loss]:
        language = next((after for word, after in pairwise(statement.words) if word == "LANGUAGE"), "PLPGSQL")
        if language not in ("PLPGSQL", "SQL"):
            return [unreadable("SQL", "it holds a block in another language", UNREADABLE)]
        bodies = [token.text for token, word in zip(statement.tokens, statement.words, strict=True) if word == TEXT]
        return [loss for body in bodies for loss in self.read_text(_as_statements(body))]


def _as_statements(block: str) -> str:
    """Marks a block's declarations as such, since a variable's name starts no known statement."""
    head, begin, _ = block.upper().partition("BEGIN")
    if not (begin and head.lstrip().startswith("DECLARE")) or len(block.upper()) != len(block):
        return block
    return block[: len(head)].replace(";", "; DECLARE ") + block[len(head) :]


def _without_modifiers(statement: Statement) -> Statement:
    """Drops words that sqlglot stumbles on, and that leave the rows reached as they are."""
    words, skipped = statement.words, 0
    if words[0] in ("UPDATE", "DELETE"):
        skipped = 2 if statement.word(1) == "OR" else 0
        while statement.word(1 + skipped) in ("LOW_PRIORITY", "QUICK", "IGNORE"):
            skipped += 1
    end = len(words) - (words[-1] == "END" and "CASE" not in words)
    kept = [0, *range(1 + skipped, end)]
    return Statement(
        [statement.tokens[at] for at in kept], [words[at] for at in kept], statement.source, statement.dialect
    )


def _unparsed(statement: Statement) -> Loss:
    return unreadable("SQL", f"it does not parse ({statement.shown})", UNREADABLE)
