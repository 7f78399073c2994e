"""The real galaxy-mcp behind the gateway, against a stand-in for Galaxy that notes each change it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.gate.proxy.clients import McpClient, text_of
from tests.support.live import LiveGate
from tests.support.paths import ROOT
from tests.support.requirements import require

pytestmark = [pytest.mark.live, pytest.mark.once]

PROGRAM = ROOT / ".venv" / "galaxy" / "bin" / "galaxy-mcp"
DELETES = {"when": {"deleted": True}, "severity": "recoverable", "says": "Deletes the whole history {history_id}"}


class Galaxy(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply({"version_major": "25.0"})

    def do_PUT(self):
        change = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.changes.append((self.path, change))
        self._reply(change)

    def _reply(self, data):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def galaxy():
    require(PROGRAM.exists(), "needs galaxy-mcp, which `make galaxy-server` installs")
    with ThreadingHTTPServer(("127.0.0.1", 0), Galaxy) as server:
        server.changes = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def gate(galaxy):
    def server(name, mode, tool):
        env = {
            "GALAXY_URL": f"http://127.0.0.1:{galaxy.server_port}",
            "GALAXY_API_KEY": "stand-in-key",
            "GALAXY_MCP_DISCOVERY_MODE": mode,
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "OTEL_SDK_DISABLED": "true",
        }
        return {"name": name, "command": [str(PROGRAM)], "env": env, "vetted": True, "tools": [tool]}

    carries = {"kind": "python", "argument": "code", "server": "galaxy"}
    policy = {
        "users": [{"name": "ada"}],
        "servers": [
            server("galaxy", "full", {"name": "update_history", "labels": ["writes"], "destructive": [DELETES]}),
            server("code", "code", {"name": "run_galaxy_tool", "labels": [], "carries": carries}),
        ],
        "profiles": [{"name": "analyst", "grants": [{"tools": "*", "level": "full"}]}],
        "agents": [{"name": "bot", "owner": "ada", "profile": "analyst"}],
    }
    with LiveGate(policy) as live:
        yield live


def directly(client, **arguments):
    return client.call("galaxy__update_history", **arguments)


def in_a_script(client, **arguments):
    return client.call("code__run_galaxy_tool", code=f"p = {arguments!r}\nreturn await call_tool('update_history', p)")


@pytest.mark.parametrize("update", [directly, in_a_script])
def test_galaxy_sees_no_delete_before_approval_and_one_after(gate, galaxy, update):
    client = McpClient(gate.http, gate.key(), conversation=update.__name__)
    galaxy.changes.clear()

    renamed = update(client, history_id="7c41", name="deleted=true")
    held = update(client, history_id="7c41", deleted=True)

    assert not renamed.get("isError"), renamed
    assert "eletes the whole history 7c41" in text_of(held)
    assert galaxy.changes == [("/api/histories/7c41", {"name": "deleted=true"})]

    approvals = gate.request("GET", "/api/v1/approvals", secret=gate.token()).json()["results"]
    [pending] = [each for each in approvals if each["id"] in text_of(held)]
    assert gate.answer({"approval": pending}, "once") == 200
    approved = update(client, history_id="7c41", deleted=True)
    again = update(client, history_id="7c41", deleted=True)

    assert not approved.get("isError"), approved
    assert text_of(again).startswith("Held")
    assert galaxy.changes[1:] == [("/api/histories/7c41", {"deleted": True})]
