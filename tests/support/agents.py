"""An agent and a person that use the decision API in this process."""

import json
import uuid

from django.test import Client

from registry.services.credentials import agent_key_issue, person_token_issue


class ApiClient:
    def __init__(self, secret):
        self.http = Client(headers={"Authorization": f"Bearer {secret}"})

    def get(self, path):
        return self.http.get(f"/api/v1/{path}")

    def post(self, path, body):
        return self.http.post(
            f"/api/v1/{path}", body if isinstance(body, bytes) else json.dumps(body), "application/json"
        )

    def delete(self, path):
        return self.http.delete(f"/api/v1/{path}")


class AgentClient(ApiClient):
    """Calls in one conversation, until `new_conversation`."""

    def __init__(self, agent):
        super().__init__(agent_key_issue(agent=agent))
        self.agent = agent
        self.new_conversation()

    def new_conversation(self, *reads):
        self.conversation = uuid.uuid4().hex
        for tool in reads:
            assert self.decide(tool)["outcome"] == "allow"
        return self

    def decide(self, tool, arguments=None, **more):
        response = self.post(
            "decisions", {"tool": tool, "arguments": arguments, "conversation": self.conversation} | more
        )
        assert response.status_code == 200, response.content
        return response.json()

    def gets(self, tool, arguments=None, **more):
        decision = self.decide(tool, arguments, **more)
        return decision["outcome"], decision["reason"]


class PersonClient(ApiClient):
    def __init__(self, user):
        super().__init__(person_token_issue(user=user))
        self.user = user

    def answer(self, decision, answer):
        return self.post(f"approvals/{decision['approval']['id']}/answer", {"answer": answer}).status_code
