"""Labels and activates several tools on one page, pinning only the definitions that it showed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from registry.admin import display
from registry.admin.base import Rows, ScopedAdmin, person
from registry.admin.tool_forms import STALE
from registry.curation import tool_activate, tool_label
from registry.models import Tool, TrifectaLabel

# Django refuses a form of more than 1,000 fields.
MOST_REVIEWED = 100


class ReviewForm(forms.Form):
    shown = forms.CharField()
    activate = forms.BooleanField(required=False)
    labels = forms.MultipleChoiceField(choices=TrifectaLabel.Name.choices, required=False)


def review_view(page: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    if not page.has_change_permission(request):
        raise PermissionDenied
    waiting = _asked_for(request, page.changeable(person(request))).filter(active=False, listed=True)
    tools = list(waiting.exclude(fingerprint="").select_related("server").prefetch_related("labels")[:MOST_REVIEWED])
    if request.method != "POST":
        rows = [(tool, _ticked(tool)) for tool in tools]
        return page.page(request, "review", title="Review tools", rows=rows, labels=TrifectaLabel.Name.choices)
    activated = sum(_review(request, tool) for tool in tools)
    messages.success(request, f"Activated {activated} {'tool' if activated == 1 else 'tools'}.")
    servers = {tool.server for tool in tools}
    return redirect(display.page_of(servers.pop()) if "server" in request.GET and servers else page.url("changelist"))


def _ticked(tool: Tool) -> list[str]:
    """A server that admits to a write is believed, so that one click does not activate it as a harmless read."""
    labels = [label.name for label in tool.labels.all()]
    hints = tool.definition.get("annotations")
    if labels or tool.pin or not isinstance(hints, dict):
        return labels
    admits = hints.get("readOnlyHint") is False or hints.get("destructiveHint") is True
    return [TrifectaLabel.Name.WRITES] if admits else []


def _asked_for(request: HttpRequest, tools: Rows) -> Rows:
    which: dict[str, Any] = {}
    try:
        if "server" in request.GET:
            which["server"] = int(request.GET["server"])
        if "tools" in request.GET:
            which["pk__in"] = [int(each[:18]) for each in request.GET["tools"].split(",")[:MOST_REVIEWED] if each]
    except ValueError:
        raise Http404 from None
    return tools.filter(**which)


@transaction.atomic
def _review(request: HttpRequest, tool: Tool) -> bool:
    form = ReviewForm(request.POST, prefix=str(tool.pk))
    if not form.is_valid():
        # It appeared after the page was shown.
        return False
    tool.refresh_from_db(from_queryset=Tool.objects.select_for_update(of=["self"]))
    if form.cleaned_data["shown"] != tool.fingerprint:
        messages.error(request, f"{tool}: {STALE}")
        return False
    tool_label(tool=tool, labels=form.cleaned_data["labels"])
    if form.cleaned_data["activate"]:
        tool_activate(tool=tool)
    return tool.active
