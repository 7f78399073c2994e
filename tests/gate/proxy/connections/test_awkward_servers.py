"""Servers that forget sessions, allow one copy of themselves, or list more tools after a call."""

import asyncio

import pytest

from gate.proxy.connections import records
from registry.mcp.discovery import server_sync
from registry.models import Server, Tool
from tests.support.registry import make_agent
from tests.support.upstream import definition

FORGOTTEN = {"code": -32000, "message": "Bad Request: No valid session ID provided"}


def sync():
    return server_sync(server=Server.objects.get())


async def on_own_thread(function):
    def run():
        try:
            return function()
        finally:
            records.disconnect()

    return await asyncio.to_thread(run)


@pytest.mark.parametrize(
    ("refusal", "sent"), [({"status": 400}, 4), ({"status": 400, "error": FORGOTTEN}, 4), ({"error": FORGOTTEN}, 3)]
)
def test_a_session_that_refuses_a_ping_too_is_replaced(gateway, refusal, sent):
    server = gateway.server("http")

    async def scenario():
        await gateway.call()
        server.script(on={"tools/call": refusal, "ping": refusal})
        await asyncio.gather(gateway.call(), return_exceptions=True)
        server.script()
        await gateway.call()

    gateway.run(scenario)

    assert len(server.received("initialize")) > 1 and len(server.received("tools/call")) == sent


def test_a_session_is_replaced_when_each_refusal_is_worded_differently(gateway):
    server = gateway.server("http")
    errors = {method: {"code": -32000, "message": f"No session for {method}"} for method in ("tools/call", "ping")}

    async def scenario():
        await gateway.call()
        server.script(on={method: {"status": 400, "error": error} for method, error in errors.items()})
        await gateway.failure()

    gateway.run(scenario)

    assert len(server.received("initialize")) > 1


def test_one_bad_request_keeps_the_session_and_is_not_repeated(gateway):
    server = gateway.server("http", script={"on": {"tools/call bad": {"status": 400}}})

    async def scenario():
        await gateway.failure("bad")
        await gateway.call()

    gateway.run(scenario)

    assert (len(server.received("initialize")), len(server.received("tools/call"))) == (1, 2)


def test_a_single_copy_is_synced_in_use_and_shared_across_owners_only_on_request(gateway, outsider):
    server = gateway.server(script={"lock": True, "tools": [definition("count")], "instructions": "Count."})
    sibling, stranger = make_agent("sibling", owner=gateway.agent.owner), make_agent("stranger", owner=outsider)

    async def scenario():
        assert await gateway.count() == 1
        report = await on_own_thread(sync)
        assert report.new == ("count", "instructions--server") and "A new process did not start" in report.note
        assert [await gateway.count(agent=sibling), await gateway.count(agent=sibling)] == [2, 3]
        await gateway.failure(agent=stranger)
        await gateway.edit(shared=True)
        assert await gateway.count(agent=stranger) == 4
        await gateway.edit(shared=False)
        await gateway.failure(agent=stranger)

    gateway.run(scenario)

    assert len(server.received("tools/call")) == 4


def test_a_revealed_tool_waits_for_review_and_outlasts_syncs_until_one_lists_it(gateway):
    server = gateway.server(script={"tools": [definition("open")]})
    more = [definition("open"), definition("invoices")]

    async def scenario():
        await gateway.call()
        server.script(tools=more, on={"tools/call": {"notify": "notifications/tools/list_changed"}})
        await gateway.call("open")
        while not await records.run(Tool.objects.filter(name="invoices", active=False, pin="").exists):
            await asyncio.sleep(0.02)

    gateway.run(scenario)

    removed = []
    for tools in (more[:1], more, more[:1]):
        server.script(tools=tools)
        removed.append(sync().removed)
    assert removed == [(), (), ("invoices",)]
