import anyio
import pytest

from registry.mcp.connection import connect
from registry.mcp.discovery import listing_fetch, server_sync
from registry.mcp.server_spec import ServerSpec
from tests.support.registry import make_server
from tests.support.upstream import sdk_server

pytestmark = pytest.mark.live


@pytest.mark.parametrize(
    ("command", "tool", "argument"),
    [("mcp-server-git", "git_status", "repo_path"), ("mcp-server-fetch", "fetch", "url")],
)
def test_the_tools_of_a_reference_server_appear(db, command, tool, argument):
    server = make_server(transport="stdio", command=[command])

    report = server_sync(server=server)

    assert tool in report.new and not report.refused
    assert argument in server.tools.get(name=tool).definition["inputSchema"]["properties"]
    assert server.status.state == "healthy"


@pytest.mark.parametrize(("transport", "protocol"), [("http", "2026-07-28"), ("sse", "2025-11-25")])
def test_an_sdk_server_is_listed_and_called_over_the_web(transport, protocol):
    async def add_twice(spec):
        async with connect(spec) as connection:
            return [(await connection.client.call_tool("add", {"a": a, "b": 2})).structured_content for a in (1, 5)]

    with sdk_server(transport) as url:
        spec = ServerSpec("sums", transport, url=url)
        listing, sums = listing_fetch(spec), anyio.run(add_twice, spec)

    assert listing.tools["add"]["description"] == "Adds two numbers."
    assert listing.info == {"name": "sums", "version": "2", "protocol": protocol}
    assert sums == [{"result": 3}, {"result": 7}]
