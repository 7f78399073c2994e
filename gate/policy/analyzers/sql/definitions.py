"""Reads statements that remove or replace whole objects.

Dialects vary so much here that the words are read directly, without a parser.
"""

from collections.abc import Callable, Iterator

from gate.policy.analyzers.sql.losses import lost
from gate.policy.analyzers.sql.tokens import PLACEHOLDER, TEXT, Statement
from gate.policy.text import listing
from gate.policy.verdict import Loss

_CONTENTS = {
    "TABLE": " and all its rows",
    "DATABASE": " and everything in it",
    "SCHEMA": " and everything in it",
    "KEYSPACE": " and everything in it",
}
KINDS = frozenset({*_CONTENTS, "VIEW", "INDEX", "SEQUENCE", "FUNCTION", "PROCEDURE", "TRIGGER", "TYPE", "USER", "ROLE"})
_NAMED_KINDS = KINDS | {"EXTENSION", "POLICY", "DOMAIN", "EVENT", "RULE", "MACRO", "TABLESPACE", "DICTIONARY"}
_QUALIFIERS = frozenset({"MATERIALIZED", "FOREIGN", "EXTERNAL", "DYNAMIC"})
_PLURALS = {"index": "indexes", "policy": "policies", "dictionary": "dictionaries"}
_FILLER = frozenset({"IF", "EXISTS", "TABLE", "TABLES", "ONLY", "COLUMN", "COLUMNS", "CONCURRENTLY", "PARTITION"})
# Dropping these from a table loses none of its values.
_PROPERTIES = frozenset(
    {"CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "UNIQUE", "IDENTITY", "EXPRESSION"}
    | {"CLUSTERING", "PROJECTION", "MASKING", "ROW", "PERIOD", "STATISTICS", "SPARSE", "PERSISTED", "ROWGUIDCOL"}
)


def _past_filler(statement: Statement, start: int) -> int:
    """Skips words such as IF EXISTS before a name. A table may itself be called `tables` or `partition`."""
    while statement.word(start) in _FILLER and (
        statement.word(start + 1) not in ("", ",") or statement.word(start) in ("TABLE", "COLUMN", "EXISTS")
    ):
        start += 1
    return start


def _names(statement: Statement, start: int) -> list[Statement]:
    """Reads a comma-separated list of names."""
    names = []
    while statement.word(start := _past_filler(statement, start)):
        end = statement.name_end(start)
        names.append(statement.part(start, end))
        end = statement.closing(end) + 1 if statement.word(end) == "(" else end + (statement.word(end) == "*")
        if statement.word(end) != ",":
            break
        start = end + 1
    return names


def _permanent(names: list[Statement]) -> list[str]:
    """Returns the names for a summary, leaving out temporary tables."""
    return [name.shown for name in names if not _is_temporary(name)]


def _is_temporary(name: Statement) -> bool:
    return (name.word(0) == PLACEHOLDER and name.text[0] in "#@") or name.words[:2] == ["PG_TEMP", "."]


def _the(kind: str, names: list[str]) -> str:
    return f"the {_PLURALS.get(kind, kind + 's') if len(names) > 1 else kind} {listing(names)}"


def _drop(statement: Statement) -> list[Loss]:
    at = 1 + (statement.word(1) in _QUALIFIERS)
    kind = "TABLE" if statement.word(at) == "TABLES" else statement.word(at)
    if kind in ("TEMPORARY", "TEMP", "PREPARE", ""):
        return []
    if kind == "OWNED":
        return [lost(f"Drops everything that belongs to {listing(_permanent(_names(statement, 3)))}", "drop")]
    if kind not in _NAMED_KINDS or statement.word(2) in ("MAPPING", "TRIGGER"):
        return [lost(f"Drops {statement.part(1).shown}", "drop")]
    if not (names := _permanent(_names(statement, at + 1))):
        return []
    contents = _CONTENTS.get(kind, "")
    if len(names) > 1:
        contents = contents.replace(" its ", " their ").replace(" it", " them")
    cascade = f", with whatever depends on {'them' if names[1:] else 'it'}" if "CASCADE" in statement.words else ""
    return [lost(f"Drops {_the(' '.join([*statement.words[1:at], kind]).lower(), names)}{contents}{cascade}", "drop")]


def _truncate(statement: Statement) -> list[Loss]:
    if statement.word(1) in ("DATABASE", "ALL") and statement.word(2):
        return [lost(f"Deletes the rows of every table: {statement.shown}", "truncate")]
    names = _permanent(_names(statement, 1))
    cascade = f", and of the tables that refer to {'them' if names[1:] else 'it'}" * ("CASCADE" in statement.words)
    return [lost(f"Deletes every row of {_the('table', names)}{cascade}", "truncate")] if names else []


def _alter(statement: Statement) -> list[Loss]:
    kind = next((index for index, word in enumerate(statement.words[:4]) if word in ("TABLE", "TYPE")), None)
    if kind is None or (statement.word(kind) == "TYPE" and kind > 1):
        return []
    start = _past_filler(statement, kind + 1)
    end = statement.name_end(start)
    if _is_temporary(name := statement.part(start, end)):
        return []
    owner = f"the {statement.word(kind).lower()} {name.shown}"
    return [loss for action in _actions(statement.part(end)) for loss in _action_losses(action, owner)]


def _actions(changes: Statement) -> Iterator[Statement]:
    """Splits an ALTER into its actions.

    Not every comma starts one, since SQL Server writes `DROP COLUMN a, b` and `DROP CONSTRAINT c, COLUMN a`.
    """
    start = 0
    for index, word in changes.outermost():
        is_listed = changes.word(index + 1) == "COLUMN" or changes.word(index + 2) in ("", ",")
        continues = changes.word(start) == "UPDATE" or (changes.word(start) in ("DROP", "TRUNCATE") and is_listed)
        if word == "," and not continues:
            yield changes.part(start, index)
            start = index + 1
    yield changes.part(start)


def _action_losses(action: Statement, owner: str) -> Iterator[Loss]:
    for index, word in action.outermost():
        after = action.word(index + 1).partition(" ")[0]
        if word in ("DROP", "TRUNCATE") and "PARTITION" in action.words[index + 1 : index + 4]:
            what = action.part(_past_filler(action, index + 1), index + 30).shown
            yield lost(f"Deletes the rows of the partition {what} of {owner}", "drop-partition")
        elif (word, after) == ("DROP", "SYSTEM") and action.word(index + 2) == "VERSIONING":
            yield lost(f"Deletes the history of the rows of {owner}", "drop")
        elif (word == "DROP" and _is_of_a_column(action, index)) or (
            word == "COLUMN" and action.word(index - 1) == ","
        ):
            yield from _dropped_columns(action, index + 1 + (after in ("(", "ATTRIBUTE")), owner)
            return
        elif (word, after) == ("CLEAR", "COLUMN") or (word == "USING" and _is_retyped_to_a_constant(action, index)):
            column = listing([name.shown for name in _names(action, 1)]) or "a column"
            yield lost(f"Overwrites {column} in every row of {owner}", "update")
        elif (word, after) == ("DISCARD", "TABLESPACE") or (index == 0 and _is_unbounded_mutation(action, word)):
            yield lost(f"Deletes or overwrites every row of {owner}", "delete")


def _is_of_a_column(action: Statement, drop: int) -> bool:
    """Whether the DROP removes a column.

    A column may be called `key` or `period`, but then no name follows, as one would for an index.
    """
    what = action.word(drop + 1)
    is_alone = drop == 0 and " " not in what and action.word(2) in ("", ",", "CASCADE", "RESTRICT")
    return is_alone or what.partition(" ")[0] not in _PROPERTIES


def _dropped_columns(action: Statement, start: int, owner: str) -> Iterator[Loss]:
    if names := [name.shown for name in _names(action, start)]:
        values = "their values" if names[1:] else "its values"
        yield lost(f"Drops {_the('column', names)} of {owner}, and {values}", "drop-column")


def _is_retyped_to_a_constant(action: Statement, using: int) -> bool:
    """Whether a change of type overwrites the values, as in `ALTER COLUMN age TYPE int USING NULL`."""
    value = action.word(using + 1)
    is_constant = value in ("NULL", "TRUE", "FALSE", TEXT) or value[:1].isdigit()
    is_alone = action.word(using + 2) == "" or (action.word(using + 2) == "::" and len(action.words) <= using + 7)
    return action.word(0) == "ALTER" and is_constant and is_alone


def _is_unbounded_mutation(statement: Statement, word: str) -> bool:
    """Whether the action changes every row, as ClickHouse's `ALTER TABLE t DELETE WHERE 1` does."""
    condition = "".join(statement.words[(statement.find("WHERE") or len(statement.words)) + 1 :])
    return word in ("DELETE", "UPDATE") and condition in ("", "1", "TRUE", "1=1")


def _create(statement: Statement) -> list[Loss]:
    head = statement.words[:6]
    kind = next((word for word in head if word in KINDS), "")
    if head[1:3] != ["OR", "REPLACE"] or kind not in _CONTENTS or {"TEMP", "TEMPORARY", "FUNCTION"} & set(head[3:5]):
        return []
    name = statement.part(start := head.index(kind) + 1, statement.name_end(start)).shown
    return [lost(f"Replaces the {kind.lower()} {name}{_CONTENTS[kind]}", "replace")]


def _purge(statement: Statement) -> list[Loss]:
    return [lost(f"Discards what is kept for recovery: {statement.shown}", "purge")]


def _restore(statement: Statement) -> list[Loss]:
    only_reads = statement.word(1).endswith("ONLY")
    return [] if only_reads else [lost(f"Replaces current data with a backup: {statement.shown}", "restore")]


def _reset(statement: Statement) -> list[Loss]:
    return _purge(statement) if statement.word(1) in ("MASTER", "BINARY") else []


READERS: dict[str, Callable[[Statement], list[Loss]]] = {
    "DROP": _drop,
    "TRUNCATE": _truncate,
    "ALTER": _alter,
    "CREATE": _create,
    "RESTORE": _restore,
    "RESET": _reset,
    "PURGE": _purge,
}
