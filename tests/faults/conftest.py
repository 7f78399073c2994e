import pytest

from tests.support.upstream import Scripted


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Scripted(tmp_path_factory.mktemp("lab")) as server:
        yield server
