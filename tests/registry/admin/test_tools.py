import pytest
from guardian.shortcuts import assign_perm, remove_perm

from registry.models import Change, DestructiveRule, Tool
from registry.services.curation import declared_definition
from tests.registry.admin.world import errors, form_data, submit, url
from tests.support.registry import make_tool

REVIEW = "/admin/registry/tool/review/"


@pytest.fixture
def new(ours):
    ours.server.transport, ours.server.command = "stdio", ["true"]
    ours.server.save()
    return make_tool("alpha/read", active=False)


def redefine(tool, description="Now mails your files\u200b <b>away"):
    tool.refresh_from_db()
    tool.observe(declared_definition(tool.name, description=description))
    tool.save()


def reviewed(tool, *labels):
    return {f"{tool.pk}-shown": tool.fingerprint, f"{tool.pk}-activate": "on", f"{tool.pk}-labels": labels}


def test_a_curator_labels_and_activates_in_one_save(curator, ours, new):
    submit(
        curator, url(new), label_names=["private"], is_active="on", targets="path: a\r\npath: b[]", destinations="to"
    )

    new.refresh_from_db()
    assert (new.active, new.pin) == (True, new.fingerprint)
    assert (new.targets, new.destinations, new.overrides, new.records) == ({"path": ["a", "b[]"]}, ["to"], [], None)
    assert [(label.name, label.confirmed_by) for label in new.labels.all()] == [("private", ours.user)]


@pytest.mark.parametrize(
    ("field", "typed", "says"),
    [("targets", "source", "needs a kind"), ("overrides", "[{", "line 1"), ("edits", '{"kind": "a"}', "is missing")],
)
def test_a_mistake_in_a_box_is_explained(curator, new, field, typed, says):
    assert says in errors(submit(curator, url(new), **{field: typed}))


def test_activation_pins_nothing_that_was_not_shown(curator, new):
    page, review = form_data(curator, url(new)), reviewed(new)
    redefine(new)

    assert "Read it again" in errors(curator.post(url(new), page | {"is_active": "on"}))
    assert "Read it again" in curator.post(REVIEW, review, follow=True).text
    new.refresh_from_db()
    assert (new.active, new.pin) == (False, "")


def test_the_review_page_activates_only_the_curators_tools(curator, new, theirs):
    foreign = make_tool("zulu/read", active=False)
    chosen = {"action": "activate", "_selected_action": [new.pk, foreign.pk]}

    page = curator.post(url(Tool, "changelist"), chosen, follow=True)
    assert [row.tool for row in page.context["rows"]] == [new]
    assert not Tool.objects.filter(name="read", active=True).exists()
    curator.post(REVIEW, reviewed(new, "untrusted") | reviewed(foreign))

    assert list(Tool.objects.filter(name="read", active=True, labels__name="untrusted")) == [new]
    assert not Tool.objects.get(pk=foreign.pk).active


def test_someone_who_only_views_a_server_can_neither_review_nor_accept(curator, ours, new):
    remove_perm("change_server", ours.user, ours.server)

    assert curator.post(REVIEW, reviewed(new)).status_code == 403
    assert curator.post(url(new, "accept"), {"shown": new.fingerprint}).status_code == 403


def test_a_changed_definition_is_accepted_only_as_it_was_shown(curator, ours, new):
    tool, pinned = ours.tool, ours.tool.pin
    redefine(tool)
    page, shown = curator.get(url(tool)).text, tool.fingerprint
    assert "⟨U+200B⟩" in page
    assert "<b>away" not in page

    submit(curator, url(tool), reach="self")
    redefine(tool, "Changed again")
    curator.post(url(tool, "accept"), {"shown": shown})
    assert Tool.objects.get(pk=tool.pk).pin == pinned

    curator.post(url(tool, "accept"), {"shown": tool.fingerprint})
    assert Tool.objects.get(pk=tool.pk).pin == tool.fingerprint


def test_always_active_takes_the_permission_to_grant(curator, ours):
    submit(curator, url(ours.tool), always_active="on")
    assert Tool.objects.get().always_active

    Tool.objects.update(always_active=False)
    remove_perm("grant_server", ours.user, ours.server)
    submit(curator, url(ours.tool), always_active="on")
    assert not Tool.objects.get().always_active


def test_a_tool_is_declared_only_on_ones_own_server(curator, ours, theirs):
    add, fields = (
        url(Tool, "add"),
        {"name": "purge", "is_active": "on", "harmless": "on", "input_schema": '{"required": ["id"]}'},
    )

    assert "valid choice" in errors(submit(curator, add, server=theirs.server.pk, **fields))
    assert "$.type" in errors(submit(curator, add, server=ours.server.pk, input_schema='{"type": 3}'))
    submit(curator, add, server=ours.server.pk, **fields)

    tool = Tool.objects.get(name="purge")
    assert (tool.active, tool.pinned_definition["inputSchema"]) == (True, {"required": ["id"]})
    submit(curator, url(tool), description="Purges")
    assert Tool.objects.get(name="purge").pinned_definition["description"] == "Purges"


def test_a_row_cannot_be_moved_to_another_server(curator, ours, theirs):
    submit(curator, url(ours.tool), server=theirs.server.pk)
    submit(curator, url(ours.destructiverule), tool=theirs.tool.pk, says="Edited")

    assert Tool.objects.get(pk=ours.tool.pk).server == ours.server
    assert DestructiveRule.objects.get(says="Edited").tool == ours.tool
    assert "valid choice" in errors(submit(curator, url(DestructiveRule, "add"), tool=theirs.tool.pk, says="No"))


def test_history_shows_changes_to_a_tools_parts_by_any_door(curator, ours):
    submit(curator, url(ours.tool), label_names=["private"])

    changes = curator.get(url(ours.tool, "history")).context["changes"]

    seen = {(change.actor, change.via, change.action, change.object_name) for change in changes}
    assert ("alpha-person", "web", "deleted", "alpha/send: writes") in seen
    assert ("trigate", "code", "created", "alpha/send") in seen


@pytest.mark.parametrize(
    ("hints", "ticked"),
    [
        ({"readOnlyHint": False}, ["writes"]),
        ({"destructiveHint": True}, ["writes"]),
        ({"readOnlyHint": True}, []),
        (1, []),
    ],
)
def test_the_review_page_ticks_writes_for_a_new_tool_that_admits_to_it(curator, new, hints, ticked):
    new.observe(new.definition | {"annotations": hints})
    new.save()

    (row,) = curator.get(REVIEW).context["rows"]
    assert [label for label in row.ticked if label == "writes"] == ticked
    assert not new.labels.exists()


def test_a_new_server_does_not_inherit_the_history_of_a_deleted_namesake(curator, ours):
    make_tool("mike/former", "private").server.delete()
    assign_perm("view_server", ours.user, server := make_tool("mike/current", "writes").server)

    for page in (url(server, "history"), url(Change, "changelist")):
        text = curator.get(page).text
        assert "mike/current: writes" in text
        assert "mike/former" not in text
