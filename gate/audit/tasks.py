"""What the django-q2 worker does for the log. Each task is repeatable, and may run beside itself."""

from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_q.models import Task

from gate import events
from gate.audit.retention import arguments_erase, retention_cutoff
from gate.audit.seals import log_seal
from gate.models import Event, TaintedTarget
from registry.models import SignInLink

_RESULTS_KEPT = timedelta(days=7)
_BATCH = 500


def expired_rows_prune() -> int:
    """Deletes rows that have served their purpose and would otherwise only pile up."""
    now = timezone.now()
    expired: list[QuerySet[Any]] = [
        Session.objects.filter(expire_date__lt=now),
        SignInLink.objects.filter(Q(expires_at__lt=now) | Q(revoked_at__lt=now - timedelta(hours=1))),
        # django-q limits its successes, but keeps every failure.
        Task.objects.filter(stopped__lt=now - _RESULTS_KEPT),
        Event.objects.filter(at__lt=now - events.KEEP_FOR),
    ]
    if cutoff := retention_cutoff():
        # A target is an argument too, and a cleared one no longer bears on any decision.
        expired.append(TaintedTarget.objects.filter(cleared_at__lt=cutoff))
    return sum(map(_delete, expired))


def _delete(rows: QuerySet[Any]) -> int:
    deleted = 0
    while batch := list(rows.order_by().values_list("pk", flat=True)[:_BATCH]):
        deleted += rows.filter(pk__in=batch).delete()[0]
    return deleted


def log_seal_task() -> str:
    return f"Sealed {log_seal(seconds=50)}."


def retention_task() -> str:
    return f"Pruned {expired_rows_prune()} and erased {arguments_erase(seconds=200)}."
