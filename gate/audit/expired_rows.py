"""Deletes rows that have served their purpose and would otherwise only pile up."""

from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_q.models import Task

from gate import events
from gate.audit.retention import retention_cutoff
from gate.models import Event, TaintedTarget
from registry.models import SignInLink

_RESULTS_KEPT = timedelta(days=7)
_BATCH = 500


def expired_rows_prune() -> int:
    now = timezone.now()
    leftovers: list[QuerySet[Any]] = [
        Session.objects.filter(expire_date__lt=now),
        SignInLink.objects.filter(Q(expires_at__lt=now) | Q(revoked_at__lt=now - timedelta(hours=1))),
        # django-q limits its successes, but keeps every failure.
        Task.objects.filter(stopped__lt=now - _RESULTS_KEPT),
        Event.objects.filter(at__lt=now - events.KEEP_FOR),
    ]
    if cutoff := retention_cutoff():
        # A target is an argument too, and a cleared one no longer bears on any decision.
        leftovers.append(TaintedTarget.objects.filter(cleared_at__lt=cutoff))
    return sum(map(_delete, leftovers))


def _delete(rows: QuerySet[Any]) -> int:
    deleted = 0
    while batch := list(rows.order_by().values_list("pk", flat=True)[:_BATCH]):
        deleted += rows.filter(pk__in=batch).delete()[0]
    return deleted
