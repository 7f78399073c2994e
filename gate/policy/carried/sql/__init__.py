"""What a piece of SQL would destroy."""

from gate.policy.carried.doubt import unreadable
from gate.policy.verdict import Loss

MOST_CHARACTERS = 200_000
UNREADABLE = "sql/unreadable"


def sql_losses(text: str, dialect: str | None = None) -> list[Loss]:
    """Every destructive part. `dialect` is one of sqlglot's; without one, the common dialects are all tried."""
    if len(text) > MOST_CHARACTERS:
        return [unreadable("SQL", f"it is longer than {MOST_CHARACTERS:,} characters", UNREADABLE)]
    # Imported here: sqlglot is slow to load, and most policies carry no SQL.
    from gate.policy.carried.sql.readings import losses_in

    try:
        return list(dict.fromkeys(losses_in(text, dialect)))
    except RecursionError:
        return [unreadable("SQL", "it is nested too deeply", UNREADABLE)]
