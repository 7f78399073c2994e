"""The gallery and the page that connects a client."""

import json
import re

import pytest
from django.contrib.auth.models import Permission
from guardian.shortcuts import assign_perm

from registry import access
from registry.catalog import catalog_load
from registry.importing import config_read
from registry.models import Agent, Grant, Profile, Server, Tool
from registry.secrets.placeholders import connection_of
from registry.services.unregistered import server_seen
from tests.registry.services.support import discover, tool
from tests.support.registry import make_profile, make_server

CATALOG, CONNECT = "/admin/catalog/", "/admin/connect/"
READ, SEND = tool("read_inbox", "Reads the user's email."), tool("send_email", "Sends an email.", "to")
ADD = tool("add", "Adds two numbers.")


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client


@pytest.fixture
def lab(db):
    server = make_server(vetted=False, transport="stdio", command=["lab"])
    discover(server, READ, SEND, ADD)
    return server


def hold(user, *codenames):
    user.user_permissions.add(*Permission.objects.filter(codename__in=codenames))


def ticked(client):
    offers = client.get(CONNECT).context["offers"]
    shown = {f"{each.server.pk}-shown": each.shown for each in offers}
    return shown | {"chosen": [each.server.pk for each in offers if each.is_ticked], "client": "claude-desktop"}


def active():
    return sorted(Tool.objects.filter(active=True, server__name="lab").values_list("name", flat=True))


def granted():
    return sorted(Grant.objects.values_list("tools", flat=True))


def test_each_entrys_config_imports_and_runs_the_version_that_it_was_written_for(root):
    page = root.get(CATALOG).text
    for name, entry in catalog_load().entries.items():
        assert f'name="entry" value="{name}"' in page
        if entry.packages:
            pasted = root.get(f"/admin/registry/server/import/?entry={name}").context["pasted"]
            (read,) = config_read(pasted, name=name, own=[]).entries
            words = " ".join([read.command, *read.args])
            assert any(package in words for package in entry.packages)
            assert read.command not in ("npx", "uvx") or entry.versions[0] in words
            connection, _ = connection_of(read)
            assert not connection.filled(dict.fromkeys(connection.missing, "given")).missing


def test_a_coding_agent_is_added_once_and_takes_the_place_of_what_an_agent_brought_up(root):
    server_seen(name="codex", transport="none")

    page = root.post(CATALOG, {"entry": "codex"}, follow=True)

    assert page.context["form"]["client"].value() == "codex"
    assert Server.objects.get(catalog="codex", vetted=True).tools.filter(active=True).exists()
    assert "named codex already" in root.post(CATALOG, {"entry": "codex"}, follow=True).text
    assert "no entry named" in root.post(CATALOG, {"entry": "co\0dex"}, follow=True).text
    assert Server.objects.count() == 1


def test_connecting_twice_gives_two_agents(root, lab):
    page = root.post(CONNECT, ticked(root))

    assert re.fullmatch(r"echo \S+ \| trigate connect claude-desktop --write --url \S+", page.context["command"])
    assert "no-store" in page["Cache-Control"]
    assert (active(), granted(), Server.objects.get().vetted) == (["read_inbox", "send_email"], ["lab/*"], True)
    assert "already" in root.post(CONNECT, ticked(root) | {"name": "claude-desktop"}).text
    root.post(CONNECT, ticked(root))
    assert [agent.profile.name for agent in Agent.objects.all()] == ["claude-desktop", "claude-desktop-2"]


def test_the_page_shows_as_text_what_it_would_vet_and_pin(root, lab):
    discover(lab, READ | {"description": "Reads the user's <b>email."}, ADD)

    page = root.get(CONNECT).text
    root.post(CONNECT, ticked(root) | {f"{lab.pk}-unlabelled": "on"})

    assert all(text in page for text in ("&lt;b&gt;email.", "Adds two numbers.", ">lab</pre>"))
    assert active() == ["add", "read_inbox"]


def test_a_tool_that_appears_later_waits_for_review_whoever_connects(root, lab):
    root.post(CONNECT, ticked(root))
    discover(lab, READ, SEND, ADD, tool("forward_email", "Forwards an email.", "to"))

    assert "2 left for review" in root.post(CONNECT, ticked(root) | {"name": "claude-desktop"}).text
    assert "key" in root.post(CONNECT, ticked(root) | {f"{lab.pk}-unlabelled": "on"}).context
    assert active() == ["read_inbox", "send_email"]


@pytest.mark.parametrize(("answer", "reach"), [("self", "self"), ("unknown", "parties"), ("nonsense", "parties")])
def test_the_answer_about_who_sees_writes_spares_a_tool_with_recipients(root, lab, answer, reach):
    discover(lab, SEND, tool("create_note", "Creates a note.", "text"))
    assert "Who sees what this server writes?" in root.get(CONNECT).text

    root.post(CONNECT, ticked(root) | {f"{lab.pk}-audience": answer})

    assert [lab.tools.get(name=name).reach for name in ("create_note", "send_email")] == [reach, "parties"]


@pytest.mark.parametrize(
    ("entry", "given", "cwd", "paused"),
    [
        ({"args": ["."]}, "", "${WORKING_FOLDER}", True),
        ({"args": ["."]}, "/srv/shop", "/srv/shop", False),
        ({"cwd": "docs"}, "/srv/shop", "/srv/shop/docs", False),
        ({"args": ["."], "cwd": "/srv/wiki"}, "", "/srv/wiki", False),
        ({"args": ["/srv/wiki"]}, "", "", False),
    ],
)
def test_a_pasted_relative_path_never_comes_to_mean_the_gates_folder(root, entry, given, cwd, paused):
    page, pasted = "/admin/registry/server/import/", {"pasted": json.dumps({"files": {"command": "files", **entry}})}
    form = {"entries": root.post(page, pasted).context["entries"], "0-chosen": "on", "start": ""}

    root.post(page, form | {"0-value-WORKING_FOLDER": given})

    assert list(Server.objects.values_list("cwd", "paused")) == [(cwd, paused)]
    assert "Already there" in root.post(page, pasted).text


def test_nothing_is_saved_if_a_server_has_changed_since_it_was_shown(root, lab):
    form = ticked(root)
    discover(lab, READ, SEND | {"title": "Later"}, ADD)

    assert "lab has changed since the page was shown" in root.post(CONNECT, form).text
    assert (active(), Agent.objects.exists(), Server.objects.get().vetted) == ([], False, False)


def test_a_server_that_someone_unvetted_is_vetted_again_only_on_purpose(root, lab):
    root.post(CONNECT, ticked(root))
    stale = ticked(root)
    Server.objects.update(vetted=False)

    assert "has changed" in root.post(CONNECT, stale).text
    assert ticked(root)["chosen"] == []


def test_an_mcp_server_with_a_clients_name_is_not_taken_for_its_own_tools(root, lab):
    make_server("codex", transport="stdio", command=["codex", "mcp-server"])

    page = root.post(CONNECT, ticked(root) | {"client": "codex", "chosen": [lab.pk]})

    assert (granted(), page.context["has_hook"]) == (["lab/*"], False)


def test_the_command_for_vs_code_asks_for_the_hook_whose_tools_are_granted(root, lab):
    page = root.post(CONNECT, ticked(root) | {"client": "vscode"})

    assert "vscode/*" in granted()
    assert page.context["command"].endswith(" --hooks")


def test_granting_to_a_profile_widens_no_grant(root, lab):
    narrow, empty = make_profile("narrow", [{"tools": "lab/read_inbox", "level": "read"}]), make_profile("empty", [])

    for profile in (narrow, empty):
        root.post(CONNECT, ticked(root) | {"grant": "", "profile": profile.pk})

    assert [str(grant) for grant in Grant.objects.all()] == ["narrow: read on lab/read_inbox", "empty: full on lab/*"]
    assert not Agent.objects.exists()


def test_a_person_with_no_permission_reaches_neither_page(client, outsider):
    client.force_login(outsider)

    for page in (CATALOG, CONNECT):
        assert client.get(page).status_code == client.post(page, {"entry": "codex"}).status_code == 403
        assert page not in client.get("/admin/").text


def test_a_curator_connects_only_their_own_servers_and_profiles(client, owner, lab):
    theirs, profile = make_server("zulu", vetted=False), make_profile("zulu-profile", [])
    access.holders_set(target=lab, codenames=access.CURATOR_PERMISSIONS[Server], wanted=[owner])
    assign_perm("change_server", owner, theirs)
    hold(owner, "add_profile", "add_agent")
    client.force_login(owner)

    assert "zulu" not in client.get(f"{CONNECT}?server={theirs.pk}").text
    assert "not yours to grant" in client.post(CONNECT, ticked(client) | {"chosen": [theirs.pk]}).text
    assert "Choose a profile" in client.post(CONNECT, ticked(client) | {"grant": "", "profile": profile.pk}).text
    page = client.post(CONNECT, ticked(client) | {"client": "claude-code"})

    assert page.context["command"].endswith("--no-hooks")
    assert "bypass the gate" in page.text
    assert granted() == ["lab/*"]
    assert [each.name for each in access.changeable(owner, Profile)] == ["claude-code"]


def test_whoever_may_add_servers_curates_the_added_one_and_sees_no_others(client, owner):
    make_server("zulu", catalog="git")
    hold(owner, "add_server")
    client.force_login(owner)

    assert not re.search(r"zulu|\?entry=", client.get(CATALOG).text)
    assert client.post(CATALOG, {"entry": "time"}).url == "/admin/"
    assert list(access.changeable(owner, Server).values_list("name", "vetted")) == [("time", False)]
