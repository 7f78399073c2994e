"""A bare MCP client of any revision, which holds every result to the SDK's types for that revision."""

import itertools
import json
from contextlib import contextmanager

from mcp_types.methods import validate_server_result

MODERN = "2026-07-28"
REVISIONS = [MODERN, "2025-11-25", "2025-06-18", "2025-03-26"]
ERAS = REVISIONS[:2]
META = "io.modelcontextprotocol/"


def text_of(result):
    return result["content"][0]["text"]


def messages_in(response):
    if "event-stream" in response.headers.get("content-type", ""):
        yield from (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))
    elif response.read():
        yield response.json()


class McpClient:
    def __init__(self, http, key, version="2025-11-25", conversation=None, capabilities=None):
        self.http, self.version, self.capabilities = http, version, capabilities or {}
        self.headers = {"authorization": f"Bearer {key}", "accept": "application/json, text/event-stream"}
        self.headers |= {"trigate-conversation": conversation} if conversation else {}
        self._ids = itertools.count(1)
        if version != MODERN:
            hello = self.message("initialize", protocolVersion=version, capabilities=self.capabilities)
            response = self.post(hello)
            self.greeting = response.json()["result"]
            validate_server_result("initialize", self.greeting["protocolVersion"], self.greeting)
            self.headers["mcp-session-id"] = response.headers["mcp-session-id"]
        self.headers["mcp-protocol-version"] = version

    def message(self, method, **params):
        if self.version == MODERN:
            envelope = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": self.capabilities}
            params["_meta"] = envelope | params.get("_meta", {})
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}

    @contextmanager
    def stream(self, message, headers=None):
        sent = dict(self.headers)
        if self.version == MODERN and isinstance(message, dict):
            name = message["params"].get("name") or message["params"].get("uri")
            sent |= {"mcp-method": message["method"]} | ({"mcp-name": name} if name else {})
        sent = {name: value for name, value in (sent | (headers or {})).items() if value is not None}
        body = message if isinstance(message, bytes) else json.dumps(message)
        with self.http.stream("POST", "/mcp", content=body, headers=sent) as response:
            yield response

    def post(self, message, headers=None):
        with self.stream(message, headers) as response:
            response.read()
            return response

    def request(self, method, **params):
        """The result, or else the error."""
        message = self.message(method, **params)
        *self.notices, answer = messages_in(self.post(message))
        assert answer["id"] == message["id"]
        if "result" in answer:
            validate_server_result(method, self.version, answer["result"])
        return answer.get("result", answer.get("error"))

    def call(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def names(self):
        return [tool["name"] for tool in self.request("tools/list")["tools"]]

    def cancel(self, message):
        notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": message["id"]}}
        assert self.post(notice).status_code == 202
