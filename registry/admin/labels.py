from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest

from registry.admin import display
from registry.admin.base import PartAdmin, ScopedFilter, person
from registry.admin.operations import Operation
from registry.admin.preview import Previewable
from registry.admin.site import site
from registry.models import TrifectaLabel
from registry.services.changes import current_actor

_WRITING = {TrifectaLabel.Name.WRITES, TrifectaLabel.Name.PRIVILEGED, TrifectaLabel.Name.FETCHES}


def _confirm(label: TrifectaLabel) -> None:
    confirmer: User | None = current_actor().person
    label.confirmed_by_id = confirmer.pk if confirmer else None
    label.save(update_fields=["confirmed_by"])


@admin.register(TrifectaLabel, site=site)
class LabelAdmin(Previewable, PartAdmin):  # type: ignore[misc]
    whole = "tool"
    fields = ["tool", "name", "source", "confirmer"]
    fixed_fields = ["tool", "name"]
    autocomplete_fields = ["tool"]
    readonly_fields = ["source", "confirmer"]
    select_related = ["tool__server", "confirmed_by"]
    ordering = ["tool__server__name", "tool__name", "name"]
    list_display = ["tool", "label", "source", "confirmer"]
    list_filter = ["name", "source", ("tool__server", ScopedFilter)]
    search_fields = ["tool__name", "tool__server__name"]
    operations = [
        Operation("confirm", "Confirm", "Confirmed", "check", _confirm, applies=lambda label: not label.confirmed_by_id)
    ]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.confirmed_by_id = obj.confirmed_by_id or person(request).pk
        obj.save()

    def kept_because(self, row: TrifectaLabel) -> str:
        left = set(row.tool.labels.exclude(pk=row.pk).values_list("name", flat=True))
        advice = "If that is what you mean, untick the label on the tool's own page."
        if not left:
            return f"{row.tool} would have no label left, and count as a harmless read. {advice}"
        if row.name in _WRITING and not left & _WRITING:
            return f"{row.tool} would count as a read, not a write. {advice}"
        return ""

    @admin.display(ordering="name")
    def label(self, label: TrifectaLabel) -> str:
        return display.badge(label.name)

    @admin.display(description="Confirmed by")
    def confirmer(self, label: TrifectaLabel) -> str:
        return str(label.confirmed_by or display.NOTHING)
