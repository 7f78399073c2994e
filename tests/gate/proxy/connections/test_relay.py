"""Two pools stand in for two web processes: they share only the database."""

import asyncio
import secrets
import socket
from datetime import timedelta

import pytest
from django.utils import timezone

from gate.models import Lease
from gate.proxy import connections
from gate.proxy.connections import records, relay
from gate.proxy.connections.pool import Pool
from gate.proxy.connections.requests import EVERY_MODE, Request
from registry.models import Server
from tests.gate.proxy.connections.conftest import until

FORM = {"message": "Who?", "requestedSchema": {"type": "object", "properties": {}}}


def with_other(gateway, scenario):
    async def main():
        other = Pool()

        def call(tool, **more):
            return other.forward(
                Request(gateway.agent.pk, "lab", gateway.version, "tools/call", {"name": tool}, **more)
            )

        try:
            await scenario(other, call)
        finally:
            await other.close()

    gateway.run(main)


def leave_lease(gateway, listener, seconds=60, machine=None):
    return Lease.objects.create(
        agent=gateway.agent,
        server=Server.objects.get(),
        holder=secrets.token_hex(16),
        machine=machine or socket.gethostname(),
        host="127.0.0.1",
        port=listener.getsockname()[1],
        expires_at=timezone.now() + timedelta(seconds=seconds),
    )


def test_an_agent_has_one_process_whichever_worker_takes_the_call(gateway):
    server = gateway.server()

    async def scenario(other, call):
        first, second = await asyncio.gather(gateway.call("count"), call("count"))
        assert {first["count"], second["count"]} == {1, 2}
        assert [(await call("count"))["count"], await gateway.count()] == [3, 4]

    with_other(gateway, scenario)
    assert len(server.noted("pid")) == 1


@pytest.mark.once
def test_the_relay_carries_progress_questions_errors_and_cancellation(gateway):
    on = {
        "tools/call talk": {"progress": 2, "ask": FORM},
        "tools/call wrong": {"error": {"code": 7, "message": "No", "data": [1]}},
        "tools/call slow": {"hang": True},
        "tools/call crash": {"exit": 1},
    }
    server, seen = gateway.server(script={"threaded": True, "on": on}), []

    async def note(message):
        seen.append(message)
        return {"action": "decline"}

    async def scenario(other, call):
        await gateway.call()
        assert await call("talk", elicitation=EVERY_MODE, on_progress=note, on_elicit=note) == {"action": "decline"}
        assert seen == [{"progress": 0}, {"progress": 1}, FORM]
        with pytest.raises(connections.UpstreamRpcError) as raised:
            await call("wrong")
        assert vars(raised.value) == {"code": 7, "message": "No", "data": [1]}
        slow = asyncio.create_task(call("slow"))
        await until(lambda: len(server.received("tools/call")) == 4)
        slow.cancel()
        await until(lambda: server.received("notifications/cancelled"))
        with pytest.raises(connections.UpstreamFailure, match=r"exited with code 1\. The call may have run"):
            await call("crash")

    with_other(gateway, scenario)


def test_when_the_holder_dies_its_call_is_not_repeated_and_the_next_takes_over(gateway):
    server = gateway.server(script={"on": {"tools/call slow": {"hang": True}}})

    async def scenario(other, call):
        await call("count")
        slow = asyncio.create_task(gateway.failure("slow"))
        await until(lambda: len(server.received("tools/call")) == 2)
        await other.relay.close()
        assert (await slow).may_have_run
        assert await gateway.count() == 1

    with_other(gateway, scenario)
    assert [call["params"]["name"] for call in server.received("tools/call")] == ["count", "slow", "count"]


@pytest.mark.parametrize(("machine", "says"), [(None, "does not answer"), ("elsewhere", "no TRIGATE_NODE_ADDRESS")])
def test_a_holder_that_may_be_alive_keeps_the_connection_until_its_lease_runs_out(gateway, monkeypatch, machine, says):
    monkeypatch.setattr(relay, "GREETING_SECONDS", 0.05)
    gateway.server()

    async def scenario():
        failure = await gateway.failure()
        assert says in str(failure) and not failure.may_have_run
        await records.run(Lease.objects.update, expires_at=timezone.now())
        assert await gateway.count() == 1

    with socket.create_server(("127.0.0.1", 0)) as frozen:
        leave_lease(gateway, frozen, machine=machine)
        gateway.run(scenario)


@pytest.mark.once
def test_the_relay_hangs_up_on_a_peer_without_the_key(gateway):
    server = gateway.server()

    async def scenario(other, call):
        holder = await other.relay.listen()
        reader, writer = await asyncio.open_connection(holder.host, holder.port)
        writer.write(bytes(16) + (18).to_bytes(4) + bytes(18))
        # Its nonce and its sealed greeting, and no more.
        assert len(await reader.read()) == 16 + 4 + 18
        writer.close()

    with_other(gateway, scenario)
    assert server.noted("pid") == []
