"""Which waiting calls one page of the inbox lists. No agent can fill it, however many calls it has held."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Min, Window
from django.db.models.functions import RowNumber

from gate import access
from gate.pages.feed import is_waiting
from registry.access import agents_answerable

AGENTS_PER_PAGE = 8
CALLS_PER_AGENT = 5
# A page lists this many calls when the inbox shows only one agent's.
PAGE_SIZE = 20


@dataclass(frozen=True)
class Group:
    agent_id: int
    name: str
    count: int
    may_answer: bool


@dataclass(frozen=True)
class Queue:
    page: Page[Any]
    groups: dict[int, Group]
    ids: list[UUID]
    # The agent's id, if the inbox shows only one agent's calls.
    only: int | None

    @property
    def room(self) -> int:
        return PAGE_SIZE if self.only else AGENTS_PER_PAGE * CALLS_PER_AGENT


def queue_for(user: User, *, page: str | None, only: int | None) -> Queue:
    """Oldest first, agents and calls alike: those expire first."""
    waiting = access.approvals_viewable(user).filter(is_waiting())
    waiting = waiting.filter(agent=only) if only else waiting
    agents = waiting.values_list("agent", "agent__name").annotate(count=Count("pk"), oldest=Min("created_at"))
    shown: Page[Any] = Paginator(agents.order_by("oldest", "agent"), AGENTS_PER_PAGE).get_page(page)
    answerable = set(agents_answerable(user).values_list("pk", flat=True))
    groups = {pk: Group(pk, name, count, pk in answerable) for pk, name, count, _ in shown}
    if only:
        calls = Paginator(waiting.order_by("created_at", "pk").values_list("pk", flat=True), PAGE_SIZE).get_page(page)
        return Queue(calls, groups, list(calls), only)
    place = Window(RowNumber(), partition_by=F("agent"), order_by=["created_at", "pk"])
    first = waiting.filter(agent__in=list(groups)).annotate(place=place).filter(place__lte=CALLS_PER_AGENT)
    rank = {pk: number for number, pk in enumerate(groups)}
    rows = sorted(first.values_list("agent", "place", "pk"), key=lambda row: (rank[row[0]], row[1]))
    return Queue(shown, groups, [pk for _, _, pk in rows], None)
