import pytest

from registry import access
from registry.models import Server
from tests.support.registry import make_server


@pytest.fixture
def server(owner):
    server = make_server(transport="stdio", command=["lab-server"])
    access.holders_set(target=server, codenames=access.CURATOR_PERMISSIONS[Server], wanted=[owner])
    return server


@pytest.fixture
def curator(client, owner):
    client.force_login(owner)
    return client
