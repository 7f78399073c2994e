"""A client's settings file, edited in memory."""

import json
import os
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from gate.client.connect import jsonc_editor, toml_editor
from gate.client.connect.jsonc_editor import Where
from gate.client.files import write_in_place
from gate.client.settings import ClientError
from registry.text import text_decode

_MAX_BYTES = 64 * 2**20


class Config:
    def __init__(self, path: Path, content: bytes | None) -> None:
        """`content` is None where there is no file yet."""
        self.path, self.original = path, content
        self._kind, self._format = ("TOML", toml_editor) if path.suffix == ".toml" else ("JSON", jsonc_editor)
        try:
            self._text = text = text_decode(content or b"")
        except UnicodeDecodeError:
            raise self._error("it is not UTF-8 or UTF-16 text") from None
        self._newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        try:
            self._data = self._format.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self._error(f"it is not valid {self._kind} ({error})") from None
        if not isinstance(self._data, dict):
            raise self._error("it does not hold a JSON object")

    @classmethod
    def read(cls, path: Path) -> "Config":
        return cls(path, _content(path))

    @property
    def content(self) -> bytes:
        """The file's new bytes. They are always UTF-8, since a client would not load the hook from a UTF-16 file."""
        return self._text.encode("utf-8-sig" if (self.original or b"").startswith(BOM_UTF8) else "utf-8")

    @property
    def is_changed(self) -> bool:
        return self.content != (self.original or b"")

    def get(self, where: Where) -> Any:
        """The value there, or None."""
        value: Any = self._data
        try:
            for name in where:
                value = None if isinstance(value, str) else value[name]
        except (LookupError, TypeError):
            return None
        return value

    def depth(self, where: Where) -> int:
        """How many of these names lead to a value."""
        return next((count for count in range(len(where)) if self.get(where[: count + 1]) is None), len(where))

    def put(self, where: Where, value: Any) -> None:
        """Sets the value, with any parents that it lacks. An index one past a list's end adds to the list."""
        while self.get(where[:-1]) is None:
            where, value = where[:-1], [value] if isinstance(where[-1], int) else {where[-1]: value}
        parent, name = self.get(where[:-1]), where[-1]
        kind, noun = (list, "a list") if isinstance(name, int) else (dict, "an object")
        if not isinstance(parent, kind):
            raise self._error(f"its {'.'.join(map(str, where[:-1]))} is not {noun}")
        self._data_put(self.get(where[:-1]), name, json.loads(json.dumps(value)))
        with suppress(TOMLKitError):
            self._text = self._format.put(self._text, where, value, self._newline)
        self._verify()

    def remove(self, where: Where) -> None:
        del self.get(where[:-1])[where[-1]]
        with suppress(TOMLKitError):
            self._text = self._format.remove(self._text, where)
        self._verify(may_drop=where[:-1])

    def check_writable(self) -> None:
        if self.original is not None and not os.access(self.path, os.W_OK):
            raise self._error("it is read-only")

    def save(self, content: bytes | None) -> None:
        """Writes this content, or with None deletes the file."""
        if _content(self.path) != self.original:
            raise ClientError(f"{self.path} changed just now, and was left alone. Try again.")
        try:
            if content is None:
                self.path.resolve().unlink()
            else:
                write_in_place(self.path, content)
        except OSError as error:
            raise ClientError(f"Cannot write {self.path}: {error.strerror}. It was left alone.") from None

    @staticmethod
    def _data_put(parent: Any, name: str | int, value: Any) -> None:
        if name == len(parent):
            parent.append(value)
        else:
            parent[name] = value

    def _verify(self, may_drop: Where = ()) -> None:
        """Checks that the edited text parses to the intended data, and to nothing else."""
        meant = self._data
        try:
            self._data = self._format.parse(self._text)
        except ValueError:
            self._data = None
        # In TOML, a table with no header of its own disappears when its last member is removed.
        if may_drop and self.get(may_drop) is None and self.get(may_drop[:-1]) is not None:
            self._data_put(self.get(may_drop[:-1]), may_drop[-1], {})
            spelling = _spelling(self._data)
            del self.get(may_drop[:-1])[may_drop[-1]]
        else:
            spelling = _spelling(self._data)
        if spelling != _spelling(meant):
            raise self._error("its layout cannot be edited safely, so make the change by hand")

    def _error(self, cause: str) -> ClientError:
        return ClientError(f"Cannot use {self.path}: {cause}. It was left alone.")


def _spelling(data: Any) -> str:
    return json.dumps(data, sort_keys=True, default=str)


def _content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ClientError(f"Cannot read {path}: {error.strerror}. It was left alone.") from None
    if len(content) > _MAX_BYTES:
        raise ClientError(f"Cannot use {path}: it is larger than {_MAX_BYTES // 2**20} MiB. It was left alone.")
    return content
