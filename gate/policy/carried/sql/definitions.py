"""Statements that remove or replace whole objects. Dialects vary so much here that the words are read directly."""

from collections.abc import Callable

from gate.policy.carried.sql.rows import lost
from gate.policy.carried.sql.tokens import Statement
from gate.policy.text import excerpt
from gate.policy.verdict import Loss

_CONTENTS = {
    "TABLE": " and all its rows",
    "DATABASE": " and everything in it",
    "SCHEMA": " and everything in it",
    "KEYSPACE": " and everything in it",
}
KINDS = frozenset({*_CONTENTS, "VIEW", "INDEX", "SEQUENCE", "FUNCTION", "PROCEDURE", "TRIGGER", "TYPE", "USER", "ROLE"})
_NOISE = frozenset({"IF", "EXISTS", "TABLE", "ONLY", "COLUMN", "CONCURRENTLY", "PARTITION"})
_OPTIONS = ("CASCADE", "RESTRICT", "RESTART", "CONTINUE", "PURGE", "WITH")
# Dropping these from a table loses none of its values.
_PROPERTIES = frozenset(
    {"CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "UNIQUE", "IDENTITY", "EXPRESSION"}
    | {"CLUSTERING", "PROJECTION", "MASKING", "ROW"}
)


def _names(statement: Statement) -> str:
    start = next((index for index, word in enumerate(statement.words) if word not in _NOISE), 0)
    names = statement.part(start)
    return names.part(0, names.find(*_OPTIONS) or None).shown


def _drop(statement: Statement) -> list[Loss]:
    kind = statement.word(1)
    if kind in ("TEMPORARY", "TEMP", "PREPARE"):
        return []
    cascade = ", with whatever depends on it" if "CASCADE" in statement.words else ""
    if kind not in KINDS:
        return [lost(f"Drops {statement.part(1).shown}", "drop")]
    return [lost(f"Drops the {kind.lower()} {_names(statement.part(2))}{_CONTENTS.get(kind, '')}{cascade}", "drop")]


def _truncate(statement: Statement) -> list[Loss]:
    cascade = ", and of the tables that refer to it" if "CASCADE" in statement.words else ""
    return [lost(f"Deletes every row of the table {_names(statement.part(1))}{cascade}", "truncate")]


def _alter(statement: Statement) -> list[Loss]:
    if "TABLE" not in statement.words[:4] and statement.word(1) != "TYPE":
        return []
    start = next(index for index in range(1, len(statement.words) + 1) if statement.word(index) not in _NOISE)
    end = start + 1
    while statement.word(end) == ".":
        end += 2
    table, losses = statement.part(start, end).shown, []
    for index, word in statement.outermost():
        if index < end or word not in ("DROP", "TRUNCATE", "DELETE", "UPDATE", "CLEAR", "DISCARD"):
            continue
        after, rest = statement.word(index + 1).partition(" ")[0], statement.part(index + 1, index + 30)
        what = _names(rest.part(0, rest.find(",")))
        if word in ("DROP", "TRUNCATE") and "PARTITION" in rest.words[:3]:
            losses.append(lost(f"Deletes the rows of the partition {what} of the table {table}", "drop-partition"))
        elif (word == "DROP" and after not in _PROPERTIES) or (word, after) == ("CLEAR", "COLUMN"):
            losses.append(lost(f"Drops the column {what} of the table {table}, and its values", "drop-column"))
        elif (word, after) == ("DISCARD", "TABLESPACE") or (index == end and _is_unbounded_mutation(statement, word)):
            losses.append(lost(f"Deletes or overwrites every row of the table {table}", "delete"))
    return losses


def _is_unbounded_mutation(statement: Statement, word: str) -> bool:
    """ClickHouse writes `ALTER TABLE t DELETE WHERE 1`."""
    condition = "".join(statement.words[(statement.find("WHERE") or len(statement.words)) + 1 :])
    return word in ("DELETE", "UPDATE") and condition in ("", "1", "TRUE", "1=1")


def _create(statement: Statement) -> list[Loss]:
    head = statement.words[:6]
    kind = next((word for word in head if word in KINDS), "")
    if head[1:3] != ["OR", "REPLACE"] or kind not in _CONTENTS or {"TEMP", "TEMPORARY", "FUNCTION"} & set(head[3:5]):
        return []
    name = statement.part(head.index(kind) + 1).shown.replace("(", " ").partition(" ")[0]
    return [lost(f"Replaces the {kind.lower()} {excerpt(name, 80)}{_CONTENTS[kind]}", "replace")]


def _whole(doing: str, rule: str) -> Callable[[Statement], list[Loss]]:
    return lambda statement: [lost(f"{doing}: {statement.shown}", rule)]


def _restore(statement: Statement) -> list[Loss]:
    only_reads = statement.word(1).endswith("ONLY")
    return [] if only_reads else [lost(f"Replaces current data with a backup: {statement.shown}", "restore")]


READERS: dict[str, Callable[[Statement], list[Loss]]] = {
    "DROP": _drop,
    "TRUNCATE": _truncate,
    "ALTER": _alter,
    "CREATE": _create,
    "RESTORE": _restore,
    "PURGE": _whole("Discards what is kept for recovery", "purge"),
}
