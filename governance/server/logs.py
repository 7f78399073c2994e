"""Writes log records, as text or JSON, without what could quote a call's arguments or a credential."""

import json
import logging
import os
import re
import traceback
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from registry.mcp.redaction import HIDDEN, Redactor
from registry.text import printable

OWN_LOGGERS = ("governance", "gate", "registry")
_LONGEST_MESSAGE = 2000
_CREDENTIALS = re.compile(
    r"(\btg[a-z]_|/sign-in/(?=[\w-]{20})|\b(?:bearer|basic) (?=[\w.~+/=-]{16}))[\w.~+/=-]{8,}"
    r"|(://)[^/\s]+(?=@)"
    r"|([?&][\w.-]{1,40}=|\bpassword ?= ?)[^\s&\"']+",
    re.IGNORECASE,
)
_SECRET_VARIABLE = re.compile(r"KEY$|TOKEN|SECRET|PASSWORD")
_QUOTED = re.compile(r'"[^"]*"?')


class SafeFormatter(logging.Formatter):
    def __init__(self, *, as_json: bool, secrets: Iterable[str] = ()) -> None:
        super().__init__()
        self._as_json = as_json
        given = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) and len(value) >= 8]
        self._redactor = Redactor(("secret", value) for value in (*secrets, *given))

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = self._clean(_message(record))[:_LONGEST_MESSAGE]
        fields = {
            name: value if isinstance(value, int | float) else self._clean(str(value))
            for name, value in getattr(record, "fields", {}).items()
        }
        error = record.exc_info[1] if record.exc_info else None
        trace = self._clean(_traceback(error)) if error else ""
        if self._as_json:
            line = {"time": moment, "level": record.levelname.lower(), "logger": record.name, "message": message}
            failure = {"error": type(error).__name__, "traceback": trace} if error else {}
            return json.dumps({**line, "pid": record.process, **fields, **failure})
        text = " ".join([message, *(f"{name}={json.dumps(value)}" for name, value in fields.items())])
        # Text from outside must not be able to start a line of its own, or steer a terminal.
        return f"{moment} {record.levelname} {record.name}: {printable(text)}\n{trace}".rstrip()

    def _clean(self, text: str) -> str:
        return _CREDENTIALS.sub(lambda found: (found[1] or found[2] or found[3]) + HIDDEN, self._redactor.redact(text))


def _message(record: logging.LogRecord) -> str:
    is_ours = record.name.partition(".")[0] in OWN_LOGGERS

    def safe(value: object) -> object:
        if not isinstance(value, BaseException) or (is_ours and _is_defined_here(value)):
            return value
        return _summary(value)

    values = record.args if isinstance(record.args, Mapping) else tuple(map(safe, record.args or ()))
    try:
        text = str(safe(record.msg)) % values if values else str(safe(record.msg))
    except (TypeError, ValueError, KeyError):
        # The logging module would print the record's values along with this mistake.
        text = str(record.msg)
    if record.name == "django-q" and text.startswith("Failed "):
        # What follows is the exception's text.
        return text.partition(" - ")[0]
    # Libraries put the objects concerned on further lines.
    return text if is_ours else text.strip().partition("\n")[0]


def _is_defined_here(error: BaseException) -> bool:
    return type(error).__module__.partition(".")[0] in OWN_LOGGERS


def _summary(error: BaseException) -> str:
    """The exception's type, and only such of its words as cannot hold data."""
    name = type(error).__name__
    if os.environ.get("TRIGATE_TRACEBACK"):
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return f"{name}: {os.strerror(error.errno)}"
    if {kind.__name__ for kind in type(error).__mro__} & {"OperationalError", "InterfaceError"}:
        # These tell of the database's condition. Values stand in quotes, or on later lines.
        first_line = str(error).partition("\n")[0]
        return f"{name}: {_QUOTED.sub('…', first_line)}"
    return name


def _traceback(error: BaseException, depth: int = 0) -> str:
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    inner = [cause] if cause else list(error.exceptions[:3]) if isinstance(error, BaseExceptionGroup) else []
    before = "".join(f"{_traceback(each, depth + 1)}\nwhich led to:\n" for each in inner if depth < 4)
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{before}Traceback (most recent call last):\n{frames}{_summary(error)}"
