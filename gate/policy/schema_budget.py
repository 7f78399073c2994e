"""Bounds the work of checking one call against a schema. Work is counted in steps of about ten microseconds.

One thing cannot be counted: `regex` has no limit on backtracking but a timeout. A pattern that RE2 cannot take
therefore gets its steps as time, and a match that runs out of it refuses the call.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import re2
import regex

FIRST_STEPS = 30_000
STEPS_A_VALUE = 20
MAX_STEPS = 400_000
_STEP_SECONDS = 1e-5
# RE2 takes at worst a few nanoseconds for each character and instruction.
_RE2_WORK_A_STEP = 2000
_RE2_MAX_STEPS = 2000
_TRIES_IN_STEPS = (10, 200, 2000, 20_000)
_MAX_REPEATS = 100_000
_REPEAT = re.compile(r"(\))?\{(\d{1,12})")
# What JavaScript writes otherwise than Python. The last alternative skips any other escape.
_JAVASCRIPT = re.compile(
    r"\\u\{(?P<point>[0-9A-Fa-f]{1,6})\}|\\u(?P<high>[Dd][89ABab][0-9A-Fa-f]{2})"
    r"\\u(?P<low>[Dd][C-Fc-f][0-9A-Fa-f]{2})|\\k<(?P<group>\w+)>|\\c(?P<control>[A-Za-z])"
    r"|(?P<any>\[\^\])|(?P<none>\[\])|\\."
)
_QUIET = re2.Options()
_QUIET.log_errors = False
_QUIET.never_capture = True
_QUIET.max_mem = 2**20


class TooMuchWorkError(Exception):
    pass


class UnreadablePatternError(Exception):
    pass


class _Allowance:
    def __init__(self, subject: object) -> None:
        self.left, self._subject = FIRST_STEPS, [subject]

    def extend(self) -> None:
        """A large call gets more steps. Its values are counted only once the first steps are gone."""
        values, unread = 0, self._subject
        while unread and values * STEPS_A_VALUE < MAX_STEPS:
            value = unread.pop()
            values += 1 + (len(value) // 500 if isinstance(value, str) else 0)
            if isinstance(value, dict | list):
                unread += value.values() if isinstance(value, dict) else value
        unread.clear()
        self.left += min(values * STEPS_A_VALUE, MAX_STEPS - FIRST_STEPS)
        if self.left < 0:
            raise TooMuchWorkError


_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def bounded(subject: object) -> Iterator[None]:
    token = _allowance.set(_Allowance(subject))
    try:
        yield
    finally:
        _allowance.reset(token)


def spend(steps: int) -> None:
    if allowance := _allowance.get():
        allowance.left -= steps
        if allowance.left < 0:
            allowance.extend()


def search(pattern: str, text: str) -> bool:
    """Servers write patterns in their own language, so a text fits if it does in JavaScript's reading or Python's."""
    found = []
    for reading in _readings(pattern):
        with suppress(regex.error):
            found.append(_search(reading, text))
    if not found:
        raise UnreadablePatternError
    return any(found)


@lru_cache(maxsize=256)
def _readings(pattern: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([pattern, _JAVASCRIPT.sub(_for_python, pattern)]))


def _for_python(written: re.Match[str]) -> str:
    if written["high"]:
        return bytes.fromhex(written["high"] + written["low"]).decode("utf-16-be")
    if written["point"]:
        return rf"\U{written['point']:0>8}"
    if written["control"]:
        return rf"\x{ord(written['control']) % 32:02x}"
    if written["group"]:
        return f"(?P={written['group']})"
    return r"[\s\S]" if written["any"] else r"[^\s\S]" if written["none"] else written[0]


def _search(pattern: str, text: str) -> bool:
    """RE2 never backtracks. A pattern that it cannot read, such as a look-ahead, goes to `regex`."""
    # RE2's classes, such as that of letters and digits, know only ASCII.
    linear = _linear(pattern) if text.isascii() else None
    if linear and (steps := len(text) * linear.programsize // _RE2_WORK_A_STEP) < _RE2_MAX_STEPS:
        spend(1 + steps)
        return linear.search(text.encode()) is not None
    compiled = _backtracking(pattern)
    for steps in _TRIES_IN_STEPS:
        spend(steps)
        with suppress(TimeoutError):
            return compiled.search(text, timeout=steps * _STEP_SECONDS) is not None
    raise TooMuchWorkError


@lru_cache(maxsize=256)
def _linear(pattern: str) -> Any:
    try:
        return re2.compile(pattern.encode(), _QUIET)
    except (re2.error, UnicodeEncodeError):
        return None


@lru_cache(maxsize=256)
def _backtracking(pattern: str) -> regex.Pattern[str]:
    # Compiling unrolls counted repeats, and has no time limit.
    counts = [(bool(group), max(int(count), 1)) for group, count in _REPEAT.findall(pattern)]
    nested = math.prod(count for is_group, count in counts if is_group)
    if nested * max((count for is_group, count in counts if not is_group), default=1) > _MAX_REPEATS:
        raise TooMuchWorkError
    return regex.compile(pattern)
