"""Adds the decisions that have been logged since the last seal to the chain. No decision waits for it."""

import logging
import time
from datetime import datetime, timedelta
from itertools import count, takewhile

from django.db import IntegrityError, connection
from django.db.models import Max, QuerySet
from django.utils import timezone

from gate import sql
from gate.audit import chain
from gate.audit.rows import LAYOUTS, VERSION, Row, batch_read, in_utc, tag
from gate.models import Decision, Seal

WRITERS_WAIT_SECONDS = 3.0
# A seal's decisions are erased together, so they must be of about one age.
_LONGEST_SPAN = timedelta(hours=1)
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'gate_decision'::regclass AND mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""

logger = logging.getLogger(__name__)


def log_seal(*, seconds: float = float("inf")) -> int:
    """Seals what is due, for at most about this long. Returns how many decisions that was."""
    deadline, sealed = time.monotonic() + seconds, 0
    through = Decision.objects.aggregate(last=Max("sequence"))["last"] or 0
    gaps_are_final = _writers_finish()
    while time.monotonic() < deadline:
        previous = chain.newest_seal()
        after = previous.through if previous else 0
        rows = batch_read(LAYOUTS[VERSION], after, through)
        if not gaps_are_final:
            rows = _before_first_gap(rows, after)
        if not rows:
            break
        sealed += _seal_add(previous, _of_one_age(rows))
    if not chain.head_advance():
        logger.error("The decision log does not hold the head in %s. Run `trigate audit verify`.", chain.head_path())
    elif sealed and (newest := chain.newest_seal()):
        head = str(chain.Head(newest.number, newest.digest))
        logger.info("Sealed %d decisions.", sealed, extra={"fields": {"head": head}})
    return sealed


def decisions_unsealed() -> QuerySet[Decision]:
    newest = chain.newest_seal()
    return Decision.objects.filter(sequence__gt=newest.through if newest else 0).order_by("sequence")


def _writers_finish() -> bool:
    """Waits for the transactions that are adding to the log right now; False if one of them takes too long.

    PostgreSQL hands out a number before the commit, but only after the table's lock. Once these have ended, a gap
    below a number that was already visible can never be filled, so a row that turns up in one was put there.
    """
    if connection.vendor != "postgresql":
        return True
    deadline, writers = time.monotonic() + WRITERS_WAIT_SECONDS, _writers()
    while writers and time.monotonic() < deadline:
        time.sleep(0.02)
        writers &= _writers()
    return not writers


def _writers() -> set[tuple[str]]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS)
        return set(cursor.fetchall())


def _before_first_gap(rows: list[Row], after: int) -> list[Row]:
    expected = count(after + 1)
    return list(takewhile(lambda row: row["sequence"] == next(expected), rows))


def _of_one_age(rows: list[Row]) -> list[Row]:
    first = _time_of(rows[0])
    return list(takewhile(lambda row: abs(_time_of(row) - first) <= _LONGEST_SPAN, rows))


def _time_of(row: Row) -> datetime:
    # SQLite stores anything in any column, and one such row must not stop the sealing.
    return in_utc(row["at"]) if isinstance(row["at"], datetime) else timezone.now()


def _seal_add(previous: Seal | None, rows: list[Row]) -> int:
    """Returns 0 if another sealer, or a restore, came first."""
    layout = LAYOUTS[VERSION]
    seal = Seal(
        number=previous.number + 1 if previous else 1,
        version=VERSION,
        at=timezone.now(),
        after=previous.through if previous else 0,
        through=rows[-1]["sequence"],
        newest_at=max(map(_time_of, rows)),
        entries=b"".join(
            chain.ENTRY.pack(row["sequence"], tag(row, layout.lasting), tag(row, layout.erasable)) for row in rows
        ),
        previous=previous.digest if previous else "",
    )
    seal.digest = chain.seal_digest(seal)
    try:
        with sql.writing():
            if chain.newest_seal() != previous or not Decision.objects.filter(sequence=seal.through).exists():
                return 0
            seal.save(force_insert=True)
    except IntegrityError:
        return 0
    return len(rows)
