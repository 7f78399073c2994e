"""Finds what a piece of SQL would destroy, without running it.

Start with `sql_losses` below. The text then passes through these modules:

1. `dialects` reads it once for each dialect that might quote or split it differently.
2. `tokens` cuts it into statements, and `batches` separates those that SQL Server allows without a semicolon.
3. `statements` chooses by a statement's first word how to read it, and follows blocks and SQL held in strings.
4. `definitions` reads DROP, TRUNCATE, ALTER and the like from their words.
5. `rows` reads DELETE, UPDATE and MERGE from the tree that sqlglot builds in `trees`. It asks `conditions` whether the
   WHERE matches every row, and that uses `sources` for the tables and `formulas` for the logic.
6. `syntax` and `first_words` check that a statement with no loss is well formed. SQL that cannot be read is reported as
   a loss, since it might destroy anything.

`tables` answers another question from the same trees: which tables the text reads and writes.
"""

from dataclasses import replace

from gate.policy.analyzers.sql.losses import GAP, MAX_CHARACTERS, MAX_TEXTS, UNREADABLE, unchecked
from gate.policy.verdict import Loss

__all__ = ["GAP", "MAX_CHARACTERS", "MAX_TEXTS", "UNREADABLE", "excess_of", "sql_losses"]


def excess_of(texts: list[str]) -> str:
    """Returns why the texts are too much to read for one call, or an empty string if they are not."""
    if len(texts) > MAX_TEXTS:
        return f"it is a list of more than {MAX_TEXTS:,} statements"
    return f"it is longer than {MAX_CHARACTERS:,} characters" if sum(map(len, texts)) > MAX_CHARACTERS else ""


def sql_losses(text: str, dialect: str | None = None) -> list[Loss]:
    """Returns every loss. `dialect` is one of sqlglot's; without one, all the common dialects are tried."""
    if why := excess_of([text]):
        return [unchecked(why)]
    # Imported here: sqlglot is slow to load, and most policies carry no SQL.
    from gate.policy.analyzers.sql.dialects import losses_in

    try:
        losses = dict.fromkeys(losses_in(text, dialect))
    except RecursionError:
        return [unchecked("it is nested too deeply")]
    return [replace(loss, summary=loss.summary.replace(GAP, "$")) for loss in losses]
