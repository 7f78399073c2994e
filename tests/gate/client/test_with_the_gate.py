"""From `trigate connect` to a call, with the official client, the real gate and a restart."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from governance.demo import servers
from tests.gate.client.pipe import LEGACY, MODERN, Pipe
from tests.support.live import LiveGate

pytestmark = [pytest.mark.live, pytest.mark.once]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    command = [sys.executable, servers.__file__, "lab", str(tmp_path_factory.mktemp("lab") / "journal")]
    policy = {
        "users": [{"name": "ada"}],
        "servers": [
            {"name": "lab", "command": command, "vetted": True, "tools": [{"name": "read_history", "labels": []}]}
        ],
        "profiles": [{"name": "reader", "grants": [{"tools": "*", "level": "read"}]}],
        "agents": [{"name": "bot", "owner": "ada", "profile": "reader"}],
    }
    with LiveGate(policy) as live:
        yield live


@pytest.fixture(scope="module")
def entry(gate):
    assert "Note:" not in gate.run("connect", "claude-code", "--write", "--agent", "bot", "--no-hooks")
    return json.loads((gate.home / ".claude.json").read_text())["mcpServers"]["trigate"]


def test_connecting_again_issues_no_second_key(gate, entry):
    (key_file,) = gate.state.glob("clients/*.key")
    key = key_file.read_text()

    assert key.strip() not in gate.run("connect", "claude-code", "--write", "--agent", "bot")
    assert key_file.read_text() == key


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_calls_a_tool_through_the_installed_entry(gate, entry, mode):
    async def call():
        launch = StdioServerParameters(command=entry["command"], args=entry["args"], env=gate.env | entry["env"])
        async with Client(launch, mode=mode) as client:
            return client.protocol_version, await client.call_tool("lab__read_history", {"history": "h"})

    revision, result = asyncio.run(call())

    assert (revision == MODERN, result.content[0].text) == (mode == "auto", servers.TABLE)


def test_both_eras_outlive_a_restart_and_are_told_to_list_again(gate, entry):
    with Pipe(LEGACY, entry["env"]) as legacy, Pipe(MODERN, entry["env"]) as modern:
        legacy.greet().ask("ping")
        modern.start(1, "subscriptions/listen", notifications={"toolsListChanged": True})
        assert modern.read()["method"] == "notifications/subscriptions/acknowledged"

        gate.stop(crash=True)
        for pipe in (legacy, modern):
            assert "Cannot reach Trigate" in pipe.ask("tools/list")["error"]["message"]
        gate.start()

        for pipe in (legacy, modern):
            assert pipe.read()["method"] == "notifications/tools/list_changed"
            pipe.start(2, "tools/call", name="lab__read_history", arguments={"history": "h"})
            answer = next(message for message in iter(pipe.read, None) if "id" in message)
            assert answer["result"]["content"][0]["text"] == servers.TABLE
