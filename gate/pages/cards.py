"""Gathers what an approver is shown of held calls, in a fixed number of queries."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from gate import access
from gate.models import Approval
from gate.pages import answer_texts
from gate.pages.arguments import IN_LIST, ON_PAGE, Arguments, Room, lay_out, stored_head
from gate.policy.model import Severity

LOADED_IN_LIST = 32_000
EARLIER_ARGUMENTS = 240
_LEGS = {
    "private": "Private data",
    "secret": "Secrets",
    "untrusted": "Untrusted content",
    "appeared": "Recipient first seen in",
}


@dataclass(frozen=True)
class Source:
    """An earlier call. Only its tool is known if the log lacks it, or the reader may not see it."""

    tool: str
    at: datetime | None = None
    arguments: str = ""


@dataclass(frozen=True)
class Leg:
    label: str
    title: str
    sources: list[Source]
    left_out: int


@dataclass(frozen=True)
class Card:
    approval: Approval
    arguments: Arguments | None
    is_erased: bool
    legs: list[Leg]
    choices: list[answer_texts.Choice]
    outcome: answer_texts.Outcome | None
    may_answer: bool
    # A list offers no way to allow what it does not show in full.
    needs_own_page: bool

    @property
    def needs_second_step(self) -> bool:
        return is_irreversible(self.approval)

    @property
    def losses(self) -> list[dict[str, str]]:
        """The destructive parts, if there are several. One alone is told by the summary."""
        parts = [finding for finding in self.approval.findings if finding["reason"] == "destructive"]
        return parts if len(parts) > 1 and self.approval.destructive else []

    @property
    def other_findings(self) -> list[dict[str, str]]:
        losses = self.losses
        return [finding for finding in self.approval.findings if finding not in losses]

    @property
    def choices_together(self) -> list[answer_texts.Choice]:
        return [choice for choice in self.choices if not (choice.allows and self.needs_second_step)]

    @property
    def seconds_left(self) -> int:
        return max(0, math.ceil((self.approval.expires_at - timezone.now()).total_seconds()))

    @property
    def minutes_left(self) -> int:
        return math.ceil(self.seconds_left / 60)


def is_irreversible(approval: Approval) -> bool:
    return bool(approval.destructive) and approval.destructive["severity"] != Severity.RECOVERABLE


def light(approvals: QuerySet[Approval]) -> QuerySet[Approval]:
    """Enough to name each call and its outcome."""
    return _related(approvals).defer("arguments", "flows", "sources", "findings")


def in_list(user: User, approvals: QuerySet[Approval]) -> list[Card]:
    rows = _related(approvals).defer("arguments").annotate(head=stored_head(LOADED_IN_LIST))
    calls = [
        (row, json.loads(row.head) if row.head and len(row.head) <= LOADED_IN_LIST else None, row.head is None)
        for row in rows
    ]
    return _cards(user, calls, IN_LIST)


def on_page(user: User, approvals: QuerySet[Approval]) -> list[Card]:
    return _cards(user, [(row, row.arguments, row.arguments is None) for row in _related(approvals)], ON_PAGE)


def _related(approvals: QuerySet[Approval]) -> QuerySet[Approval]:
    related = ("agent__owner", "agent__profile", "conversation", "answered_by", "revoked_by")
    return approvals.select_related(*related).prefetch_related("exceptions")


def _cards(user: User, calls: Sequence[tuple[Approval, Any, bool]], room: Room) -> list[Card]:
    if not calls:
        return []
    approvals = [approval for approval, _, _ in calls]
    mine = access.approvals_answerable(user).filter(pk__in=[approval.pk for approval in approvals])
    answerable = set(mine.values_list("pk", flat=True))
    earlier = _earlier_calls(user, approvals, room)
    cards = []
    for approval, arguments, is_erased in calls:
        shown = None if arguments is None else lay_out(arguments, room)
        is_whole = shown and shown.is_whole and all(_named_in(flow) <= room.parties for flow in approval.flows)
        needs_own_page = room is IN_LIST and not is_whole
        choices = answer_texts.choices(approval, max_parties=room.parties)
        cards.append(
            Card(
                approval=approval,
                arguments=shown,
                is_erased=is_erased,
                legs=_legs(approval, earlier, room),
                choices=[each for each in choices if not needs_own_page or each.answer == Approval.Answer.DENY],
                outcome=answer_texts.outcome(approval),
                may_answer=approval.pk in answerable,
                needs_own_page=needs_own_page,
            )
        )
    return cards


def _named_in(flow: dict[str, Any]) -> int:
    sources = flow["sources"] if flow.get("place") else ()
    return max(map(len, [flow["parties"], sources, *(flow.get("targets") or {}).values()]))


def _earlier_calls(user: User, approvals: Iterable[Approval], room: Room) -> dict[str, Source]:
    ids = {
        decision
        for approval in approvals
        for label in _LEGS
        for decision in list(approval.sources.get(label, {}).values())[: room.sources]
        if decision
    }
    rows = access.decisions_viewable(user).filter(id__in=ids).annotate(head=stored_head(EARLIER_ARGUMENTS))
    return {
        str(pk): Source(tool, at, _line(head)) for pk, tool, at, head in rows.values_list("id", "tool", "at", "head")
    }


def _line(head: str | None) -> str:
    if head is None or head == "{}":
        return ""
    return head[:-1] + "…" if len(head) > EARLIER_ARGUMENTS else json.dumps(json.loads(head), ensure_ascii=False)


def _legs(approval: Approval, earlier: dict[str, Source], room: Room) -> list[Leg]:
    legs = []
    for label, title in _LEGS.items():
        if label in approval.sources:
            brought = list(approval.sources[label].items())
            sources = [earlier.get(decision) or Source(tool) for tool, decision in brought[: room.sources]]
            legs.append(Leg(label, title, sources, len(brought) - len(sources)))
    return legs
