"""A tool's setting that was stored without validation can be seen and mended."""

import pytest
from django.urls import reverse

from registry.models import Tool
from registry.policyfile import Document, policy_apply, policy_export
from registry.spec import ToolSettings
from tests.registry.admin.world import submit, url

INVALID = [
    ("edits", {"kind": "doc"}, "is missing"),
    ("overrides", [{"reach": "public"}], "is missing"),
    ("carries", {"kind": "shel"}, "Did you mean shell?"),
]


@pytest.mark.parametrize(("key", "value", "said"), INVALID)
def test_the_admin_names_it_and_mends_it(root, ours, key, value, said):
    Tool.objects.update(**{key: value})

    assert said in root.get(url(ours.tool)).text
    assert root.get(reverse("admin:registry_tool_review")).context["faulty"] == [ours.tool]
    assert submit(root, url(ours.tool), **{key: ""}).status_code == 302
    assert Tool.objects.get().settings == ToolSettings()


@pytest.mark.parametrize(("key", "value", "said"), INVALID)
def test_it_is_exported_as_stored_and_a_file_mends_it(ours, key, value, said):
    def notes(**keys):
        tool = {"name": "send", "labels": ["writes"], **keys}
        return " ".join(policy_apply(Document({"version": 1, "servers": [{"name": "alpha", "tools": [tool]}]})).notes)

    Tool.objects.update(**{key: value})

    assert policy_export()["servers"][0]["tools"][0][key] == value
    assert said in notes()
    assert said not in notes(**{key: getattr(Tool(), key)})
    assert Tool.objects.get().settings == ToolSettings()


def test_two_quotes_in_a_json_box_mean_not_set(root, ours):
    assert submit(root, url(ours.tool), records='""', overrides='""').status_code == 302
    assert Tool.objects.values_list("records", "overrides").get() == (None, [])
    # The first release stored them as typed.
    assert Tool(records="", overrides="").settings == ToolSettings()
