"""Reads decisions as they are stored, and hashes them the same on either database.

Plain SQL, because a row that someone has edited may no longer load as a model.
"""

import hashlib
import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db import connection

from gate.services.digests import key_for

TAG_BYTES = 12
BATCH_ROWS = 500
_BATCH_CHARACTERS = 8 * 2**20

Row = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    lasting: tuple[str, ...]
    erasable: tuple[str, ...]


# Stored seals name these, so none may ever change. A new column takes a new version.
LAYOUTS = {
    1: Layout(
        lasting=(
            *("sequence", "id", "at", "agent_id", "conversation_id", "door", "call_id", "tool", "digest"),
            *("background", "attended", "model_tier", "outcome", "reason", "labels", "approval_id"),
        ),
        erasable=("arguments", "message", "findings", "destructive", "basis"),
    ),
}
VERSION = max(LAYOUTS)


def batch_read(layout: Layout, after: int, through: int) -> list[Row]:
    """The first decisions of this range: as many as are light on memory, and at least one if there is any."""
    columns = layout.lasting + layout.erasable
    where = "FROM gate_decision WHERE sequence > %s AND sequence <= %s ORDER BY sequence"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT sequence, length(arguments) {where} LIMIT {BATCH_ROWS}", [after, through])
        last, room = after, _BATCH_CHARACTERS
        for sequence, length in cursor.fetchall():
            if room > 0:
                last, room = sequence, room - (length or 0)
        cursor.execute(f"SELECT {', '.join(map(connection.ops.quote_name, columns))} {where}", [after, last])
        return [dict(zip(columns, values, strict=True)) for values in cursor.fetchall()]


def rows_between(layout: Layout, after: int, through: int) -> Iterator[Row]:
    while after < through and (batch := batch_read(layout, after, through)):
        yield from batch
        after = batch[-1]["sequence"]


def tag(row: Row, columns: Sequence[str]) -> bytes:
    return keyed("audit row", [row["sequence"], *(row[column] for column in columns)], TAG_BYTES)


def keyed(purpose: str, values: Sequence[object], size: int = 32) -> bytes:
    return hashlib.blake2b(_canonical(values).encode(), key=key_for(purpose), digest_size=size).digest()


def in_utc(moment: datetime) -> datetime:
    """SQLite's times come without their zone."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return in_utc(value).isoformat(timespec="microseconds")
    if isinstance(value, uuid.UUID):
        return value.hex
    if isinstance(value, bytes | memoryview):
        return {"bytes": value.hex()}
    raise TypeError(f"The log has no way to hash a {type(value).__name__}.")


_canonical = json.JSONEncoder(separators=(",", ":"), default=_plain).encode
