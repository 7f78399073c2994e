import pytest
from django.db import connection

from tests.support.agents import AgentClient, PersonClient
from tests.support.registry import make_agent, make_profile, make_tool

DOCS = {"at": "items[]", "kind": "doc", "id": "id", "parties": ["owner", "shared"], "author": "owner"}
PATHS = {"path": ["path", "into"]}


class Chat(AgentClient):
    def types(self, text):
        assert self.post("prompts", {"conversation": self.conversation, "text": text}).status_code == 200
        return self

    def reads(self, name, text="", items=None, result=None, **arguments):
        decision = self.decide(f"lab/{name}", arguments)
        structured = {"structuredContent": {"items": items}} if items is not None else {}
        result = result or {"content": [{"type": "text", "text": text}], **structured}
        response = self.post(f"decisions/{decision['id']}/result", result)
        assert response.status_code == 200, response.content
        return decision

    def call(self, name, **arguments):
        return self.decide(f"lab/{name}", arguments)

    def outcome(self, name, **arguments):
        return self.call(name, **arguments)["outcome"]


@pytest.fixture
def clean(owner):
    """An agent under the provenance rule, in a conversation that has seen nothing."""
    make_tool("lab/web", "untrusted")
    make_tool("lab/notes", "private")
    make_tool("lab/staff", "private", vouches="yes")
    make_tool("lab/search", "untrusted", vouches="links")
    make_tool("lab/docs", "private", "untrusted", records=DOCS)
    make_tool("lab/share", "privileged", destinations=["to"], records=DOCS)
    make_tool("lab/append", "writes", edits={"kind": "doc", "id": "doc"})
    make_tool("lab/fetch", "untrusted", "fetches", destinations=["url"])
    make_tool("lab/send", "writes", destinations=["to"])
    make_tool("lab/comment", "writes", destinations=["repo"], reach="public")
    make_tool("lab/read", "private", targets=PATHS)
    published = [{"when": {"path": "/w/www/*"}, "reach": "public"}]
    make_tool("lab/save", "writes", reach="self", targets=PATHS, overrides=published)
    return Chat(make_agent(owner=owner, profile=make_profile(flow="provenance", insiders=["*@example.org"])))


@pytest.fixture
def chat(clean):
    """The same, once it has read private and untrusted data."""
    return clean.new_conversation("lab/notes", "lab/web")


@pytest.fixture
def ada(owner):
    return PersonClient(owner)


@pytest.fixture
def stored(db):
    """Everything in the database, as text."""

    def everything():
        with connection.cursor() as cursor:
            rows = []
            for table in connection.introspection.table_names():
                cursor.execute(f'SELECT * FROM "{table}"')
                rows += cursor.fetchall()
        return repr([[bytes(value) if isinstance(value, memoryview) else value for value in row] for row in rows])

    return everything
