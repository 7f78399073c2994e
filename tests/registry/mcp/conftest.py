import pytest

from tests.support.registry import make_server
from tests.support.upstream import Scripted


@pytest.fixture
def upstream(tmp_path):
    with Scripted(tmp_path) as scripted:
        yield scripted


@pytest.fixture(params=["stdio", "http", "sse"])
def any_upstream(request, tmp_path):
    with Scripted(tmp_path, request.param) as scripted:
        yield scripted


@pytest.fixture(params=["http", "sse"])
def web_upstream(request, tmp_path):
    with Scripted(tmp_path, request.param) as scripted:
        yield scripted


@pytest.fixture
def server(db, upstream):
    return make_server(**upstream.fields)
