from copy import copy
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from unfold.widgets import UnfoldBooleanSwitchWidget, UnfoldBooleanWidget

from registry.admin.fields import CheckboxesField, JsonField, text_area
from registry.admin.forms import ScopedForm, with_boxes
from registry.admin.setting_fields import SettingsMedia, setting_field
from registry.models import TrifectaLabel
from registry.services.curation import (
    declared_definition,
    tool_accept_definition,
    tool_activate,
    tool_deactivate,
    tool_label,
)
from registry.services.review import STALE, UNLABELLED
from registry.services.tool_faults import faults_added
from registry.spec import ToolSettings
from registry.validators import validate_input_schema

DRAFT = "_draft"


@with_boxes(ToolSettings, setting_field)
class ToolForm(ScopedForm):
    # The page writes this itself, from the definition that it shows.
    shown = forms.CharField(required=False)
    label_names = CheckboxesField(
        TrifectaLabel.Name.choices,
        label="Labels",
        help_text="A write is held once a conversation has seen both private and untrusted data.",
    )
    harmless = forms.BooleanField(
        label="No label: it is a harmless read",
        required=False,
        widget=UnfoldBooleanWidget,
        help_text="Needed to activate a tool without labels, or to take its last one away.",
    )
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text="Only an active tool can be called. The first activation pins the definition on this page.",
    )
    description = forms.CharField(required=False, widget=text_area(rows=2))
    input_schema = JsonField(
        example='{"type": "object"}', help_text="JSON Schema. Empty: any arguments.", validators=[validate_input_schema]
    )
    destinations = setting_field(ToolSettings, "destinations", item="destination")
    targets = setting_field(ToolSettings, "targets", item="kind of target")
    overrides = setting_field(ToolSettings, "overrides", item="override")
    ignores = setting_field(ToolSettings, "ignores", item="ignored argument")

    Media = SettingsMedia

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tool = self.instance
        self.is_declared = not tool.pk or tool.server.is_declared
        if not self.is_declared:
            del self.fields["description"], self.fields["input_schema"]
        if tool.pk:
            self.initial = dict(self.initial) | {
                "is_active": tool.active,
                "harmless": tool.active and not tool.labels.all(),
                "label_names": [label.name for label in tool.labels.all()],
                "description": tool.definition.get("description", ""),
                "input_schema": tool.definition.get("inputSchema"),
            }

    @property
    def redefines(self) -> bool:
        return self.is_declared and (
            not self.instance.pk or bool({"description", "input_schema"} & {*self.changed_data})
        )

    def clean(self) -> dict[str, Any]:
        cleaned, tool = super().clean(), self.instance
        pins = self.redefines or (cleaned.get("is_active") and not tool.pin)
        if pins and cleaned.get("shown", "") != tool.fingerprint:
            raise ValidationError(STALE)
        if cleaned.get("is_active") and not tool.fingerprint and not self.redefines:
            raise ValidationError("This tool has no definition yet. Sync its server first.")
        needs_label = cleaned.get("is_active") or self.initial.get("label_names")
        if needs_label and not (cleaned.get("label_names") or cleaned.get("harmless")):
            raise ValidationError(UNLABELLED)
        return cleaned

    def full_clean(self) -> None:
        super().full_clean()
        draft = copy(self.instance) if self.is_bound and not self.errors else None
        if draft:
            draft.definition = self._definition()
            for fault in faults_added(draft):
                self.add_error(fault.setting, fault.problem)
        # The forms of its rules are cleaned next, against the tool as it would be saved.
        vars(self.instance)[DRAFT] = draft

    def _definition(self) -> dict[str, Any]:
        tool, cleaned = self.instance, self.cleaned_data
        if not self.redefines:
            return dict(tool.definition)
        kept = {key: value for key, value in tool.definition.items() if key != "description"}
        return kept | declared_definition(tool.name, cleaned["input_schema"], cleaned["description"])

    def save_tool(self) -> None:
        tool, cleaned = self.instance, self.cleaned_data
        redefines = self.redefines
        if redefines:
            tool.observe(self._definition())
        tool.save()
        if redefines and tool.pin:
            tool_accept_definition(tool=tool, fingerprint=tool.fingerprint)
        tool_label(tool=tool, labels=cleaned["label_names"])
        if cleaned["is_active"] != tool.active:
            (tool_activate if cleaned["is_active"] else tool_deactivate)(tool=tool)
