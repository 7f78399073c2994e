import json
from contextlib import asynccontextmanager
from functools import wraps

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.db import OperationalError, connections
from django.test import Client
from guardian.shortcuts import assign_perm, remove_perm

from gate import events
from gate.pages import consumers, feed
from gate.pages.routing import websocket_application
from tests.support.registry import make_agent

pytestmark = pytest.mark.django_db(transaction=True)


def in_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        async_to_sync(test)(**fixtures)
        assert not events._pollers
        connections.close_all()

    return run


async def signed_in(user):
    client = Client()
    await client.aforce_login(user)
    return client


class Socket(ApplicationCommunicator):
    async def told(self):
        """The next snapshot, or the code that the socket was closed with."""
        message = await self.receive_output(20)
        return json.loads(message["text"]) if "text" in message else message["code"]

    async def ids(self):
        return [call["id"] for call in (await self.told())["calls"]]


@asynccontextmanager
async def socket(client=None, origin="http://localhost:9000", host="localhost:9000", path="/ws/approvals"):
    headers = {"host": host, "origin": origin, "cookie": client and client.cookies.output([], "", ";")}
    scope = {"type": "websocket", "path": path, "headers": [(k.encode(), v.encode()) for k, v in headers.items() if v]}
    connection = Socket(websocket_application, scope)
    await connection.send_input({"type": "websocket.connect"})
    connection.is_accepted = (await connection.receive_output(20))["type"] == "websocket.accept"
    yield connection
    await connection.send_input({"type": "websocket.disconnect", "code": 1000})
    await connection.wait(20)


@in_a_loop
async def test_the_owner_is_told_of_a_held_call_without_its_arguments(owner, hold):
    async with socket(await signed_in(owner)) as ada:
        assert await ada.ids() == []
        await ada.send_input({"type": "websocket.receive", "text": "not JSON"})

        call = await sync_to_async(hold)()

        told = await ada.told()
        assert told["calls"] == [{"id": str(call.pk), "agent": "bot", "tool": "mail/send"}]
        assert "eve@" not in json.dumps(told)


@in_a_loop
async def test_an_outsider_is_told_only_of_their_own(owner, outsider, hold):
    own_agent = await sync_to_async(make_agent)("other", outsider)
    async with socket(await signed_in(outsider)) as ben, socket(await signed_in(owner)) as ada:
        await ben.told(), await ada.told()
        await sync_to_async(hold)()
        await ada.told()

        own = await sync_to_async(hold)(own_agent)

        told = await ben.told()
        assert (told["waiting"], [call["id"] for call in told["calls"]]) == (1, [str(own.pk)])


@in_a_loop
async def test_a_new_connection_is_told_all_that_waits(owner, hold):
    call = await sync_to_async(hold)()
    await sync_to_async(hold)(state="denied")

    async with socket(await signed_in(owner)) as ada:
        assert await ada.ids() == [str(call.pk)]


@pytest.mark.parametrize("ending", ["signed out", "deactivated", "new password"])
@in_a_loop
async def test_nothing_more_is_told_once_the_session_has_ended(owner, hold, ending):
    client = await signed_in(owner)
    async with socket(client) as ada:
        await ada.told()
        if ending == "signed out":
            await client.alogout()
        if ending == "new password":
            owner.set_password("another")
        owner.is_active = ending != "deactivated"
        await owner.asave()

        await sync_to_async(hold)()

        assert await ada.told() == consumers.SIGNED_OUT


@in_a_loop
async def test_a_former_approver_loses_the_calls_though_no_event_says_so(outsider, bot, hold, monkeypatch):
    monkeypatch.setattr(consumers, "RECHECK_SECONDS", 0.01)
    await sync_to_async(assign_perm)("approve_profile", outsider, bot.profile)
    call = await sync_to_async(hold)()
    async with socket(await signed_in(outsider)) as ben:
        assert await ben.ids() == [str(call.pk)]

        await sync_to_async(remove_perm)("approve_profile", outsider, bot.profile)

        assert await ben.ids() == []


@in_a_loop
async def test_a_stranger_is_told_nothing():
    async with socket() as stranger:
        assert await stranger.told() == consumers.SIGNED_OUT


@in_a_loop
async def test_only_our_own_origin_and_path_are_accepted(owner):
    client = await signed_in(owner)
    for request, is_ours in [
        ({}, True),
        ({"origin": "http://127.0.0.1:8000", "host": "behind-a-proxy"}, True),
        ({"origin": "http://localhost:9001"}, False),
        ({"origin": "http://elsewhere.test"}, False),
        ({"origin": "http://elsewhere.test", "host": "elsewhere.test"}, False),
        ({"origin": "null"}, False),
        ({"origin": None}, False),
        ({"path": "/ws/other"}, False),
    ]:
        async with socket(client, **request) as connection:
            assert connection.is_accepted == is_ours, request


@in_a_loop
async def test_a_database_outage_asks_the_browser_to_try_again(owner, monkeypatch):
    def fail(_):
        raise OperationalError("gone")

    monkeypatch.setattr(feed, "snapshot", fail)

    async with socket(await signed_in(owner)) as ada:
        assert await ada.told() == consumers.TRY_AGAIN
