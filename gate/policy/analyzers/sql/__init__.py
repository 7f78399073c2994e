"""What a piece of SQL would destroy."""

from dataclasses import replace

from gate.policy.analyzers.sql.losses import GAP, MAX_CHARACTERS, MAX_TEXTS, UNREADABLE, unchecked
from gate.policy.verdict import Loss

__all__ = ["GAP", "MAX_CHARACTERS", "MAX_TEXTS", "UNREADABLE", "excess_of", "sql_losses"]


def excess_of(texts: list[str]) -> str:
    """Why they are too much to read for one call, if they are."""
    if len(texts) > MAX_TEXTS:
        return f"it is a list of more than {MAX_TEXTS:,} statements"
    return f"it is longer than {MAX_CHARACTERS:,} characters" if sum(map(len, texts)) > MAX_CHARACTERS else ""


def sql_losses(text: str, dialect: str | None = None) -> list[Loss]:
    """Every destructive part. `dialect` is one of sqlglot's; without one, the common dialects are all tried."""
    if why := excess_of([text]):
        return [unchecked(why)]
    # Imported here: sqlglot is slow to load, and most policies carry no SQL.
    from gate.policy.analyzers.sql.dialects import losses_in

    try:
        losses = dict.fromkeys(losses_in(text, dialect))
    except RecursionError:
        return [unchecked("it is nested too deeply")]
    return [replace(loss, summary=loss.summary.replace(GAP, "$")) for loss in losses]
