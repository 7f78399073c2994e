"""Counts decisions by day. A periodic task rolls the log up, so that a reader need only count what came since."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db.models import CharField, Count, Q, QuerySet, Sum
from django.db.models.functions import Cast, Substr
from django.utils import timezone

from gate import sql
from gate.models import DailyCount, DailyCountPosition, Decision
from registry.models import Agent

# On PostgreSQL a decision can commit after one with a later number, so the newest are left for the next run.
_SETTLES_IN = timedelta(minutes=2)
_ROWS_A_STEP = 20_000
MAX_COUNTED_LIVE = 50_000


@dataclass(frozen=True)
class DailyCounts:
    counts: Counter[tuple[date, str]]
    """By day and outcome."""
    is_complete: bool
    """False while the task is too far behind for a reader to make up the rest."""


def daily_counts_update() -> None:
    """Safe to repeat, and to run twice at once."""
    settled = Decision.objects.filter(at__lt=timezone.now() - _SETTLES_IN)
    last = settled.values_list("sequence", flat=True).first() or 0
    while (done := DailyCountPosition.objects.get_or_create(pk=1)[0].sequence) < last:
        through = min(done + _ROWS_A_STEP, last)
        found = _counted(Decision.objects.filter(sequence__gt=done, sequence__lte=through), "agent")
        with sql.writing():
            if DailyCountPosition.objects.filter(pk=1, sequence=done).update(sequence=through):
                _add(found)


def daily_counts(*, since: date, agents: QuerySet[Agent] | None = None) -> DailyCounts:
    """Of these agents' decisions, or of everyone's."""
    theirs = Q() if agents is None else Q(agent__in=agents)
    rolled = (
        DailyCount.objects.filter(theirs, day__gte=since).values_list("day", "outcome").annotate(total=Sum("count"))
    )
    counts = Counter({(day, outcome): int(total) for day, outcome, total in rolled})
    done = DailyCountPosition.objects.values_list("sequence", flat=True).first() or 0
    last = Decision.objects.values_list("sequence", flat=True).first() or 0
    tail = Decision.objects.filter(theirs, sequence__gt=max(done, last - MAX_COUNTED_LIVE), sequence__lte=last)
    counts.update({key: count for key, count in _counted(tail).items() if key[0] >= since})
    return DailyCounts(counts, last - done <= MAX_COUNTED_LIVE)


def _counted(decisions: QuerySet[Decision], *more: str) -> Counter[Any]:
    # Times are stored in UTC. On SQLite, TruncDate would call back into Python for each row.
    dated = decisions.order_by().annotate(day=Substr(Cast("at", CharField()), 1, 10))
    rows = dated.values_list("day", "outcome", *more).annotate(count=Count("*"))
    return Counter({(date.fromisoformat(day), *rest): count for day, *rest, count in rows})


def _add(found: Counter[Any]) -> None:
    stored = DailyCount.objects.filter(day__in={day for day, _, _ in found})
    before = {
        (day, outcome, agent): n for day, outcome, agent, n in stored.values_list("day", "outcome", "agent", "count")
    }
    rows = [
        DailyCount(day=day, outcome=outcome, agent_id=agent, count=count + before.get((day, outcome, agent), 0))
        for (day, outcome, agent), count in found.items()
    ]
    DailyCount.objects.bulk_create(
        rows, 500, update_conflicts=True, unique_fields=["day", "agent", "outcome"], update_fields=["count"]
    )
