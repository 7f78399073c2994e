import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ruamel.yaml import YAML

from gate.client import Client
from tests.support.live import LiveGate
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples"
KEY = "tgk_not-a-real-key"
ALLOW = {
    "id": "d1",
    "outcome": "allow",
    "reason": "granted",
    "message": "Allowed.",
    "findings": [],
    "destructive": None,
    "approval": None,
}
HANG_UP, SILENCE = object(), object()


@pytest.fixture(scope="package")
def live():
    """The examples' policy, with a destructive tool added."""
    policy = YAML(typ="safe").load(EXAMPLES / "policy.yaml")
    purges = [{"severity": "irreversible", "says": "Purges {folder}"}]
    policy["servers"][0]["tools"].append({"name": "purge", "labels": ["writes"], "destructive": purges})
    policy["profiles"][0]["grants"].append({"tools": "office/purge", "level": "full"})
    with LiveGate(policy) as running:
        running.options = {"url": running.url, "key": running.key("assistant")}
        running.token("ada")
        yield running


class StandIn(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn; after those it allows and records everything."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, body))
        usual = (200, ALLOW if self.path.endswith("/decisions") else {"recorded": True})
        reply = self.server.replies.pop(0) if self.server.replies else usual
        if reply is SILENCE:
            self.rfile.read()
        elif reply is not HANG_UP:
            status, answer, *headers = reply
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.replies = [], []
        server.options = {"url": f"http://127.0.0.1:{server.server_port}", "key": KEY}
        server.asked = lambda field: [body[field] for path, body in server.requests if path.endswith("/decisions")]
        server.results = lambda: [body for path, body in server.requests if path.endswith("/result")]
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def gate(stand_in):
    with Client(**stand_in.options) as client:
        yield client
