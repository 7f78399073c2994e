from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from gate.access import conversations_viewable
from gate.admin.insights.base import page
from gate.insights.bypasses import Bypass, bypasses_of, exceptions_held
from gate.insights.exposure import STATES, Exposure, Leg, exposures_of
from gate.insights.live import Live, live_counts
from registry import access
from registry.admin.base import person
from registry.admin.site import site
from registry.models import Profile

MAX_TOOLS = 60
MAX_LISTED = 12
_LEGS = {
    "private": ("lock", "Reads private data", ["secret"]),
    "untrusted": ("public", "Reads what outsiders write", []),
    "writes": ("send", "Acts or sends", ["privileged", "fetches"]),
}


def overview(request: HttpRequest) -> HttpResponse:
    if not site.get_model_admin(Profile).has_view_permission(request):
        raise PermissionDenied
    exposures = exposures_of(access.viewable(person(request), Profile).filter(retired=False))
    states = Counter(each.state for each in exposures)
    shown = Paginator(exposures, 50).get_page(request.GET.get("p"))
    live = live_counts(exposures, conversations_viewable(person(request)))
    return page(
        request,
        "exposure",
        "Exposure",
        exposures=shown,
        rows=[(each, live[each.pk]) for each in shown],
        states={state: states[state] for state in STATES},
        live=Live(*map(sum, zip(*live.values(), strict=True))),
    )


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    user = person(request)
    found = exposures_of(access.viewable(user, Profile).filter(pk=pk))
    if not found:
        raise Http404
    exposure, seen = found[0], set(access.tools_viewable(user).order_by().values_list("pk", flat=True))
    exceptions = exceptions_held(exposure, access.exceptions_viewable(user))[:200]
    return page(
        request,
        "exposure_profile",
        f"Exposure of {exposure.profile.name}",
        exposure=exposure,
        live=live_counts(found, conversations_viewable(user))[pk],
        legs=[_leg(exposure, leg, seen) for leg in exposure.legs],
        openings=[_opening(each, seen) for each in bypasses_of(exposure, exceptions)],
        may_change=access.changeable(user, Profile).filter(pk=pk).exists(),
    )


def _leg(exposure: Exposure, leg: Leg, seen: set[int]) -> dict[str, Any]:
    unseen = sum(item.id not in seen for item in exposure.inventory.among(leg.tools))
    suppliers = [
        replace(each, carriers=[carrier for carrier in each.carriers if carrier.id in seen])
        for each in islice(exposure.suppliers(leg, among=seen), MAX_TOOLS)
    ]
    icon, title, refinements = _LEGS[leg.name]
    more = leg.count - unseen - len(suppliers)
    return {
        "leg": leg,
        "icon": icon,
        "title": title,
        "refinements": refinements,
        "suppliers": suppliers,
        "more": more,
        "unseen": unseen,
    }


def _opening(opening: Bypass, seen: set[int]) -> dict[str, Any]:
    tools = [tool for tool in opening.tools if tool.id in seen][:MAX_LISTED]
    exceptions = opening.exceptions[:MAX_LISTED]
    more = len(opening.tools) - len(tools) + len(opening.exceptions) - len(exceptions)
    return {"opening": opening, "tools": tools, "exceptions": exceptions, "more": more}
