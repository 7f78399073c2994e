"""Two people have the same page open, and the second saves after the first."""

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.contrib.messages import get_messages

from gate.models.notifications import Destination
from registry import access
from registry.admin.site import site
from registry.models import (
    Agent,
    DestructiveRule,
    FlowException,
    Grant,
    Profile,
    RulePack,
    Server,
    ServerSecret,
    Tool,
    TrifectaLabel,
)
from tests.registry.admin.world import errors, form_data, submit, url

LATER = {"expires_0": "2099-01-01", "expires_1": "10:00:00"}
# What the first person changes, and what the second types.
EDITS = {
    Server: ({"vetted": "", "retired": "on"}, {"description": "Mine"}),
    Tool: ({"is_active": ""}, {"destinations": "to"}),
    Profile: ({"retired": "on", "approvers": ["root"]}, {"description": "Mine"}),
    Agent: ({"retired": "on"}, {"model_tier": "weak"}),
    Grant: (LATER, {"level": "read"}),
    DestructiveRule: ({"when": '{"all": true}'}, {"says": "Mine"}),
    FlowException: (LATER, {}),
    RulePack: ({"retired": "on"}, {}),
    Destination: ({"paused": "on"}, {"name": "mine"}),
    User: ({"is_active": ""}, {"first_name": "Mine"}),
    Group: ({"name": "renamed"}, {}),
    TrifectaLabel: ({}, {}),
}


def shown(client, row):
    return {name: value for name, value in form_data(client, url(row)).items() if name != "_opened"}


def save(client, row, opened, **typed):
    return client.post(url(row), opened | {"_save": "1"} | typed)


def told(response):
    return " ".join(map(str, get_messages(response.wsgi_request)))


def test_every_page_that_saves_is_tried(root, ours, administrator):
    saving = {model for model, page in site._registry.items() if page.changeable(administrator).exists()}
    assert saving == set(EDITS)


@pytest.mark.parametrize("model", EDITS)
def test_a_stale_form_saves_only_what_was_typed(root, ours, model):
    row, (first, second) = ours[model], EDITS[model]
    opened = form_data(root, url(row))
    assert submit(root, url(row), **first).status_code == 302
    between = shown(root, row)
    assert all(opened[name] != between.get(name) for name in first.keys() & opened.keys())

    response = save(root, row, opened, **second)

    assert response.status_code == 302
    assert ("were kept" in told(response)) == bool(first)
    now = shown(root, row)
    assert {name: value for name, value in now.items() if value != between.get(name)} == second
    assert between.keys() <= now.keys()


def test_two_edits_of_one_field_save_nothing_until_the_person_has_seen_both(root, ours):
    opened = form_data(root, url(ours.server))
    submit(root, url(ours.server), description="<b>Theirs</b>", vetted="")

    response = save(root, ours.server, opened, description="Mine", timeout_seconds=5)

    assert "Description was changed to" in errors(response)
    assert "<b>Theirs" not in response.text
    form = response.context["adminform"].form
    assert [form[name].value() for name in ("description", "timeout_seconds", "vetted")] == ["Mine", "5", False]
    assert Server.objects.values_list("description", "timeout_seconds").get() == ("<b>Theirs</b>", 60)
    assert save(root, ours.server, opened, description="Mine").status_code == 200

    save(root, ours.server, dict(form.data.lists()), _opened=response.context["opened"])
    assert Server.objects.values_list("description", "vetted").get() == ("Mine", False)


def test_lists_of_people_and_permissions_take_both_sides_additions_and_removals(root, ours, owner, outsider):
    submit(root, url(ours.profile), approvers=["ada", "ben"])
    opened = form_data(root, url(ours.profile))
    submit(root, url(ours.profile), approvers=["ben", "root"], curators=[])
    save(root, ours.profile, opened, approvers=["ada", "group:alpha-group"])
    assert [str(each) for each in access.holders(ours.profile, "approve_profile")] == ["root", "alpha-group"]
    assert access.holders(ours.profile, "change_profile") == []

    change, view = Permission.objects.filter(codename__in=["change_server", "view_server"]).order_by("codename")
    owner.groups.add(ours.group)
    ours.group.permissions.add(change)
    person, group = form_data(root, url(owner)), form_data(root, url(ours.group))
    owner.groups.clear()
    ours.group.permissions.clear()
    save(root, owner, person, email="ada@example.org")
    save(root, ours.group, group, permissions=[change.pk, view.pk])
    assert (list(owner.groups.all()), list(ours.group.permissions.all())) == ([], [view])


def grants():
    return list(Grant.objects.order_by("pk").values_list("tools", "level"))


def test_grants_that_were_changed_added_or_deleted_meanwhile_stay_so(root, ours):
    Grant.objects.create(profile=ours.profile, tools="alpha/send", level="full")
    opened = form_data(root, url(ours.profile))
    ours.grant.delete()
    Grant.objects.update(level="read")
    Grant.objects.create(profile=ours.profile, tools="alpha/s*", level="read")
    mine = {"grants-TOTAL_FORMS": 3, "grants-2-tools": "alpha/se*", "grants-2-level": "write"}

    response = save(root, ours.profile, opened, **mine)

    assert "The grant “alpha/* write” was deleted." in told(response)
    assert grants() == [("alpha/send", "read"), ("alpha/s*", "read"), ("alpha/se*", "write")]


def test_an_edit_of_a_deleted_grant_comes_back_as_a_new_row(root, ours):
    opened = form_data(root, url(ours.profile))
    ours.grant.delete()
    response = save(root, ours.profile, opened, **{"grants-0-level": "read"})
    assert "was deleted after you opened this page" in errors(response)
    [row] = response.context["inline_admin_formsets"][0].formset.extra_forms
    assert (row["level"].value(), grants()) == ("read", [])


def test_a_row_that_changed_is_not_deleted_unseen(root, ours):
    opened = form_data(root, url(ours.profile))
    Grant.objects.update(level="read")
    response = save(root, ours.profile, opened, **{"grants-0-DELETE": "on"})
    assert "Level of the grant" in errors(response)
    assert response.context["inline_admin_formsets"][0].formset.forms[0]["level"].value() == "read"
    assert grants() == [("alpha/*", "read")]


def test_a_secret_that_was_replaced_meanwhile_is_kept(root, ours):
    secret = ServerSecret(server=ours.server, name="TOKEN")
    secret.conceal("first")
    secret.save()
    opened = form_data(root, url(ours.server))
    submit(root, url(ours.server), **{"secrets-0-value": "rotated"})

    assert "another secret" in errors(save(root, ours.server, opened, **{"secrets-0-value": "mine"}))
    assert save(root, ours.server, opened, description="Mine").status_code == 302
    assert ServerSecret.objects.get().reveal() == "rotated"


def test_rows_that_the_person_cannot_edit_do_not_get_in_the_way(curator, ours):
    secret = ServerSecret.objects.create(server=ours.server, name="TOKEN")
    opened = {name: value for name, value in form_data(curator, url(ours.server)).items() if "-0-name" not in name}
    secret.delete()
    assert save(curator, ours.server, opened, description="Mine").status_code == 302


def test_a_damaged_form_is_refused(root, ours):
    assert submit(root, url(ours.server), _opened="cut short", description="Mine").status_code == 400
    assert Server.objects.get().description == ""


def test_a_stale_form_does_not_renew_an_exception_for_a_tool_that_changed(root, ours):
    opened = form_data(root, url(ours.flowexception))
    ours.tool.labels.create(name="private")
    assert "The tool alpha/send changed" in errors(save(root, ours.flowexception, opened))
    assert FlowException.objects.get().has_lapsed
