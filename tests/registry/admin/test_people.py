from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.utils import timezone

from registry import access
from registry.models import Change, FlowException, PolicyVersion
from tests.registry.admin.world import submit, url
from tests.support.registry import make_profile

PASSWORD = {"usable_password": "true", "password1": "a long new phrase", "password2": "a long new phrase"}


def recorded(model):
    return list(Change.objects.filter(model=model, actor="root").order_by("pk").values_list("action", "fields"))


def test_each_save_of_a_person_is_one_change_with_names_and_no_password(root, ours):
    root.post(url(User, "add"), {"username": "cy", **PASSWORD})
    cy = User.objects.get(username="cy")
    first_hash = cy.password
    permission = Permission.objects.get(codename="view_server")
    submit(root, url(cy), groups=[ours.group.pk], user_permissions=[permission.pk], is_superuser="on")
    submit(root, url(cy))
    root.post(f"/admin/auth/user/{cy.pk}/password/", PASSWORD)
    history = root.get(url(cy, "history")).text
    root.post(url(cy, "delete"), {"post": "yes"})

    created, promoted, password, deleted = recorded("user")
    assert (created[0], created[1]["name"]) == ("created", [None, "cy"])
    assert promoted[1] == {
        "superuser": [False, True],
        "groups": [[], ["alpha-group"]],
        "permissions": [[], ["registry.view_server"]],
    }
    assert password == ("changed", {"password": ["hidden", "hidden"]})
    assert (deleted[0], deleted[1]["groups"]) == ("deleted", [["alpha-group"], None])
    assert "registry.view_server" in history
    assert first_hash.partition("$")[0] not in str(recorded("user"))


def test_a_deleted_group_names_its_members_and_what_it_approved(root, ours):
    submit(root, url(ours.group), permissions=[Permission.objects.get(codename="view_change").pk])
    submit(root, url(ours.profile), approvers=["group:alpha-group"])
    ours.user.groups.add(ours.group)
    root.post(url(ours.group, "delete"), {"post": "yes"})

    changed, deleted = recorded("group")
    assert changed[1] == {"permissions": [[], ["registry.view_change"]]}
    assert deleted[1]["members"] == [["alpha-person"], None]
    named, lost = (fields for _, fields in recorded("profilegrouppermission"))
    assert [named[key][1] for key in ("group", "permission")] == ["alpha-group", "approve_profile"]
    assert lost["content_object"] == ["alpha-profile", None]


def test_a_new_owner_is_named_also_in_a_change_that_was_stored_with_ids(root, ours, owner):
    submit(root, url(ours.agent), owner=owner.pk)
    submit(root, url(ours.destination), user=owner.pk)
    assert recorded("agent") == [("changed", {"owner": ["alpha-person", "ada"]})]
    assert recorded("destination") == [("changed", {"user": ["alpha-person", "ada"]})]

    change = Change.objects.filter(model="agent").first()
    Change.objects.filter(pk=change.pk).update(fields={"owner": [9999, owner.pk]})
    for page in (url(change), url(ours.agent, "history")):
        assert "deleted user 9999&quot;</del> → &quot;ada" in root.get(page).text


def test_history_still_shows_what_django_logged(root, owner, administrator):
    LogEntry.objects.log_actions(administrator.pk, [owner], CHANGE, "Changed Active.")
    submit(root, url(owner), email="ada@example.org")
    page = root.get(url(owner, "history"))
    assert "root: Changed Active." in page.text
    assert (len(page.context["earlier"]), len(page.context["changes"])) == (1, 1)


def test_a_sign_in_changes_nothing(client, ours):
    ours.user.set_password("a long phrase")
    ours.user.save()
    before = Change.objects.count(), PolicyVersion.objects.get().version
    assert client.login(username="alpha-person", password="a long phrase")
    assert (Change.objects.count(), PolicyVersion.objects.get().version) == before


def test_deactivating_a_person_shows_what_depends_on_them(root, ours, theirs, owner):
    leaver, team = ours.user, Group.objects.create(name="team")
    gone = User.objects.create_user("gone", is_active=False)
    team.user_set.add(leaver, gone)
    approvers = {"alone": [leaver], "by-group": [team], "shared": [team, owner], "other": [gone]}
    for name, holders in approvers.items():
        access.holders_set(target=make_profile(name, []), codenames=["approve_profile"], wanted=holders)
    FlowException.objects.update(author=leaver)
    FlowException.objects.filter(pk=theirs.flowexception.pk).update(revoked_at=timezone.now())

    assert submit(root, url(leaver), is_active="").url == url(leaver)

    shown = root.get(url(leaver)).context["dependents"]
    assert list(shown["agents"]) == [ours.agent]
    assert list(shown["answers"]) == [ours.flowexception]
    assert sorted(map(str, shown["profiles"])) == ["alone", "by-group"]
    assert not access.agents_answerable(owner).exists()
    assert submit(root, url(owner), email="ada@example.org").url == url(User, "changelist")
