"""One page of the log, newest first. However long the log, a page reads a bounded part of it and counts nothing."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Max, Min, QuerySet

from gate.audit.selection import Selection
from gate.models import Decision

PAGE_ROWS = 50
MAX_READ = 50_000
# A decision's time is read just before it gets its number, so the two orders differ a little.
_OUT_OF_ORDER = 2000
_LISTED = ("id", "at", "tool", "outcome", "reason", "door", "findings", "agent__name", "conversation__name")


@dataclass(frozen=True)
class LogPage:
    rows: list[Decision] = field(default_factory=list)
    before: int | None = None
    """Where the next page starts, unless this is the last."""
    is_full: bool = False
    """If not, and there is a next page, this one ran out of rows to read before it ran out of room."""


def log_page(
    *, decisions: QuerySet[Decision], selection: Selection, before: int | None = None, room: int = PAGE_ROWS
) -> LogPage:
    if not selection.is_valid():
        return LogPage()
    candidates = decisions.filter(selection.indexed())
    lowest, highest, are_few = _span(candidates, selection.cleaned_data["since"], selection.cleaned_data["until"])
    highest = min(highest, before - 1) if before else highest
    if not are_few:
        # Skips the time in which these agents were quiet.
        highest = candidates.filter(sequence__lte=highest).values_list("sequence", flat=True).first() or 0
    floor = lowest if are_few else max(lowest, highest - MAX_READ + 1)
    matching = candidates.filter(selection.scanned(), sequence__range=(floor, highest))
    # The numbers come first, so that no join is made for a row that is not shown.
    found = list(matching.values_list("sequence", flat=True)[: room + 1])
    shown = Decision.objects.filter(sequence__in=found[:room]).select_related("agent", "conversation")
    rows = list(shown.only(*_LISTED))
    if len(found) > room:
        return LogPage(rows, found[room - 1], is_full=True)
    return LogPage(rows, floor if floor > lowest else None, is_full=len(rows) == room)


def _span(candidates: QuerySet[Decision], since: datetime | None, until: datetime | None) -> tuple[int, int, bool]:
    """The numbers between which the candidates lie, and whether they are few enough to read them all."""
    some = candidates.order_by().values("sequence")[: MAX_READ + 1]
    seen = some.aggregate(count=Count("sequence"), lowest=Min("sequence"), highest=Max("sequence"))
    if seen["count"] <= MAX_READ:
        return seen["lowest"] or 1, seen["highest"] or 0, True
    numbers = Decision.objects.values_list("sequence", flat=True)
    first = numbers.filter(at__gte=since).order_by("at").first() if since else None
    last = numbers.filter(at__lt=until).order_by("-at").first() if until else numbers.first()
    return max(1, (first or 0) - _OUT_OF_ORDER), (last or 0) + _OUT_OF_ORDER, False
