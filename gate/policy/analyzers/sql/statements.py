"""Finds what one statement destroys. Its first words decide how it is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gate.policy.analyzers.sql.batches import (
    CONTROL,
    RUN_THEIR_TEXT,
    each_of_a_batch,
    is_update,
    procedure_name,
    run_together,
)
from gate.policy.analyzers.sql.definitions import READERS
from gate.policy.analyzers.sql.losses import UNREADABLE, lost, unchecked
from gate.policy.analyzers.sql.rows import row_losses
from gate.policy.analyzers.sql.syntax import fails_to_parse, has_syntax_error
from gate.policy.analyzers.sql.tokens import NAME, PLACEHOLDER, TEXT, Statement, routine_kind, words_of
from gate.policy.analyzers.sql.trees import parsed, without_extras, without_modifiers
from gate.policy.verdict import Loss

_COMMON_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "duckdb", "snowflake", "bigquery")
_QUERIES = words_of("SELECT WITH VALUES TABLE FROM ( INSERT REPLACE UPSERT UPDATE DELETE MERGE COPY PIVOT UNPIVOT")
_HARMLESS = words_of(
    "ABORT ATTACH BACKUP CACHE CALL CHECK CHECKPOINT CHECKSUM CLOSE CLUSTER COMMENT COMMIT CONTINUE "
    "DEALLOCATE DENY DETACH DISCARD EXIT EXPORT FETCH FLUSH GET GO GRANT HANDLER HELP IMPORT INSTALL KILL LIST LISTEN "
    "LOAD LOCK MOVE MSCK NOTIFY NULL OPTIMIZE PERFORM PRAGMA PRINT RAISE RAISERROR REASSIGN REFRESH REINDEX "
    "RELEASE RENAME REPAIR RESET REVOKE ROLLBACK SAVE SAVEPOINT SECURITY SET SHOW START SUMMARIZE THROW UNCACHE "
    "UNDROP UNLISTEN UNLOCK USE VACUUM WAITFOR ASSERT BREAK BULK DBCC DISABLE ENABLE FORCE LEAVE ITERATE QUIT "
    "RECONFIGURE REVERT SIGNAL RESIGNAL SOURCE STATUS STOP XA SP_HELP SP_HELPTEXT SP_HELPINDEX SP_WHO SP_WHO2 "
    "UNINSTALL SP_COLUMNS SP_TABLES SP_SPACEUSED SP_RENAME CONNECT PROMPT SPOOL WHENEVER"
)
_ACTIONS = words_of("DROP TRUNCATE DELETE UPDATE MERGE ALTER CREATE INSERT WITH EXEC EXECUTE")
_EXPLAINS = words_of("EXPLAIN DESCRIBE DESC ANALYZE ANALYSE")
_RUNS_TEXT = words_of("DO EXEC EXECUTE PREPARE") | RUN_THEIR_TEXT
_ROW_CHANGES = words_of("DELETE UPDATE MERGE")
_NOT_A_STATEMENT_AFTER = words_of("FOR DO KEY ON AS SELECT , = ||")
_ONLY_NAME_A_ROUTINE = words_of("CREATE ALTER DROP GRANT REVOKE COMMENT SHOW")
_KNOWN = _HARMLESS | CONTROL | _ACTIONS | _EXPLAINS | _QUERIES | {"PREPARE"}
_MAX_FAILURES = 50
_OFF = words_of("FALSE OFF 0")


def engines_of(dialect: str) -> tuple[str, ...]:
    """Athena gives its queries to Trino and its definitions to Hive."""
    return ("trino", "hive") if dialect == "athena" else (dialect,)


def is_known(first_word: str) -> bool:
    return first_word in _KNOWN


@dataclass(frozen=True, slots=True)
class Reader:
    """Reads the statements of one text, in order."""

    dialect: str | None
    """The dialect that the tool declares, if any."""
    read_text: Callable[[str], list[Loss]]
    """Reads SQL that a statement holds as a string and runs."""
    is_nested: bool = False
    """In a block, `EXECUTE name` runs a variable's text rather than a prepared statement."""
    checks_syntax: bool = True
    """If this is false, only statements that could hide a loss have to parse."""
    routines: dict[str, Statement] = field(default_factory=dict)
    """The routines that the text has defined and not yet called."""
    harmless_shapes: set[tuple[str, ...]] = field(default_factory=set)
    """The shapes found harmless so far. A dump or a batch of corrections repeats a few of them many times."""
    failures: list[Statement] = field(default_factory=list)

    @property
    def grammars(self) -> tuple[str, ...]:
        return engines_of(self.dialect) if self.dialect else _COMMON_DIALECTS

    def losses(self, statement: Statement) -> list[Loss]:
        return [loss for part in run_together(statement) for loss in self._one_or_more(part) + self._called(part)]

    def _one_or_more(self, statement: Statement) -> list[Loss]:
        known, losses = len(self.failures), self._one(statement)
        if not losses or losses != [_unparsed(statement)] or self.dialect not in (None, "tsql"):
            return losses
        parts = list(each_of_a_batch(statement))
        if len(parts) == 1:
            return losses
        del self.failures[known:]
        found = [loss for part in parts for loss in self._one(part)]
        return losses if found and all(loss.rule == UNREADABLE for loss in found) else found

    def _one(self, statement: Statement) -> list[Loss]:
        shape = statement.shape if _is_judged_by_shape(statement) else None
        if shape in self.harmless_shapes:
            return []
        losses = self._losses(statement)
        if not losses and self.checks_syntax and has_syntax_error(statement, self.dialect):
            return [_unparsed(statement)]
        if shape and not losses:
            self.harmless_shapes.add(shape)
        return losses

    def _losses(self, statement: Statement) -> list[Loss]:
        first = statement.word(0).partition(" ")[0]
        if _runs_a_program(statement):
            return [unchecked(f"it runs a program on the server ({statement.shown})")]
        if first in _QUERIES:
            return self._query(statement)
        if first in READERS:
            return READERS[first](statement) + self._inside_definition(statement)
        if first in CONTROL or self._is_assignment_or_label(statement):
            return self._controlled(statement)
        if first in _EXPLAINS:
            return self._explained(statement)
        if first in _RUNS_TEXT:
            return self._dynamic(statement)
        if statement.words[:2] == ["SET", "STATEMENT"] and (start := statement.find("FOR")):
            return self.losses(statement.part(start + 1))
        if first == "DBCC" and "REPAIR_ALLOW_DATA_LOSS" in statement.words:
            return [lost(f"Discards the data that it cannot repair: {statement.shown}", "repair")]
        return [] if first in _HARMLESS else [_unparsed(statement)]

    def _is_assignment_or_label(self, statement: Statement) -> bool:
        after_name = statement.word(statement.name_end(0))
        return after_name == ":=" or (
            self.is_nested and (after_name in ("=", "[", ":") or statement.word(0)[:1] == "<")
        )

    def _query(self, statement: Statement) -> list[Loss]:
        """A failed parse is slow, so after many of them no more queries are parsed. The text is unreadable anyway."""
        losses = self._parsed_query(statement) if statement.words and len(self.failures) < _MAX_FAILURES else None
        if losses is None:
            self.failures.append(statement)
        return [_unparsed(statement)] if losses is None else losses

    def _parsed_query(self, statement: Statement) -> list[Loss] | None:
        words = statement.words
        if words[0] == "INSERT" and statement.word(1) == "OVERWRITE":
            return [lost(f"Replaces all the rows that are there: {statement.shown}", "overwrite")]
        if words[0] == "COPY" and statement.word(1) == "(":
            return self._query(statement.part(2, statement.closing(1)))
        changes = _changes(statement)
        if not changes or (words[:2] in (["UPDATE", "STATISTICS"], ["UPDATE", "EXTENSIONS"]) and "SET" not in words):
            is_judged = self.checks_syntax and not self.is_nested
            return None if is_judged and fails_to_parse(statement, self.grammars) else []
        if words[-4:-1] == ["WHERE", "CURRENT", "OF"] and changes == 1:
            return []
        ends_block = words[-1] == "END" and "CASE" not in words
        write = without_modifiers(statement.part(0, len(words) - ends_block))
        found = parsed(write, self.grammars)
        if not found and len((reduced := without_extras(write)).words) != len(write.words):
            found = parsed(reduced, self.grammars)
        return list(row_losses(found, _top(statement))) if found else None

    def _inside_definition(self, statement: Statement) -> list[Loss]:
        """`CREATE TABLE … AS WITH gone AS (DELETE …)` runs its query at once, and MySQL runs an event by itself."""
        kind = routine_kind(statement)
        if kind and statement.word(kind) == "EVENT" and (start := statement.find("DO")):
            return self.read_text(statement.part(start + 1).text)
        if kind:
            if statement.word(kind) != "TRIGGER":
                self.routines[procedure_name(statement, kind + 1)] = statement.part(kind + 1)
            return []
        start = statement.find("AS")
        if not (start and statement.word(0) == "CREATE" and {"TABLE", "VIEW"} & set(statement.words[:start][:8])):
            return []
        query = statement.part(start + 1)
        options = next((index for index, word in query.outermost() if index and word == "WITH"), None)
        is_query = query.word(0) in ("SELECT", "WITH", "(")
        return self._query(query if _changes(query.part(options or 0)) else query.part(0, options)) if is_query else []

    def _called(self, statement: Statement) -> list[Loss]:
        """A routine that the same text defines does its work when it is called."""
        if not self.routines or statement.word(0) in _ONLY_NAME_A_ROUTINE:
            return []
        names = [
            token.text.upper()
            for index, token in enumerate(statement.tokens)
            if statement.word(index + 1) == "(" or statement.word(0) in ("CALL", "EXEC", "EXECUTE")
        ]
        called = [self.routines.pop(name) for name in dict.fromkeys(names) if name in self.routines]
        return [loss for routine in called for loss in self._body(routine)]

    def _body(self, routine: Statement) -> list[Loss]:
        start = routine.find("AS", "BEGIN", "DELETE", "UPDATE", "TRUNCATE", "DROP")
        if start is None:
            return []
        start += routine.word(start) == "AS"
        if routine.word(start) == TEXT:
            return self._block(routine, [routine.tokens[start].text])
        return self.read_text(routine.part(start).text)

    def _controlled(self, statement: Statement) -> list[Loss]:
        """Reads the statement after IF, BEGIN, LOOP and the like, and any queries in the condition."""
        inner = self if self.is_nested else replace(self, checks_syntax=False, harmless_shapes=set())
        start = next(_actions_in(statement), len(statement.words))
        head, action = statement.part(0, start), statement.part(start)
        losses = [loss for query in _bracketed(head) if _changes(query) for loss in inner._query(query)]
        loop = action.find("LOOP") if "FOR" in head.words else None
        parts = [action.part(0, loop), action.part(loop)] if loop else [action]
        return losses + [loss for part in parts if part.words for loss in inner.losses(part)]

    def _explained(self, statement: Statement) -> list[Loss]:
        start = statement.find(*_ACTIONS, "SELECT") or len(statement.words)
        options = [token.text.upper() for token in statement.tokens[:start]]
        runs = any(word in ("ANALYZE", "ANALYSE") and after not in _OFF for word, after in pairwise([*options, ""]))
        explained = statement.part(start)
        if statement.word(0) in ("ANALYZE", "ANALYSE") and statement.word(1) in ("TABLE", "LOCAL"):
            return []
        if runs and explained.words:
            return self.losses(explained)
        if runs:
            return [loss for query in _bracketed(statement) if _changes(query) for loss in self._query(query)]
        is_read = explained.word(0) == "SELECT" and statement.word(start - 1) not in ("UNION", "ALL")
        return self._query(explained) if is_read and not _changes(explained) else []

    def _dynamic(self, statement: Statement) -> list[Loss]:
        """Reads dynamic SQL: DO, EXECUTE, PREPARE and the procedures that run a string."""
        first, words = statement.word(0), statement.words
        if first == "PREPARE" and (start := statement.find("AS")):
            return self.losses(statement.part(start + 1)) if statement.word(start + 1) else [_unparsed(statement)]
        if first == "DO":
            texts = [token.text for token, word in zip(statement.tokens, words, strict=True) if word == TEXT]
            is_block = statement.word(1) in (TEXT, "LANGUAGE") and self.dialect != "mysql"
            return self._block(statement, texts) if is_block else []
        start = 0 if first in RUN_THEIR_TEXT else 1
        if procedure_name(statement, start) in RUN_THEIR_TEXT:
            start = statement.name_end(start)
            start += 2 * (statement.words[start : start + 2] == [PLACEHOLDER, "="])
        elif first == "PREPARE" and "FROM" in words:
            start = 3
        elif not (
            statement.word(1) in (TEXT, "(", "IMMEDIATE", "FORMAT") or "||" in words or self._runs_variable(first)
        ):
            return []
        code = statement.part(start, statement.find("USING", "INTO", ","))
        at = [index for index, word in enumerate(code.words) if word not in ("(", ")", "IMMEDIATE")]
        if [code.word(index) for index in at] == [TEXT]:
            return self.read_text(code.tokens[at[0]].text)
        return [unchecked(f"it is put together as it runs ({statement.shown})")]

    def _runs_variable(self, first: str) -> bool:
        return self.is_nested and first == "EXECUTE"

    def _block(self, statement: Statement, bodies: list[str]) -> list[Loss]:
        named = (
            token.text for word, token in zip(statement.words, statement.tokens[1:], strict=False) if word == "LANGUAGE"
        )
        language = next(named, "plpgsql")
        if language.lower() not in ("plpgsql", "sql"):
            return [unchecked("it holds a block in another language")]
        return [loss for body in bodies if body != language for loss in self.read_text(_as_statements(body))]


def _runs_a_program(statement: Statement) -> bool:
    if statement.word(0) == "COPY":
        return ("PROGRAM", TEXT) in pairwise(statement.words)
    return statement.word(0) in ("EXEC", "EXECUTE") and procedure_name(statement, 1) == "XP_CMDSHELL"


def _changes(statement: Statement) -> int:
    """Counts the DELETE, UPDATE and MERGE statements within the statement."""
    if _ROW_CHANGES.isdisjoint(statement.words):
        return 0
    return sum(
        word in _ROW_CHANGES and before not in _NOT_A_STATEMENT_AFTER
        for before, word in pairwise(["", *statement.words])
    )


def _is_judged_by_shape(statement: Statement) -> bool:
    """Whether the statement's losses are the same whatever its literals are.

    That holds if it changes no rows, or ends like `WHERE a = 4 AND b = 5`.
    """
    words = statement.words
    if statement.word(0) in ("SELECT", "INSERT"):
        return not _changes(statement)
    if statement.word(0) not in ("UPDATE", "DELETE") or len(words) < 6 or _changes(statement) > 1:
        return False
    end = len(words)
    while end > 4 and _picks_a_value(*words[end - 3 : end]):
        if words[end - 4] != "AND":
            return words[end - 4] == "WHERE" and "SQLITE_" not in statement.text.upper()
        end -= 4
    return False


def _picks_a_value(column: str, operator: str, value: str) -> bool:
    is_column = (column == NAME or column.isidentifier()) and column not in ("TRUE", "FALSE")
    return is_column and operator == "=" and (value == TEXT or value.isdigit())


def _top(statement: Statement) -> int | None:
    words = statement.words[1:6]
    is_count = words[:2] == ["TOP", "("] and words[3:4] == [")"] and words[4:] != ["PERCENT"]
    return int(words[2]) if is_count and words[2].isdecimal() and len(words[2]) < 20 else None


def _actions_in(statement: Statement) -> Iterator[int]:
    for index, word in statement.outermost():
        before, after = statement.word(index - 1), statement.word(index + 1)
        is_lock = word == "UPDATE" and before in ("FOR", "KEY") and not is_update(statement, index)
        if index and word in _ACTIONS and not is_lock and not (word == "WITH" and after in ("TIME", "HOLD", "(")):
            yield index


def _bracketed(statement: Statement) -> Iterator[Statement]:
    index = 0
    while index < len(statement.words):
        if statement.words[index] == "(":
            yield statement.part(index + 1, index := statement.closing(index))
        index += 1


def _as_statements(block: str) -> str:
    """Puts DECLARE before each of a block's declarations, since a variable's name starts no known statement."""
    head, begin, _ = block.upper().partition("BEGIN")
    if not (begin and "DECLARE" in head) or len(block.upper()) != len(block):
        return block
    return block[: len(head)].replace(";", "; DECLARE ") + block[len(head) :]


def _unparsed(statement: Statement) -> Loss:
    return unchecked(f"it does not parse ({statement.shown})")
