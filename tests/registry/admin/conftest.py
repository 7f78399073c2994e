import pytest

from tests.registry.admin.world import make_world


@pytest.fixture
def ours(db):
    return make_world("alpha")


@pytest.fixture
def theirs(db):
    return make_world("zulu")


@pytest.fixture
def curator(client, ours):
    client.force_login(ours.user)
    return client


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client
