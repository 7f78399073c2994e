"""Periodic tasks. `trigate serve` makes django-q's schedules match its settings each time it starts."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_q.models import Schedule


def schedules_ensure() -> None:
    for task, minutes in settings.PERIODIC_TASKS.items():
        schedule_set(task=task, minutes=minutes)


@transaction.atomic
def schedule_set(*, task: str, minutes: int) -> None:
    """Runs the function with this dotted name every so many minutes; 0 stops it. A restart does not put it off."""
    stored = Schedule.objects.filter(name=task)
    if not minutes:
        stored.delete()
        return
    latest = timezone.now() + timedelta(minutes=minutes)
    schedule = stored.order_by("pk").first() or Schedule(name=task, next_run=latest)
    schedule.func, schedule.schedule_type, schedule.minutes = task, Schedule.MINUTES, minutes
    schedule.next_run = min(schedule.next_run or latest, latest)
    schedule.save()
    # Two hosts that first start together each add one.
    stored.filter(pk__gt=schedule.pk).delete()
