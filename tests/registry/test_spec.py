"""The spec says what is valid, and the models, the policy file and the admin follow it."""

from typing import Annotated, Literal

import pytest
from django.core.exceptions import ValidationError
from django.db import models
from pydantic import AfterValidator, Field

from registry import spec
from registry.admin.fields import JsonField, LinesField
from registry.admin.forms import ScopedForm, with_boxes, with_other_keys
from registry.catalog import settings as catalog_settings
from registry.documents.entries import keys_of
from registry.fields import JsonTextField, from_spec
from registry.models import DestructiveRule, Grant, Profile, Tool
from registry.spec import values

STORED = {
    spec.ToolSettings: Tool,
    spec.RuleSettings: DestructiveRule,
    spec.ProfileSettings: Profile,
    spec.GrantSettings: Grant,
}


@pytest.mark.parametrize(("schema", "model"), STORED.items())
def test_every_key_has_a_column_with_its_choices_and_default(schema, model):
    for name, setting in schema.settings().items():
        column = model._meta.get_field(name)
        assert tuple(choice for choice, _ in column.flatchoices) == setting.choices, name
        if not setting.field.is_required():
            default = setting.field.get_default(call_default_factory=True)
            assert column.get_default() == (list(default) if isinstance(default, tuple) else default), name


def test_a_row_gives_typed_settings_and_keeps_its_own_as_given():
    given = {"kind": "shell", "derive": False, "argument": "command"}
    row = Tool(carries=given, overrides=[{"when": {"dry": True}, "labels": []}])
    assert row.settings == spec.ToolSettings(
        carries=spec.Carries(kind="shell", argument="command"), overrides=[spec.Override(when={"dry": True}, labels=())]
    )
    assert Tool._meta.get_field("carries").clean(given, row) is given


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("carries", {"kind": "shel"}, "Did you mean shell?"),
        ("carries", {"kind": "sql", "argument": "q", "folder": "f"}, "Unknown key 'folder'. The keys are: argument,"),
        ("carries", {"kind": "patch", "argument": "p"}, "The key 'derive' is missing."),
        ("carries", {"kind": "shell", "argument": "c", "derive": 1}, "derive is true or false."),
        ("overrides", [{"when": {}}], "needs labels or reach"),
        ("overrides", [{"when": {}, "labels": [], "reach": None}], "cannot be null"),
        ("overrides", [{"when": {"\ud800": None}, "labels": []}], "expected text, a number"),
        ("records", {"kind": "doc", "id": ""}, "not an argument's path"),
        ("destinations", "to", "Expected a list of texts"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(key, value, said):
    with pytest.raises(ValidationError) as refusal:
        Tool._meta.get_field(key).clean(value, Tool())
    assert said in refusal.value.messages[0]


def test_a_catalog_entry_has_no_key_for_who_may_call_a_tool():
    keys = {key.name for key in catalog_settings.KEYS}
    assert keys == set(spec.CatalogSettings.settings())
    assert not keys & {"always_active", "background"}


def lower_case(text):
    if text != text.lower():
        raise ValueError("Use lower case.")
    return text


class NewKeys(spec.Spec):
    team: Annotated[str, AfterValidator(lower_case)] = ""
    cost: int | None = Field(default=None, gt=0)
    tier: Literal["free", "paid"] = "free"
    sizes: values.ArgumentPaths = Field(default=(), description="The arguments that hold sizes.")
    reads: spec.Edits | None = None


@pytest.mark.parametrize(
    ("key", "kind", "right", "wrong"),
    [
        ("team", models.TextField, "ops", "Ops"),
        ("cost", models.FloatField, None, 0),
        ("tier", models.TextField, "paid", "gold"),
        ("sizes", JsonTextField, ["files[].size"], ["a..b"]),
        ("reads", JsonTextField, {"kind": "doc", "id": "id"}, {"kind": "doc"}),
    ],
)
def test_a_new_key_is_read_from_a_file_and_checked_by_its_column(monkeypatch, key, kind, right, wrong):
    monkeypatch.setattr(spec, "NewKeys", NewKeys, raising=False)
    column = kind(**from_spec(NewKeys, key))
    [read] = [each.read for each in keys_of(NewKeys) if each.name == key]
    assert column.clean(read(right), None) == right
    with pytest.raises(ValidationError):
        column.clean(read(wrong), None)


def test_a_new_key_is_on_the_admin_form():
    boxes = with_boxes(NewKeys)(type("Form", (ScopedForm,), {})).base_fields
    assert {name: type(box) for name, box in boxes.items()} == {"sizes": LinesField, "reads": JsonField}
    assert with_other_keys(NewKeys, [("A", {"fields": ["tier"]}), ("B", {"fields": ["cost"]})]) == [
        ("A", {"fields": ["tier"]}),
        ("B", {"fields": ["cost", "team", "sizes", "reads"]}),
    ]
