"""The backup file: gzip around lines of JSON. docs/backups.md describes it, and every later release must read it."""

import gzip
import json
import os
import tempfile
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from gate.audit.rows import in_utc
from governance.cli import CommandError

FORMAT = "trigate-backup"
VERSION = 1
_LONGEST_LINE = 256 * 2**20
_HEADER_FIELDS = {"release": str, "created_at": str, "migrations": list, "keys": dict, "files": dict}

Header = dict[str, Any]


@dataclass
class Table:
    name: str
    columns: list[str]
    last_id: int | None
    rows: Iterable[Any]


@contextmanager
def private_draft(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner's eyes only, which takes this name once it is whole and on the disk."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:100]}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def archive_write(path: Path, header: Header, tables: Iterable[Table]) -> dict[str, int]:
    """Returns how many rows each table had."""
    encode, counts = json.JSONEncoder(separators=(",", ":"), default=_plain).encode, {}
    with private_draft(path) as file, gzip.open(file, "wt", compresslevel=3, encoding="ascii", newline="\n") as lines:
        lines.write(encode({"format": FORMAT, "version": VERSION, **header}) + "\n")
        for table in tables:
            lines.write(encode({"table": table.name, "columns": table.columns, "last_id": table.last_id}) + "\n")
            counts[table.name] = 0
            for row in table.rows:
                lines.write(encode(row) + "\n")
                counts[table.name] += 1
        lines.write(encode({"end": counts}) + "\n")
    return counts


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return in_utc(value).isoformat()
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1)
    # Dates, times of day, decimals and network addresses.
    return str(value)


class Archive:
    """Reads a backup from its start. Damage is raised where it is met, so only reading to the end proves it whole."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        file.seek(0)
        self._lines, self._name = gzip.GzipFile(fileobj=file, mode="rb"), name
        self.counts: dict[str, int] = {}
        if file.read(2) != b"\x1f\x8b":
            raise CommandError(f"{name} is not a Trigate backup.")
        file.seek(0)
        self.header: Header = self._read()
        if not isinstance(self.header, dict) or self.header.get("format") != FORMAT:
            raise CommandError(f"{name} is not a Trigate backup.")
        if self.header.get("version") != VERSION:
            raise CommandError(f"{name} was made by a newer Trigate, in a format that this one cannot read. Upgrade.")
        if not all(isinstance(self.header.get(field), kind) for field, kind in _HEADER_FIELDS.items()):
            raise self.damaged("its header is incomplete")
        self._next: Any = None

    def tables(self) -> Iterator[Table]:
        self._next = self._read()
        while isinstance(self._next, dict) and self._next.keys() >= {"table", "columns", "last_id"}:
            name, columns = self._next["table"], self._next["columns"]
            rows = self._rows(name, len(columns))
            yield Table(name, columns, self._next["last_id"], rows)
            for _ in rows:
                pass
        # Reading past the last line makes gzip compare its checksum.
        if self._next != {"end": self.counts} or self._read() is not None:
            raise self.damaged("it does not hold the rows that it should")

    def _rows(self, table: str, width: int) -> Iterator[list[Any]]:
        self.counts[table] = 0
        while isinstance(row := self._read(), list) and len(row) == width:
            self.counts[table] += 1
            yield row
        self._next = row

    def _read(self) -> Any:
        try:
            line = self._lines.readline(_LONGEST_LINE)
            return json.loads(line) if line else None
        except EOFError:
            raise self.damaged("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError):
            raise self.damaged("its content is corrupt") from None

    def damaged(self, how: str) -> CommandError:
        return CommandError(f"{self._name} is damaged: {how}. Nothing was changed.")
