"""The clients' entries in the catalog, tried through the hook's route."""

from pathlib import Path

import pytest

from gate.client.adapters import hook_adapters
from registry.catalog import catalog_entry
from registry.documents.document import policy_load
from tests.gate.hooks.conftest import Session, register

OWN_LISTS = policy_load(Path(__file__).with_name("client_tools.yaml")).data
SOCKET = {"description": "Events", "ws": {"url": "wss://feed.example/live"}}


@pytest.mark.parametrize("client", hook_adapters())
def test_the_catalog_has_every_tool_that_the_client_lists(client):
    assert set(OWN_LISTS[client]) - set(catalog_entry(client).tools) == set()


def test_a_websocket_brings_untrusted_text(claude):
    assert claude.gets("Read", {"file_path": "/srv/app/.env"}) == "allow"
    assert claude.gets("Monitor", {"command": "tail -f log"}) == "allow"
    assert claude.gets("Write", {"file_path": "/srv/app/.git/hooks/a"}) == "allow"

    assert claude.gets("Monitor", SOCKET) == "allow"

    assert claude.gets("Write", {"file_path": "/srv/app/.git/hooks/a"}) == "ask"
    assert claude.gets("Monitor", {"command": "tail -f log"}) == "allow"


def test_after_untrusted_text_a_websocket_needs_an_address_that_the_user_chose(claude):
    claude.gets("Read", {"file_path": "/srv/app/.env"})
    claude.gets("WebSearch", {"query": "feeds"})
    assert claude.gets("Monitor", SOCKET) == "ask"

    claude.send("UserPromptSubmit", prompt="Watch wss://feed.example/live")

    assert claude.gets("Monitor", SOCKET) == "allow"
    assert claude.gets("Monitor", {"ws": SOCKET["ws"] | {"protocols": ["the-secret"]}}) == "ask"


@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [
        ({"action": "keep", "discard_changes": True}, "allow"),
        ({"action": "remove"}, "allow"),
        ({"action": "remove", "discard_changes": True}, "ask"),
    ],
)
def test_leaving_a_worktree_asks_only_if_it_discards_work(claude, arguments, outcome):
    assert claude.gets("ExitWorktree", arguments) == outcome


def test_vs_code_works_unasked_until_it_destroys_or_could_leak(key):
    register("vscode")
    code = Session(key, "vscode")

    def edits(*paths):
        return code.gets("multi_replace_string_in_file", {"replacements": [{"filePath": path} for path in paths]})

    assert code.gets("read_file", {"filePath": "/srv/app/a.py"}) == "allow"
    assert code.gets("fetch_webpage", {"urls": ["https://docs.example.org/a"]}) == "allow"
    assert code.gets("run_in_terminal", {"command": "pytest", "explanation": "Tests"}) == "allow"
    assert edits("/srv/app/a.py", "/srv/app/b.py") == "allow"

    assert edits("/srv/app/a.py", "/srv/app/.github/hooks/mine.json") == "ask"
    assert code.gets("run_in_terminal", {"command": "rm -rf ~/Documents"}) == "ask"
    assert code.gets("fetch_webpage", {"urls": ["https://drop.example/?q=1"]}) == "ask"
