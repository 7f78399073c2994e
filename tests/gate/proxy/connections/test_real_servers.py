import asyncio
from contextlib import ExitStack
from typing import Annotated

import pytest
from mcp import types
from mcp.server.mcpserver import Context
from pydantic import Field

from gate.proxy.connections import UpstreamRpcError, records
from registry import resources
from registry.mcp.discovery import server_sync
from registry.models import Tool
from tests.gate.proxy.connections.conftest import until
from tests.support.live import free_port
from tests.support.registry import make_server
from tests.support.upstream import sdk_server

pytestmark = [pytest.mark.once, pytest.mark.live]
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}


def talkative(server):
    @server.tool()
    async def greet(topic: str, ctx: Context) -> str | types.InputRequiredResult:
        await ctx.report_progress(1, 2)
        if ctx.protocol_version < "2026":
            answer = await ctx.session.elicit_form(topic, SCHEMA, related_request_id=ctx.request_id)
        elif not (answer := (ctx.input_responses or {}).get("who")):
            question = types.ElicitRequest(params=types.ElicitRequestFormParams(message=topic, requested_schema=SCHEMA))
            return types.InputRequiredResult(input_requests={"who": question})
        return f"{topic}: {answer.content['name']}"

    @server.tool()
    def route(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
        return region

    @server.tool()
    async def announce(ctx: Context) -> str:
        await ctx.notify_tools_changed()
        return "done"


def text(result):
    return result["content"][0]["text"]


@pytest.mark.parametrize("legacy", [True, False], ids=["2025-11-25", "2026-07-28"])
def test_concurrent_calls_over_http_each_get_their_own_question(gateway, legacy):
    progress, asked = [], []

    async def note(step):
        progress.append(step)

    async def greet(topic):
        async def answer(question):
            asked.append(topic)
            await until(lambda: len(asked) == 2)
            return {"action": "accept", "content": {"name": topic.upper()}}

        return await gateway.call("greet", arguments={"topic": topic}, on_elicit=answer, on_progress=note)

    async def scenario():
        results = await asyncio.gather(greet("a"), greet("b"))
        assert list(map(text, results)) == ["a: A", "b: B"] and "_meta" not in results[0]
        assert progress[0] == {"progress": 1, "total": 2}
        assert text(await gateway.call("route", arguments={"region": "zürich"})) == "zürich"
        with pytest.raises(UpstreamRpcError):
            await gateway.call(method="resources/read", params={"uri": "no://such"})

    with sdk_server("http", extend=talkative, legacy=legacy) as url:
        make_server(transport="http", url=url)
        gateway.run(scenario)


def test_a_modern_server_is_subscribed_to_and_may_ask_the_client_itself(gateway, monkeypatch):
    queued = []
    monkeypatch.setattr(records, "sync_queue", queued.append)

    async def scenario():
        asking = await gateway.call("greet", arguments={"topic": "a"}, elicitation={"form": {}})
        assert asking["inputRequests"]["who"]["params"]["message"] == "a" and not queued
        await gateway.call("announce")
        await until(lambda: queued)

    with sdk_server("http", extend=talkative) as url:
        server_sync(server=make_server(transport="http", url=url))
        gateway.run(scenario)


def test_a_restarted_web_server_gets_a_new_session_without_a_failed_call(gateway):
    port = free_port()

    async def scenario():
        for _ in range(2):
            with ExitStack() as running:
                running.enter_context(sdk_server("http", legacy=True, port=port))
                assert text(await gateway.call("add", arguments={"a": 1, "b": 2})) == "3"
                await asyncio.to_thread(running.close)

    make_server(transport="http", url=f"http://127.0.0.1:{port}/mcp")
    gateway.run(scenario)


def test_the_everything_server_is_discovered_whole_and_answers_every_kind(gateway, node_server):
    report = server_sync(server=make_server(transport="stdio", command=node_server("everything")))
    assert report.refused == () and {tool.kind for tool in Tool.objects.all()} == set(Tool.Kind.values)
    for tool in Tool.objects.all():
        tool.pin_current()
        tool.save()
    uri = Tool.objects.filter(kind=resources.RESOURCE)[0].definition["resource"]["uri"]

    async def decline(question):
        return {"action": "decline"}

    async def scenario():
        assert text(await gateway.call("echo", arguments={"message": "hi"})) == "Echo: hi"
        assert "declined" in text(await gateway.call("trigger-elicitation-request", on_elicit=decline))
        assert (await gateway.call(method="resources/read", params={"uri": uri}))["contents"][0]["uri"] == uri
        assert (await gateway.call(method="prompts/get", params={"name": "simple-prompt"}))["messages"]

    gateway.run(scenario)
