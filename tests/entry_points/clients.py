"""One conversation of one agent, through each door."""

import uuid

from gate.client import Client
from tests.gate.proxy.clients import McpClient


class Door:
    def __init__(self, gate, agent):
        self.gate, self.key, self.conversation = gate, gate.key(agent), uuid.uuid4().hex

    def post(self, path, body):
        response = self.gate.request("POST", path, body, self.key)
        assert response.status_code == 200, response.text
        return response.json()

    def prompt(self, text):
        self.post("/api/v1/prompts", {"conversation": self.conversation, "text": text})

    def call(self, tool, arguments):
        """Whether the call may run, and the message for the model if it may not."""
        raise NotImplementedError


class Api(Door):
    def call(self, tool, arguments):
        with Client(url=self.gate.url, key=self.key, conversation=self.conversation) as client:
            decision = client.decide(f"lab/{tool}", arguments)
        return decision.allowed, decision.message


class Gateway(Door):
    def call(self, tool, arguments):
        result = McpClient(self.gate.http, self.key, conversation=self.conversation).call(f"lab__{tool}", **arguments)
        return (False, result["content"][0]["text"]) if result.get("isError") else (True, "")


class Hook(Door):
    def prompt(self, text):
        self._send(hook_event_name="UserPromptSubmit", prompt=text)

    def call(self, tool, arguments):
        use = {"tool_use_id": uuid.uuid4().hex, "tool_name": f"mcp__lab__{tool}", "tool_input": arguments}
        answer = self._send(hook_event_name="PreToolUse", **use)
        return answer["proceed"], answer["message"]

    def _send(self, **event):
        return self.post("/api/v1/hooks/claude-code", {"event": {"session_id": self.conversation, **event}})


class Authzen(Door):
    def call(self, tool, arguments):
        evaluation = {
            "subject": {"type": "identity", "id": "ada"},
            "action": {"name": "tools/call"},
            "resource": {"type": "tool", "id": f"lab__{tool}", "properties": {"arguments": arguments}},
            "context": {"conversation": self.conversation},
        }
        answer = self.post("/access/v1/evaluation", evaluation)
        return answer["decision"], answer["context"]["message"]
