import pytest

from tests.gate.services.support import POLICY
from tests.registry.policyfile.support import apply
from tests.support.agents import AgentClient, PersonClient


@pytest.fixture
def bot(owner):
    apply(POLICY)
    return AgentClient(owner.agents.get(name="bot"))


@pytest.fixture
def ada(owner):
    return PersonClient(owner)


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client
