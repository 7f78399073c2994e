"""Counts each profile's live conversations, and those that have met both private and untrusted data."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from gate.insights.exposure import Exposure
from gate.models import Conversation
from gate.policy.model import PRIVATE, UNTRUSTED


class Live(NamedTuple):
    conversations: int = 0
    private_and_untrusted: int = 0


def live_counts(exposures: Sequence[Exposure], among: QuerySet[Conversation]) -> dict[int, Live]:
    """By profile. A conversation is live until it ends, or has been idle for the profile's `idle_hours`."""
    now, counts = timezone.now(), {each.pk: Live() for each in exposures}
    alike: dict[tuple[float, frozenset[str]], list[int]] = {}
    for each in exposures:
        alike.setdefault((each.profile.idle_hours, each.profile.assume), []).append(each.pk)
    for (hours, assumed), profiles in alike.items():
        rows = among.filter(agent__profile__in=profiles, agent__retired=False, ended_at=None)
        rows = rows.filter(active_at__gte=now - timedelta(hours=hours)) if hours else rows
        has_both = Q(*(("sources__contains", f'"{leg}":') for leg in (PRIVATE, UNTRUSTED) if leg not in assumed))
        found = (
            rows.order_by()
            .values_list("agent__profile")
            .annotate(all=Count("pk"), both=Count("pk", filter=has_both or None))
        )
        counts |= {profile: Live(*numbers) for profile, *numbers in found}
    return counts
