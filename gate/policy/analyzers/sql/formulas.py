"""Decides whether tests joined by AND and OR hold for all values, by trying the values around their bounds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

Value = float | str

_MAX_BOUNDS = 64
_MAX_TRIES = 100


@dataclass(frozen=True, slots=True)
class Test:
    """A test of one value, such as `age > 18`."""

    subject: object
    bounds: tuple[Value, ...]
    """The only values at which the answer can change."""
    passes: Callable[[Any], bool]
    is_possible: Callable[[Any], bool] = lambda _: True

    @property
    def key(self) -> object:
        return self.subject, type(self.bounds[0])


@dataclass(frozen=True, slots=True)
class _Connective:
    join: Callable[[Iterable[bool]], bool]
    parts: list["Formula"]


Formula = bool | Test | _Connective


def joined_by(join: Callable[[Iterable[bool]], bool], parts: list[Formula]) -> Formula:
    """`join` is `all` or `any`."""
    nested = (part.parts if isinstance(part, _Connective) and part.join is join else [part] for part in parts)
    return _Connective(join, [each for group in nested for each in group])


def always_holds(formula: Formula) -> bool:
    if isinstance(formula, bool):
        return formula
    if isinstance(formula, _Connective) and formula.join is all:
        return all(map(always_holds, formula.parts))
    choices = formula.parts if isinstance(formula, _Connective) else [formula]
    if any(always_holds(choice) for choice in choices if not isinstance(choice, Test)):
        return True
    sufficient = _by_key(choice for choice in choices if isinstance(choice, Test))
    candidates = {key: _boundary_values(tests, sufficient[key]) for key, tests in _by_key(_tests_in(formula)).items()}
    for tried, values in enumerate(product(*candidates.values())):
        if tried > _MAX_TRIES or not _holds(formula, dict(zip(candidates, values, strict=True))):
            return False
    return True


def _by_key(tests: Iterable[Test]) -> dict[object, list[Test]]:
    grouped = defaultdict(list)
    for test in tests:
        grouped[test.key].append(test)
    return grouped


def _tests_in(formula: Formula) -> Iterator[Test]:
    if isinstance(formula, Test):
        yield formula
    elif isinstance(formula, _Connective):
        for part in formula.parts:
            yield from _tests_in(part)


def _boundary_values(tests: list[Test], sufficient: list[Test]) -> list[Value]:
    """Returns one value for each combination of the tests' answers.

    Values that pass a `sufficient` test are left out, since the formula is known to hold for them.
    """
    bounds: list[Any] = sorted({bound for test in tests for bound in test.bounds})
    values = (
        value
        for bound in (bounds if len(bounds) <= _MAX_BOUNDS else bounds[:: len(bounds) - 1])
        for value in _around(bound)
    )
    open_values = (
        value
        for value in dict.fromkeys(values)
        if all(test.is_possible(value) for test in tests) and not any(test.passes(value) for test in sufficient)
    )
    return list({tuple([test.passes(value) for test in tests]): value for value in open_values}.values())


def _around(bound: Value) -> tuple[Value, ...]:
    if isinstance(bound, str):
        return "", "\0", "2000", bound, bound + "\0"
    return 0.0, 1.0, bound - 1, bound, bound + 1, math.nextafter(bound, -math.inf), math.nextafter(bound, math.inf)


def _holds(formula: Formula, values: dict[object, Value]) -> bool:
    if isinstance(formula, _Connective):
        return formula.join(_holds(part, values) for part in formula.parts)
    return formula if isinstance(formula, bool) else formula.passes(values[formula.key])
