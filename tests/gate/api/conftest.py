import pytest

from tests.support.agents import AgentClient, PersonClient
from tests.support.registry import make_agent, make_tool


@pytest.fixture
def lab(db):
    purges = [{"when": {"purged": True}, "severity": "irreversible", "says": "Purges history {id}"}]
    return {
        "notes": make_tool("lab/notes", "private"),
        "payroll": make_tool("lab/payroll", "private"),
        "web": make_tool("lab/web", "untrusted"),
        "save": make_tool("lab/save", "writes"),
        "send": make_tool("lab/send", "writes", destinations=["to"]),
        "history": make_tool("lab/history", "writes", destructive=purges),
    }


@pytest.fixture
def bot(lab, owner):
    return AgentClient(make_agent(owner=owner))


@pytest.fixture
def tainted(bot):
    return bot.new_conversation("lab/notes", "lab/web")


@pytest.fixture
def ada(owner):
    return PersonClient(owner)


@pytest.fixture
def ben(outsider):
    return PersonClient(outsider)
