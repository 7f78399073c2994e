"""Lays out decisions by day as stacked bars. Heights are percentages, so the drawing fits any width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

OUTCOMES = {"allow": "Allowed", "ask": "Held", "deny": "Denied"}
# So that one denial among thousands of calls still shows.
_THINNEST = 1.2


@dataclass(frozen=True)
class Piece:
    outcome: str
    count: int
    top: float
    height: float


@dataclass(frozen=True)
class Bar:
    day: date
    left: float
    pieces: list[Piece]

    @property
    def next_day(self) -> date:
        return self.day + timedelta(days=1)

    @property
    def summary(self) -> str:
        return ", ".join(f"{piece.count:,} {OUTCOMES[piece.outcome].lower()}" for piece in self.pieces)


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    ticks: list[int]
    totals: list[tuple[str, str, int]]


def chart_of(counts: Mapping[tuple[date, str], int], days: Sequence[date]) -> Chart:
    table = [[counts.get((day, outcome), 0) for outcome in OUTCOMES] for day in days]
    ceiling, step = _round_up(max(map(sum, table))), 100 / len(days)
    bars = [Bar(day, round(step * (n + 0.15), 2), _stacked(table[n], ceiling)) for n, day in enumerate(days)]
    totals = [(outcome, word, sum(row[n] for row in table)) for n, (outcome, word) in enumerate(OUTCOMES.items())]
    return Chart(bars, round(step * 0.7, 2), [ceiling, ceiling // 2, 0], totals)


def _stacked(counts: list[int], ceiling: int) -> list[Piece]:
    pieces, top = [], 100.0
    for outcome, count in zip(OUTCOMES, counts, strict=True):
        height = max(100 * count / ceiling, _THINNEST) if count else 0
        top -= height
        pieces.append(Piece(outcome, count, round(top, 2), round(height, 2)))
    return pieces


def _round_up(most: int) -> int:
    """A round, even number that is no smaller."""
    unit: int = 10 ** (len(str(most)) - 1)
    return next(each for factor in (1, 2, 3, 4, 6, 8, 10) if (each := factor * unit) >= max(most, 2) and each % 2 == 0)
