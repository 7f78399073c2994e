"""What /metrics says, in Prometheus's text format."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate

from django.db import Error
from django.utils import timezone
from django_q.models import OrmQ
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector, CollectorRegistry

from gate.audit import counters
from gate.audit.seals import decisions_unsealed
from gate.models import Approval
from registry.models import ServerStatus


def exposition(gauges: list[Metric] | None) -> bytes:
    """`gauges` is None if the database does not answer; the counts are there all the same."""
    up = GaugeMetricFamily("trigate_database_up", "Whether the database answered this scrape.", gauges is not None)
    registry = CollectorRegistry()
    registry.register(_Fixed([*_decisions(), up, *(gauges or [])]))
    return generate_latest(registry)


class _Fixed(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def _decisions() -> Iterator[Metric]:
    totals = counters.totals()
    counts = CounterMetricFamily("trigate_decisions", "Decisions logged.", labels=["door", "outcome", "reason"])
    for (kind, *labels), total in totals.items():
        if kind == "decisions" and total:
            counts.add_metric(list(map(str, labels)), total)
    yield counts
    times = HistogramMetricFamily("trigate_decision_seconds", "Time to decide a call and log it.", labels=["door"])
    bounds = [*map(str, counters.BOUNDS), "+Inf"]
    for door in counters.ENTRY_POINTS:
        running = accumulate(totals["bucket", door, place] for place in range(len(bounds)))
        times.add_metric([door], list(zip(bounds, running, strict=True)), totals["microseconds", door] / 1e6)
    yield times


def database_gauges() -> list[Metric] | None:
    pending, unsealed = Approval.objects.in_state(Approval.State.PENDING), decisions_unsealed
    try:
        values = [
            ("approvals_pending", "Held calls that wait for an answer.", pending.count()),
            (
                "approval_wait_seconds",
                "Age of the oldest held call.",
                _age(pending.order_by("created_at").values_list("created_at", flat=True).first()),
            ),
            (
                "servers_unhealthy",
                "Servers whose last contact failed.",
                ServerStatus.objects.filter(state=ServerStatus.State.FAILING).count(),
            ),
            ("task_backlog", "Background tasks that are queued or running.", OrmQ.objects.count()),
            ("decisions_unsealed", "Decisions that no seal covers yet.", unsealed().count()),
            (
                "seal_lag_seconds",
                "Age of the oldest decision that no seal covers.",
                _age(unsealed().values_list("at", flat=True).first()),
            ),
        ]
    except Error:
        return None
    return [GaugeMetricFamily(f"trigate_{name}", meaning, value) for name, meaning, value in values]


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0
