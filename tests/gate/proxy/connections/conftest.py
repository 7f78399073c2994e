import asyncio
from contextlib import ExitStack

import pytest

from gate.proxy import connections
from gate.proxy.connections import records
from gate.services.callers import Caller
from gate.services.policies import Policy
from registry.models import Server
from tests.support.registry import make_agent, make_server
from tests.support.upstream import Scripted


class Gateway:
    """Calls `forward` as the gateway does. `run` gives it a loop, and closes its connections afterwards."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.agent = make_agent()

    def server(self, transport="stdio", name="lab", script=None, **fields):
        scripted = self.stack.enter_context(Scripted(self.folder / name, transport))
        scripted.script(**script or {})
        make_server(name, **scripted.fields, **fields)
        return scripted

    def run(self, scenario):
        async def main():
            try:
                async with asyncio.timeout(30):
                    return await scenario()
            finally:
                await connections.close()

        self.version = records.policy_version()
        return asyncio.run(main())

    async def call(self, tool="echo", *, server="lab", agent=None, arguments=None, **more):
        sent = {"method": "tools/call", "params": {"name": tool, "arguments": arguments or {}}} | more
        caller = Caller((agent or self.agent).pk, Policy(self.version))
        return await connections.forward(caller=caller, server=server, **sent)

    async def count(self, **more):
        return (await self.call("count", **more))["count"]

    async def failure(self, tool="echo", **more):
        with pytest.raises(connections.UpstreamFailure) as raised:
            await self.call(tool, **more)
        return raised.value

    async def edit(self, name="lab", **fields):
        def save():
            server = Server.objects.get(name=name)
            vars(server).update(fields)
            server.save()

        await records.run(save)
        self.version = await records.run(records.policy_version)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


@pytest.fixture
def gateway(transactional_db, tmp_path):
    with ExitStack() as stack:
        yield Gateway(tmp_path, stack)
