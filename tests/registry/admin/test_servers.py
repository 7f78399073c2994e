import pytest
from django.contrib.auth.models import Permission
from django_q.models import OrmQ
from guardian.shortcuts import assign_perm

from registry import access
from registry.mcp.server_spec import ServerSpec
from registry.models import Change, Server, ServerStatus
from tests.registry.admin.world import errors, submit, url

ADD = "/admin/registry/server/add/"
SECRET = {"secrets-TOTAL_FORMS": 1, "secrets-0-kind": "env", "secrets-0-name": "TOKEN", "secrets-0-value": "hunter2"}
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_a_command_line_is_split_and_a_sync_is_queued(root, committed):
    with committed():
        response = submit(root, ADD, name="files", command="serve --root '/srv/my work'")

    server = Server.objects.get()
    assert (server.command, server.vetted) == (["serve", "--root", "/srv/my work"], False)
    assert response.url == url(server)
    assert OrmQ.objects.count() == 1
    assert "hx-trigger" in root.get(url(server, "tools")).text


def test_a_new_description_starts_no_sync(root, committed):
    server = Server.objects.create(name="files", transport="stdio", command=["serve", "two\nlines", ""])

    with committed():
        submit(root, url(server), description="Ours")

    server.refresh_from_db()
    assert (server.description, server.command) == ("Ours", ["serve", "two\nlines", ""])
    assert not OrmQ.objects.exists()


def test_an_unfinished_quote_is_explained(root):
    assert "no closing quotation" in errors(submit(root, ADD, name="files", command="serve 'oops"))


def test_secrets_are_encrypted_and_never_shown_again(root):
    submit(root, ADD, name="hub", command=f"serve --token {TOKEN}", **SECRET)
    server = Server.objects.get()
    assert submit(root, url(server), description="Untouched secrets stay").status_code == 302

    assert {secret.reveal() for secret in server.secrets.all()} == {"hunter2", TOKEN}
    shown = root.get(url(server)).text + root.get(url(server, "history")).text + str(Change.objects.values("fields"))
    assert "hunter2" not in shown
    assert TOKEN not in shown


def test_a_form_with_errors_sends_no_secret_back(root):
    page = submit(root, ADD, name="Not a name", command=f"serve --token {TOKEN}", **SECRET).text

    assert "hunter2" not in page
    assert TOKEN not in page
    assert "enter them again" in page


def test_a_curator_cannot_set_the_command_secrets_name_or_curators(curator, ours, outsider):
    wishes = {"transport": "stdio", "command": "true", "cwd": "/", "name": "other", "curators": ["ben"], **SECRET}

    submit(curator, url(ours.server), description="Mine", **wishes)

    server = Server.objects.get()
    assert (server.description, server.name, server.transport, server.command) == ("Mine", "alpha", "none", [])
    assert (server.cwd, server.secrets.count()) == ("", 0)
    assert access.holders(server, "change_server") == [ours.user]


def test_the_command_permission_on_one_server_lets_its_curator_set_it(curator, ours):
    assign_perm("set_server_command", ours.user, ours.server)

    submit(curator, url(ours.server), transport="stdio", command="true", **SECRET)

    assert Server.objects.get().command == ["true"]
    assert ours.server.secrets.get().reveal() == "hunter2"


def test_adding_without_the_command_permission_makes_a_server_that_runs_elsewhere(client, outsider):
    outsider.user_permissions.add(Permission.objects.get(codename="add_server"))
    client.force_login(outsider)

    submit(client, ADD, name="mine", transport="stdio", command="true", **SECRET)

    server = Server.objects.get()
    assert (server.transport, server.command, server.secrets.count()) == ("none", [], 0)
    assert client.get(url(server)).context["has_change_permission"]


def test_a_superuser_names_curators(root, ours, theirs):
    submit(root, url(ours.server), curators=["group:zulu-group"])

    for codename in access.CURATOR_PERMISSIONS[Server]:
        assert access.holders(ours.server, codename) == [theirs.group]


def test_what_a_server_said_is_shown_as_text(curator, ours, theirs):
    Server.objects.update(transport="stdio", command=["true"])
    ServerStatus.objects.create(server=ours.server, state="failing", error="<b>no\u202e", refused=["<i>bad"])

    page = curator.get(url(ours.server)).text

    assert all(text in page for text in ("&lt;b&gt;no", "⟨U+202E⟩", "&lt;i&gt;bad"))
    assert curator.get(url(theirs.server, "tools")).status_code == 404


@pytest.mark.parametrize("name", ["server", "tool", "profile", "agent", "user"])
def test_what_the_log_refers_to_is_kept_with_a_reason(root, ours, name):
    row = getattr(ours, name)

    response = root.post(url(row, "delete"), {"post": "yes"})

    assert "instead" in response.text
    assert type(row).objects.filter(pk=row.pk).exists()


def test_a_server_that_was_never_called_can_be_deleted(root):
    server = Server.objects.create(name="unused")
    server.tools.create(name="read")

    root.post(url(server, "delete"), {"post": "yes"})

    assert not Server.objects.exists()


def test_a_person_says_that_a_stored_value_is_plain_without_typing_it_again(root):
    submit(root, ADD, name="files", command="serve", **SECRET)
    server = Server.objects.get()
    assert ServerSpec.of(server).redact("hunter2") == "[hidden]"

    submit(root, url(server), **{"secrets-0-secrecy": "plain"})

    spec = ServerSpec.of(server)
    assert (spec.env, spec.redact("hunter2")) == ({"TOKEN": "hunter2"}, "hunter2")
