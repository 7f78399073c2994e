"""The recent end of the log. Insights read no further back, so that they cost the same however long it grows."""

from datetime import datetime

from django.db.models import QuerySet

from gate.models import Decision

SPAN = 20_000


def recent(decisions: QuerySet[Decision], span: int = SPAN) -> QuerySet[Decision]:
    """Those among the log's last `span` entries, newest first."""
    before = Decision.objects.order_by("-sequence").values_list("sequence", flat=True)[span : span + 1].first()
    return decisions.filter(sequence__gt=before or 0).order_by("-sequence")


def window_start() -> datetime | None:
    return recent(Decision.objects.all()).values_list("at", flat=True).last()
