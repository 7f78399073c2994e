import pytest

from tests.gate.admin.scene import make_office
from tests.support.agents import AgentClient
from tests.support.browser import browser, page, windows  # noqa: F401


@pytest.fixture
def bot(owner):
    return AgentClient(make_office(owner))


@pytest.fixture
def ada(client, owner):
    client.force_login(owner)
    return client
