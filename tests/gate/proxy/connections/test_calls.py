import asyncio

import pytest

from gate.proxy.connections import UpstreamRpcError, exchange, records
from registry.mcp import limits, multiplexer
from registry.models import Server, ServerSecret
from tests.gate.proxy.connections.conftest import until
from tests.support.registry import make_agent

pytestmark = pytest.mark.once
every_transport = pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
FORM = {"message": "Who?", "requestedSchema": {"type": "object", "properties": {}}}
ACCEPT = {"action": "accept", "content": {"name": "Ada"}}


async def accept(question):
    return ACCEPT


@pytest.mark.parametrize(
    ("transport", "protocol"), [("stdio", "2025-03-26"), ("http", "2025-06-18"), ("sse", "2025-11-25")]
)
def test_results_and_errors_arrive_whole(gateway, transport, protocol):
    result = {"content": [{"type": "new", "x": None}], "unknown": [1.5, "日本語"], "_meta": {"example.org/n": 1}}
    stamped = result | {"_meta": result["_meta"] | {"io.modelcontextprotocol/serverInfo": {"name": "lab"}}}
    error = {"code": -32602, "message": "No such thing", "data": {"why": 1}}
    on = {"tools/call odd": {"result": stamped}, "resources/read": {"error": error}}
    server = gateway.server(transport, script={"protocol": protocol, "on": on})

    async def scenario():
        assert await gateway.call("odd") == result
        with pytest.raises(UpstreamRpcError) as raised:
            await gateway.call(method="resources/read", params={"uri": "a://b"})
        assert vars(raised.value) == error

    gateway.run(scenario)
    assert len(server.received("initialize")) == 1


def test_the_server_gets_the_arguments_and_none_of_the_clients_protocol_state(gateway):
    server = gateway.server()
    meta = {"traceparent": "00-1", "progressToken": 7, "io.modelcontextprotocol/clientInfo": {}}
    arguments = {"big": 10**30, "none": None}

    async def scenario():
        await gateway.call(params={"name": "echo", "arguments": arguments, "task": {}, "_meta": meta})
        for unwritable in (float("nan"), "\ud800"):
            assert not (await gateway.failure(arguments={"x": unwritable})).may_have_run

    gateway.run(scenario)
    (call,) = server.received("tools/call")
    assert call["params"] == {"name": "echo", "arguments": arguments, "_meta": {"traceparent": "00-1"}}


def test_credentials_are_hidden_in_results_and_mere_settings_are_not(gateway):
    gateway.server()
    for name, value in {"TOKEN": "s3cret-value", "AUTH": "true", "MODE": "production"}.items():
        secret = ServerSecret(server=Server.objects.get(), name=name)
        secret.conceal(value)
        secret.save()

    result = gateway.run(lambda: gateway.call(arguments={"said": ["s3cret-value is true in production"]}))

    assert result["structuredContent"] == {"said": ["[hidden] is true in production"]}


def test_each_agent_keeps_a_process_of_its_own_and_calls_leave_the_database_alone(gateway, monkeypatch):
    server, other = gateway.server(), make_agent("other")

    async def scenario():
        assert sorted(await asyncio.gather(gateway.count(), gateway.count(), gateway.count(agent=other))) == [1, 1, 2]
        with monkeypatch.context() as patch:
            patch.delattr(records, "run")
            assert await gateway.count() == 3

    gateway.run(scenario)
    assert len(server.noted("pid")) == 2


def test_progress_arrives_in_order_before_the_result(gateway):
    gateway.server(script={"on": {"tools/call": {"progress": 3}}})
    seen = []

    async def note(progress):
        seen.append(progress)

    gateway.run(lambda: gateway.call(on_progress=note))
    assert seen == [{"progress": 0}, {"progress": 1}, {"progress": 2}]


@every_transport
def test_cancelling_a_call_cancels_it_at_the_server(gateway, transport):
    server = gateway.server(transport, script={"on": {"tools/call slow": {"hang": True}}})

    async def scenario():
        calling = asyncio.create_task(gateway.call("slow"))
        await until(lambda: server.received("tools/call"))
        calling.cancel()
        await until(lambda: server.received("notifications/cancelled"))
        await gateway.call()

    gateway.run(scenario)
    assert (
        server.received("notifications/cancelled")[0]["params"]["requestId"] == server.received("tools/call")[0]["id"]
    )


def test_a_question_gets_the_clients_answer_or_else_cancel(gateway):
    link = {"mode": "url", "message": "Sign in", "url": "https://example.org", "elicitationId": "1"}
    gateway.server(
        script={"threaded": True, "on": {"tools/call form": {"ask": FORM}, "tools/call link": {"ask": link}}}
    )

    async def broken(question):
        raise RuntimeError

    async def scenario():
        assert await gateway.call("form", on_elicit=accept) == ACCEPT
        assert await gateway.call("form") == {"action": "cancel"}
        assert await gateway.call("form", on_elicit=broken) == {"action": "cancel"}
        assert await gateway.call("link", on_elicit=accept, elicitation={}) == {"action": "cancel"}

    gateway.run(scenario)


def test_the_time_limit_stands_still_while_a_person_answers(gateway):
    gateway.server(script={"threaded": True, "on": {"tools/call": {"ask": FORM}}}, timeout_seconds=5)

    async def ponder(question):
        await asyncio.sleep(5.1)
        return ACCEPT

    assert gateway.run(lambda: gateway.call(on_elicit=ponder)) == ACCEPT


def test_a_question_on_a_shared_stream_goes_only_to_the_call_that_asked(gateway, monkeypatch):
    on = {"tools/call slow": {"wait_for": "go"}, "tools/call stuck": {"hang": True}, "tools/call form": {"ask": FORM}}
    server, misled = gateway.server(script={"threaded": True, "on": on}), []

    async def bystander(question):
        misled.append(question)

    async def scenario():
        slow = asyncio.create_task(gateway.call("slow", on_elicit=bystander))
        asking = asyncio.create_task(gateway.call("form", on_elicit=accept))
        await until(lambda: len(server.received("tools/call")) == 2)
        server.release("go")
        assert (await asyncio.gather(slow, asking))[1] == ACCEPT

        monkeypatch.setattr(multiplexer, "DOUBT_SECONDS", 0.1)
        stuck = asyncio.create_task(gateway.call("stuck", on_elicit=bystander))
        assert await gateway.call("form", on_elicit=accept) == {"action": "cancel"}
        stuck.cancel()

    gateway.run(scenario)
    assert misled == []


def test_a_server_that_never_stops_asking_or_answers_in_an_unknown_way_is_given_up(gateway, monkeypatch):
    monkeypatch.setattr(exchange, "_MAX_ROUNDS", 3)
    form = {"resultType": "input_required", "inputRequests": {"a": {"method": "elicitation/create", "params": FORM}}}
    roots = {"resultType": "input_required", "inputRequests": {"a": {"method": "roots/list"}}}
    complete = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    results = {
        "server/discover": complete | {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
        "tools/list": complete | {"tools": []},
        "tools/call form": form,
        "tools/call roots": roots,
        "tools/call task": {"resultType": "task"},
    }
    gateway.server(script={"on": {method: {"result": result} for method, result in results.items()}})

    async def scenario():
        assert "after 3 rounds" in str(await gateway.failure("form", on_elicit=accept))
        assert "not relayed" in str(await gateway.failure("roots", on_elicit=accept))
        assert "not known. The call may have run" in str(await gateway.failure("task"))

    gateway.run(scenario)


@every_transport
def test_an_oversize_result_is_refused_and_the_next_call_works(gateway, transport, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    server = gateway.server(transport, script={"on": {"tools/call big": {"big": 400_000}}})

    async def scenario():
        failure = await gateway.failure("big")
        assert "more than 32 MiB" in str(failure) and failure.may_have_run
        await gateway.call()

    gateway.run(scenario)
    assert len(server.received("initialize")) == (2 if transport == "sse" else 1)


def test_concurrent_calls_each_get_their_own_explanation(gateway):
    on = {
        "tools/call 401": {"status": 401},
        "tools/call 500": {"status": 500},
        "tools/call 307": {"status": 307, "headers": {"Location": "/elsewhere"}},
    }
    server = gateway.server("http", script={"on": on})

    async def scenario():
        return await asyncio.gather(*map(gateway.failure, ["401", "500", "307"]), gateway.call())

    *failures, _ = gateway.run(scenario)
    assert [(each.cause[:28], each.may_have_run) for each in failures] == [
        ("The server answered HTTP 401", False),
        ("The server answered HTTP 500", True),
        ("The server answered HTTP 307", False),
    ]
    assert {request["path"] for request in server.noted("request")} == {"/mcp"}


def test_a_cancelled_calls_stream_is_closed_and_not_resumed(gateway):
    stream = {"status": 200, "headers": {"Content-Type": "text/event-stream"}, "hang": True}
    server = gateway.server("http", script={"on": {"tools/call slow": stream}})

    async def scenario():
        calling = asyncio.create_task(gateway.call("slow"))
        await until(lambda: server.received("tools/call"))
        await gateway.call()
        calling.cancel()
        await until(lambda: server.noted("hung_up") and server.received("notifications/cancelled"))
        assert await gateway.count() > 0

    gateway.run(scenario)
    assert len(server.noted("request")) == len(server.noted("message")) and len(server.received("initialize")) == 1


def test_a_question_that_nobody_answers_does_not_block_the_next_calls(gateway, monkeypatch):
    monkeypatch.setattr(multiplexer, "BLOCKED_SECONDS", 0)
    gateway.server(script={"threaded": True, "on": {"tools/call": {"ask": FORM}}})
    ignored = []

    async def ignore(question):
        ignored.append(question)
        await asyncio.Event().wait()

    async def scenario():
        left = asyncio.create_task(gateway.call(on_elicit=ignore))
        await until(lambda: ignored)
        assert await gateway.call(on_elicit=accept) == ACCEPT
        left.cancel()

    gateway.run(scenario)
    assert len(ignored) == 1
