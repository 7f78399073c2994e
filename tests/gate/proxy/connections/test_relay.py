"""Two pools stand in for two web processes: they share only the database."""

import asyncio
import secrets
import signal
import subprocess
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from gate import layers
from gate.models import Lease
from gate.models.worker_messages import LayerMessage
from gate.proxy import connections
from gate.proxy.connections import messenger, records, relay
from gate.proxy.connections.pool import Pool
from gate.proxy.connections.requests import EVERY_MODE, Request
from registry.models import Server
from tests.faults.services import Redis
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


def leave_lease(gateway, **differences):
    holder = replace(records.Holder.for_this_process(), **differences)
    records.lease_claim(gateway.agent.pk, Server.objects.get().pk, holder, None)


def ended_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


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
        await other.close()
        assert (await slow).may_have_run
        assert await gateway.count() == 1

    with_other(gateway, scenario)
    assert [call["params"]["name"] for call in server.received("tools/call")] == ["count", "slow", "count"]


def test_the_lease_of_a_process_that_has_ended_is_taken_at_once(gateway):
    gateway.server()
    leave_lease(gateway, pid=ended_pid())

    assert gateway.run(gateway.count) == 1


def test_a_holder_that_falls_silent_during_a_call_fails_it_and_it_is_not_repeated(gateway, monkeypatch):
    monkeypatch.setattr(relay, "HEARTBEAT_SECONDS", 0.2)
    server = gateway.server(script={"threaded": True, "on": {"tools/call slow": {"hang": True}}})

    async def scenario(other, call):
        await call("count")
        slow = asyncio.create_task(gateway.failure("slow"))
        await until(lambda: len(server.received("tools/call")) == 2)
        other.relay.messenger.post = lambda to, message: None
        failure = await slow
        assert "stopped during the call" in str(failure) and failure.may_have_run
        await until(lambda: server.received("notifications/cancelled"))

    with_other(gateway, scenario)
    assert len(server.received("tools/call")) == 2


@pytest.mark.once
@pytest.mark.parametrize("fate", ["cancelled", "late"])
def test_a_call_that_was_held_up_on_its_way_does_not_run(gateway, monkeypatch, fate):
    gateway.server()

    async def scenario(other, call):
        await call("count")
        await gateway.count()
        post, held_up, served = connections._pool.relay.messenger.post, [], []
        serve, other.relay.serve = other.relay.serve, lambda request: served.append(request) or serve(request)
        with monkeypatch.context() as patch:
            patch.setattr(connections._pool.relay.messenger, "post", lambda *message: held_up.append(message))
            patch.setattr(time, "time", lambda now=time.time: now() - (60 if fate == "late" else 0))
            calling = asyncio.create_task(gateway.failure("count"))
            await until(lambda: held_up)
            if fate == "cancelled":
                calling.cancel()
                await asyncio.wait([calling])
        for message in held_up:
            post(*message)
        if fate == "late":
            assert not (await calling).may_have_run
        assert await gateway.count() == 3
        assert len(served) == 1

    with_other(gateway, scenario)


@pytest.mark.once
def test_a_call_with_an_ending_that_makes_no_sense_is_not_repeated(gateway):
    gateway.server()
    served = []

    async def serve(request):
        served.append(request)

    async def scenario(other, call):
        await call("count")
        other.relay.serve = serve
        assert (await gateway.failure()).may_have_run

    with_other(gateway, scenario)
    assert len(served) == 1


@pytest.mark.once
def test_a_holder_that_is_stopping_starts_no_server_for_a_relayed_call(gateway):
    server = gateway.server()

    async def scenario(other, call):
        await call("count")
        close_relay, failures = other.relay.close, []

        async def call_then_close():
            other.relay.close = close_relay
            failures.append(await gateway.failure())
            await close_relay()

        other.relay.close = call_then_close
        await other.close()
        assert "is stopping" in str(failures[0]) and not failures[0].may_have_run

    with_other(gateway, scenario)
    assert len(server.noted("pid")) == 1


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_holder_that_may_be_alive_keeps_the_connection_until_its_lease_runs_out(gateway, monkeypatch, is_elsewhere):
    monkeypatch.setattr(relay, "PING_SECONDS", 0.05)
    gateway.server()
    leave_lease(gateway, **{"machine": "elsewhere", "pid": ended_pid()} if is_elsewhere else {})

    async def scenario():
        failure = await gateway.failure()
        assert "does not answer" in str(failure) and not failure.may_have_run
        await records.run(Lease.objects.update, expires_at=timezone.now())
        assert await gateway.count() == 1

    gateway.run(scenario)


@pytest.mark.once
def test_a_message_is_stored_encrypted_and_only_until_it_is_received_or_old(gateway):
    LayerMessage.objects.create(channel="ended", at=timezone.now() - timedelta(hours=1))
    LayerMessage.objects.create(channel="b", ciphertext='{"from": "one without the key"}')
    heard = []

    async def scenario():
        sender = messenger.Messenger("a", None)
        sender.post("b", {"text": "a private word"})
        await sender.close()
        stored = await records.run(lambda: list(LayerMessage.objects.filter(channel="b").values()))
        assert len(stored) == 2 and "private word" not in str(stored)
        receiver = messenger.Messenger("b", lambda *message: heard.append(message))
        while await records.run(LayerMessage.objects.exists):
            await asyncio.sleep(0.01)
        await receiver.close()
        await records.run(records.disconnect)

    gateway.run(scenario)
    assert heard == [("a", {"text": "a private word"})]


@pytest.mark.once
def test_redis_carries_messages_and_those_that_it_holds_up_arrive_once_and_in_order(gateway, settings, monkeypatch):
    heard, stored, store = [], [], layers._store
    monkeypatch.setattr(layers, "_store", lambda *message: (stored.append(message), store(*message)))

    async def scenario():
        sender = messenger.Messenger(secrets.token_hex(), None)
        receiver = messenger.Messenger(name := secrets.token_hex(), lambda _, message: heard.append(message["n"]))

        async def deliver(n):
            sender.post(name, {"n": n})
            await until(lambda: n in heard)

        await until(lambda: sender.redis_works and receiver.redis_works)
        await deliver(1)
        await deliver(2)
        assert not stored
        redis.process.send_signal(signal.SIGSTOP)
        await deliver(3)
        await deliver(4)
        redis.process.send_signal(signal.SIGCONT)
        await asyncio.sleep(0.3)
        await deliver(5)
        await sender.close()
        await receiver.close()

    with Redis() as redis:
        layer = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [redis.url]}}
        settings.CHANNEL_LAYERS = {**settings.CHANNEL_LAYERS, "redis": layer}
        gateway.run(scenario)
    assert heard == [1, 2, 3, 4, 5]
