import pytest

from registry.catalog import catalog_apply, catalog_load, catalog_match
from registry.catalog.folders import SHIPPED
from registry.mcp.discovery import server_sync
from registry.models import Agent
from tests.registry.policyfile.support import apply
from tests.support.agents import AgentClient
from tests.support.registry import make_server

ALLOWED = ("allow", "granted")


def agent_with(*entries):
    apply(
        {
            "users": [{"name": "ada"}],
            "servers": [{"name": name, "catalog": name, "vetted": True} for name in entries],
            "profiles": [
                {"name": "all", "insiders": ["*@example.org"], "grants": [{"tools": "*", "level": "full"}]},
            ],
            "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
        }
    )
    return AgentClient(Agent.objects.get())


def test_every_shipped_entry_is_valid_and_says_what_it_was_written_for():
    catalog = catalog_load()

    assert catalog.problems == []
    assert set(catalog.entries) == {path.stem for path in SHIPPED.iterdir()}
    for entry in catalog.entries.values():
        assert entry.labelled_by == "model"
        if entry.packages:
            assert entry.versions and all(tool.fingerprints and not tool.declaration for tool in entry.tools.values())


def test_a_shipped_entry_is_loaded_for_each_of_its_tools_and_for_no_other():
    for name, entry in catalog_load().entries.items():
        assert all(name in catalog_load(naming={tool}).entries for tool in entry.tools)
    assert list(catalog_load(naming={"git_log", "ring_bell"}).entries) == ["git"]


@pytest.mark.live
@pytest.mark.parametrize("name", ["git", "filesystem"])
def test_a_real_server_is_recognized_and_has_the_arguments_that_its_entry_names(db, name, node_server, tmp_path):
    command = ["mcp-server-git"] if name == "git" else node_server(name, tmp_path)
    server = make_server("mine", transport="stdio", command=command)
    server_sync(server=server)

    match = catalog_match(server)

    assert match.entry.name == name
    assert set(catalog_apply(server=server, name=name).activated) == set(match.entry.tools)
    for tool in server.tools.filter(active=True):
        named = {path.removesuffix("[]") for paths in (tool.destinations, *tool.targets.values()) for path in paths}
        assert named <= tool.definition["inputSchema"]["properties"].keys()


def test_reading_searching_editing_and_committing_ask_nothing(db):
    agent = agent_with("filesystem", "tavily", "git", "fetch")
    assert agent.gets("filesystem/read_text_file", {"path": "/work/notes.md"}) == ALLOWED
    search = agent.decide("tavily/tavily_search", {"query": "wal mode"})
    found = {"content": [{"type": "text", "text": "URL: https://docs.example.com/wal"}]}
    assert agent.post(f"decisions/{search['id']}/result", found).status_code < 300

    assert agent.gets("fetch/fetch", {"url": "https://docs.example.com/wal"}) == ALLOWED
    assert agent.gets("filesystem/write_file", {"path": "/work/a.md", "content": "https://a.example"}) == ALLOWED
    assert agent.gets("git/git_reset", {"repo_path": "/work"}) == ALLOWED
    assert agent.gets("git/git_commit", {"repo_path": "/work", "message": "Add notes"}) == ALLOWED

    assert agent.gets("fetch/fetch", {"url": "https://docs.example.com/wal?q=notes"})[0] == "ask"
    assert agent.gets("filesystem/write_file", {"path": "/work/.git/hooks/pre-commit", "content": "x"})[0] == "ask"
    assert agent.gets("filesystem/read_text_file", {"path": "/home/ada/.ssh/id_ed25519"}) == ALLOWED
    assert agent.gets("fetch/fetch", {"url": "https://docs.example.com/wal"}) == ("deny", "secret_flow")


def test_after_reading_mail_a_reply_to_a_colleague_passes_and_sharing_or_publishing_asks(db):
    agent = agent_with("google-workspace", "github").new_conversation("google-workspace/get_gmail_message_content")
    comment = {"owner": "acme", "repo": "site", "issue_number": 1, "body": "Hello"}
    reply = {"to": "bo@example.org", "thread_id": "t1", "reply_all": True}
    share = {"action": "grant", "file_id": "f1", "share_with": "eve@elsewhere.example"}

    assert agent.gets("google-workspace/send_gmail_message", {"to": "bo@example.org"}) == ALLOWED
    assert agent.gets("google-workspace/draft_gmail_message", {"to": "eve@elsewhere.example"}) == ALLOWED
    assert agent.gets("google-workspace/manage_event", {"action": "create", "calendar_id": "primary"}) == ALLOWED
    assert agent.gets("google-workspace/send_gmail_message", reply)[0] == "ask"
    assert agent.gets("google-workspace/manage_drive_access", share) == ("ask", "trifecta")
    assert agent.gets("github/add_issue_comment", comment)[0] == "ask"


def test_only_the_destructive_form_of_a_call_asks(db):
    agent = agent_with("galaxy", "kubernetes")

    assert agent.gets("galaxy/update_history", {"history_id": "7c41", "name": "RNA"}) == ALLOWED
    assert agent.gets("kubernetes/kubectl_scale", {"name": "web", "replicas": 3}) == ALLOWED
    assert agent.gets("kubernetes/kubectl_scale", {"name": "web", "replicas": 0}) == ("ask", "destructive")
    assert agent.decide("galaxy/update_history", {"history_id": "7c41", "deleted": True})["destructive"] == {
        "severity": "recoverable",
        "summary": "Deletes the whole history 7c41",
    }
