import uuid

import pytest

from gate.client.adapters import hook_adapters
from registry.services.credentials import agent_key_issue
from tests.registry.policyfile.support import apply
from tests.support.agents import ApiClient, PersonClient
from tests.support.registry import make_agent, make_profile

PLACE = {"home": "/home/ada", "guarded": ["/home/ada/keys/bot.key", "http://127.0.0.1:8123"]}


class Session:
    """One conversation of a coding agent, whose events go to the route as `trigate hook` sends them."""

    def __init__(self, key, client="claude-code"):
        self.api, self.client, self.id = ApiClient(key), client, uuid.uuid4().hex
        self.machine = dict(PLACE)

    def post(self, name, **fields):
        event = {"hook_event_name": name, "session_id": self.id, "cwd": "/srv/app"} | fields
        return self.api.post(f"hooks/{self.client}", {"event": event} | self.machine)

    def send(self, name, **fields):
        response = self.post(name, **fields)
        assert response.status_code == 200, response.content
        return response.json()

    def use(self, tool, arguments=None, **fields):
        call = {"tool_name": tool, "tool_input": arguments or {}, "tool_use_id": uuid.uuid4().hex}
        return self.send(hook_adapters()[self.client].before_events[0], **call | fields)

    def gets(self, tool, arguments=None, **fields):
        return self.use(tool, arguments, **fields)["decision"]["outcome"]


def register(*clients):
    apply({"servers": [{"name": client, "catalog": client, "vetted": True} for client in clients]})


@pytest.fixture
def key(db, owner):
    return agent_key_issue(agent=make_agent(owner=owner, profile=make_profile(flow="provenance")))


@pytest.fixture
def claude(key):
    register("claude-code")
    return Session(key)


@pytest.fixture
def ada(owner):
    return PersonClient(owner)
