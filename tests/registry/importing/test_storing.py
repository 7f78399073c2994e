import json
import re

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from governance.cli import main
from registry.mcp.server_spec import ServerSpec
from registry.models import Change, Server
from registry.tasks import servers_sync_task
from tests.support.upstream import Scripted, definition

IMPORT = "/admin/registry/server/import/"
SECRETS = {
    "Shop DB": {"command": "sql", "args": ["postgresql://ro:hunter2@db/shop"], "env": {"KEY": "hunter3"}},
    "wiki": {"url": "https://wiki.example/mcp", "headers": {"Authorization": "Bearer ${env:WIKI}"}},
}


@pytest.fixture
def trigate(transactional_db, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("governance.startup.open_database", lambda: None)
    monkeypatch.setenv("TRIGATE_HOME", str(tmp_path))

    def run(*words, servers=None, config=None, status=0):
        if servers or config:
            (tmp_path / "config.json").write_text(json.dumps(config or {"mcpServers": servers}))
            words = ("import", str(tmp_path / "config.json"), *words)
        assert main(words) == status
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def upstream(tmp_path):
    with Scripted(tmp_path / "upstream") as scripted:
        scripted.script(tools=[definition("read")])
        scripted.entry = {"command": scripted.command[0], "args": scripted.command[1:]}
        yield scripted


def spec(name):
    return ServerSpec.of(Server.objects.get(name=name))


def test_secrets_are_encrypted_and_never_printed(trigate):
    printed = trigate("--dry-run", servers=SECRETS)
    assert not Server.objects.exists()
    printed += trigate(servers=SECRETS)

    assert "hunter" not in printed + str(Server.objects.values()) + str(Change.objects.values())
    assert "--set WIKI=" in printed
    assert spec("shop-db").env == {"KEY": "hunter3", "ARG_PASSWORD": "hunter2"}


def test_a_placeholder_is_filled_only_when_asked_and_only_once(trigate, monkeypatch):
    monkeypatch.setenv("WIKI", "ours")
    trigate(servers=SECRETS)
    assert "needs a value for WIKI" in trigate("sync", "--start", "wiki", status=1)

    trigate("--set", "WIKI", servers=SECRETS)
    trigate("--set", "WIKI=other", servers=SECRETS)

    assert spec("wiki").headers == {"Authorization": "Bearer ours"}


def test_nothing_starts_until_a_person_agrees(trigate, upstream):
    servers = {"lab": upstream.entry, "off": upstream.entry | {"disabled": True}}
    trigate(servers=servers)
    trigate("sync")
    assert "paused" in trigate("sync", "lab", status=1)
    assert servers_sync_task() == "Queued 0."
    assert upstream.noted("launch") == []

    assert "new      read" in trigate("--start", servers=servers)
    assert dict(Server.objects.values_list("name", "paused")) == {"lab": False, "off": True}
    assert not Server.objects.filter(vetted=True).exists()


def test_a_second_import_changes_nothing_and_keeps_what_a_person_changed(trigate):
    trigate(servers=SECRETS)
    Server.objects.filter(name="shop-db").update(command=["sql", "--read-only"])
    changes = Change.objects.count()

    assert trigate(servers=SECRETS).count("already there") == 2
    assert Change.objects.count() == changes


def test_one_name_in_several_projects_gives_a_server_for_each_that_differs(trigate):
    projects = {f"/{n}": {"mcpServers": {"db": {"command": "sql", "env": {"DB": db}}}} for n, db in enumerate("aba")}

    for _ in range(2):
        trigate(config={"projects": projects})

    assert {server.name: spec(server.name).env["DB"] for server in Server.objects.all()} == {"db": "a", "db-2": "b"}


def test_an_entry_that_cannot_be_stored_leaves_nothing_and_stops_no_other(trigate):
    printed = trigate(servers={"bad": {"command": "a", "env": {"A B": "c"}}, "good": {"command": "b"}})

    assert "not imported: bad" in printed
    assert [server.name for server in Server.objects.all()] == ["good"]


def test_a_dry_run_as_json_needs_no_database(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TRIGATE_HOME", str(tmp_path))
    (tmp_path / "a.json").write_text(json.dumps({"mcpServers": SECRETS}))

    assert main(["import", str(tmp_path / "a.json"), "--dry-run", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[1] == {
        "name": "wiki",
        "transport": "http",
        "url": SECRETS["wiki"]["url"],
    }


def preview(client, **given):
    page = client.post(IMPORT, given).text
    assert "hunter" not in page
    return {"entries": re.search(r'name="entries" value="([^"]+)"', page)[1]}


def test_the_admin_previews_an_upload_then_imports_what_was_chosen(client, administrator):
    client.force_login(administrator)
    file = SimpleUploadedFile("mcp.json", json.dumps({"mcpServers": SECRETS}).encode("utf-16"))
    form = preview(client, files=file)
    assert not Server.objects.exists()

    client.post(IMPORT, form | {"1-chosen": "on", "1-name": "docs", "1-value-WIKI": "s3cret", "start": ""})

    assert list(Server.objects.values_list("name", "paused", "status__state")) == [("docs", False, "queued")]
    assert spec("docs").headers == {"Authorization": "Bearer s3cret"}


def test_a_paused_server_is_filled_in_and_started_on_its_page(client, administrator):
    client.force_login(administrator)
    client.post(IMPORT, preview(client, pasted=json.dumps(SECRETS)) | {"1-chosen": "on", "start": ""})
    page = f"/admin/registry/server/{Server.objects.get(paused=True).pk}"
    assert "Needs WIKI" in client.get("/admin/").text

    assert "needs a value" in client.post(f"{page}/start/", follow=True).text
    client.post(f"{page}/start/", {"value-WIKI": "s3cret"})

    assert Server.objects.get(paused=False).status.state == "queued"


def test_importing_and_starting_take_the_permission_to_set_a_command(client, owner):
    server = Server.objects.create(name="lab", transport="stdio", command=["true"], paused=True)
    owner.user_permissions.add(*Permission.objects.filter(codename__in=["add_server", "change_server"]))
    client.force_login(owner)

    assert client.post(IMPORT, {"pasted": json.dumps(SECRETS)}).status_code == 403
    assert client.post(f"/admin/registry/server/{server.pk}/start/").status_code == 403
    assert IMPORT not in client.get("/admin/").text
    owner.user_permissions.add(Permission.objects.get(codename="set_server_command"))
    assert IMPORT in client.get("/admin/registry/server/").text


def test_a_policy_file_that_lists_its_tools_does_not_start_a_paused_server(trigate, upstream, tmp_path):
    trigate(servers={"lab": upstream.entry})
    policy = {"version": 1, "servers": [{"name": "lab", "tools": [{"name": "read", "labels": []}]}]}
    (tmp_path / "policy.json").write_text(json.dumps(policy))

    assert "paused" in trigate("apply", str(tmp_path / "policy.json"), status=1)
    assert upstream.noted("launch") == []


def test_a_projects_server_starts_in_that_project(trigate, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for file in ("shop/.mcp.json", "blog/.mcp.json", "lab/.continue/mcpServers/a.yaml", ".cursor/mcp.json"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(json.dumps({"mcpServers": {"files": {"command": "files", "args": ["."]}}}))
        trigate("import", str(tmp_path / file))
        assert "already there" in trigate("import", str(tmp_path / file))
    trigate(config={"projects": {"/on/another/machine": {"mcpServers": {"far": {"command": "far"}}}}})

    folders = [str(tmp_path / name) for name in ("shop", "blog", "lab")]
    assert list(Server.objects.order_by("pk").values_list("cwd", flat=True)) == [*folders, "", ""]


def test_a_server_that_was_imported_without_its_folder_is_not_added_again(trigate, tmp_path):
    config = {"projects": {str(tmp_path / "shop"): {"mcpServers": {"files": {"command": "files"}}}}}
    trigate(config=config)
    (tmp_path / "shop").mkdir()

    assert "files: already there" in trigate(config=config)
