"""The inbox, one held call, and answering it."""

import json
import math
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from gate import access
from gate.models import Approval
from gate.pages import cards, wording
from gate.pages.accounts import person
from gate.pages.arguments import as_json
from gate.pages.feed import is_waiting
from gate.services import approvals as service

PAGE_SIZE = 20
RECENT_SIZE = 10
PART_CHARACTERS = 100_000
_REFUSAL_STATUS: dict[type[Exception], int] = {service.NotAnApproverError: 403, service.AlreadyAnsweredError: 409}


def _waiting_page(request: HttpRequest) -> Page[Any]:
    """Oldest first: those expire first, and a new call joins at the end, where it moves nothing."""
    waiting = access.approvals_viewable(person(request)).filter(is_waiting()).order_by("created_at", "pk")
    return Paginator(waiting.values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("page"))


def _cards(user: User, ids: list[UUID]) -> list[cards.Card]:
    return cards.in_list(user, Approval.objects.filter(pk__in=ids).order_by("created_at", "pk"))


def _recent(request: HttpRequest) -> dict[str, Any]:
    over = access.approvals_viewable(person(request)).exclude(is_waiting())
    ordered = cards.light(over).order_by(Coalesce("answered_at", "expires_at").desc(), "pk")
    page = Paginator(ordered, RECENT_SIZE).get_page(request.GET.get("earlier"))
    return {"recent_page": page, "recent": [(approval, wording.outcome(approval)) for approval in page]}


@login_required
@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    page = _waiting_page(request)
    context = {"page": page, "cards": _cards(person(request), list(page)), **_recent(request)}
    return render(request, "pages/inbox.html", context)


@require_safe
def changes(request: HttpRequest) -> HttpResponse:
    """For a page that shows these calls as waiting: which no longer wait and, for the inbox, what to add."""
    if not request.user.is_authenticated:
        return JsonResponse({"detail": "You are signed out."}, status=401)
    try:
        shown = [UUID(each) for each in request.GET.getlist("shown")]
    except ValueError:
        raise BadRequest("`shown` takes the ids of approvals.") from None
    user = person(request)
    outcomes: dict[UUID, wording.Outcome | None] = dict.fromkeys(
        shown, wording.Outcome("expired", "No longer yours to see", "Your permissions have changed.")
    )
    outcomes |= {
        row.pk: wording.outcome(row) for row in cards.light(access.approvals_viewable(user).filter(pk__in=shown))
    }
    settled = {str(pk): asdict(outcome) for pk, outcome in outcomes.items() if outcome}
    if "page" not in request.GET:
        return JsonResponse({"settled": settled})
    page = _waiting_page(request)
    free = max(0, PAGE_SIZE - (len(outcomes) - len(settled)))
    added = _cards(user, [pk for pk in page if pk not in outcomes][:free])
    return JsonResponse(
        {
            "settled": settled,
            "cards": [render_to_string("pages/card.html", {"card": card}, request) for card in added],
            "below": render_to_string("pages/inbox_below.html", {"page": page, **_recent(request)}, request),
        }
    )


def _one(request: HttpRequest, pk: UUID) -> QuerySet[Approval]:
    return access.approvals_viewable(person(request)).filter(pk=pk)


@login_required
@require_safe
def approval(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _approval_page(request, pk)


def _approval_page(request: HttpRequest, pk: UUID, status: int = 200) -> HttpResponse:
    found = cards.on_page(person(request), _one(request, pk))
    if not found:
        return render(request, "pages/approval_missing.html", status=404)
    others = access.approvals_answerable(person(request)).filter(is_waiting()).exclude(pk=pk).count()
    return render(request, "pages/approval.html", {"card": found[0], "others": others}, status=status)


@require_POST
def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    wants_json = request.headers.get("Accept") == "application/json"
    if not request.user.is_authenticated:
        detail = "You were signed out, so your answer was not recorded. Sign in and answer again."
        if wants_json:
            return JsonResponse({"detail": detail}, status=401)
        messages.error(request, detail)
        return redirect("approval", pk)
    held = get_object_or_404(_one(request, pk))
    try:
        service.approval_answer(approval=held, user=person(request), answer=request.POST.get("answer", ""))
    except service.AnswerError as error:
        status = _REFUSAL_STATUS.get(type(error), 400)
        if wants_json:
            return JsonResponse({"detail": str(error)}, status=status)
        messages.error(request, str(error))
        return _approval_page(request, pk, status)
    if wants_json and (outcome := wording.outcome(cards.light(Approval.objects.all()).get(pk=pk))):
        return JsonResponse(asdict(outcome))
    # Not to the inbox, where the second half of a double click could land on the next call's button.
    return redirect("approval", pk)


def _with_arguments(request: HttpRequest, pk: UUID) -> Approval:
    held = get_object_or_404(_one(request, pk))
    if held.arguments is None:
        raise Http404
    return held


@login_required
@require_safe
def arguments(request: HttpRequest, pk: UUID) -> HttpResponse:
    held = _with_arguments(request, pk)
    text = as_json(held.arguments)
    part = Paginator(range(math.ceil(len(text) / PART_CHARACTERS)), 1).get_page(request.GET.get("part"))
    shown = text[(part.number - 1) * PART_CHARACTERS : part.number * PART_CHARACTERS]
    return render(request, "pages/arguments.html", {"approval": held, "part": part, "text": shown})


@login_required
@require_safe
def arguments_file(request: HttpRequest, pk: UUID) -> HttpResponse:
    # ASCII, so that nothing in it is invisible in an editor either.
    response = HttpResponse(json.dumps(_with_arguments(request, pk).arguments), content_type="application/json")
    response["Content-Disposition"] = str(content_disposition_header(True, f"arguments-{pk}.json"))
    return response
