import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from registry.suggestions import model

KEY = "sk-test-0123456789"


def answer(*raised, reason="Because."):
    return json.dumps({name: name in raised for name in model.SCHEMA["required"]} | {"reason": reason})


class Handler(BaseHTTPRequestHandler):
    """Replies from the script, whose last step repeats: text is an answer, a number a status, None a silence."""

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append({"path": self.path, "headers": str(self.headers), "body": body})
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        if step is None:
            self.rfile.read(1)
            return
        if isinstance(step, int):
            reply = {"error": {"message": f"Refused {KEY}"}}
        elif isinstance(step, dict):
            reply = step
        elif self.path == "/v1/messages":
            reply = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": step}]}
        else:
            reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": step}}]}
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("content-type", "application/json")
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_model_of_this_machine(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("TRIGATE_MODEL", "OPENAI_", "ANTHROPIC_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def endpoint(monkeypatch, no_model_of_this_machine):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script = [], [answer()]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("TRIGATE_MODEL", "tiny")
        monkeypatch.setenv("TRIGATE_MODEL_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("TRIGATE_MODEL_KEY", KEY)
        monkeypatch.setattr(model, "_FIRST_PAUSE", 0)
        yield server
        server.shutdown()
