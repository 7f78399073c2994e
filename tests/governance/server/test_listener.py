import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvloop

from governance.commands.serve import listen


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_connections_on_the_shared_socket_send_without_delay(run):
    async def accepted_option():
        accepted = asyncio.Queue()
        listener = listen("127.0.0.1", 0)
        async with await asyncio.start_server(lambda _, writer: accepted.put_nowait(writer), sock=listener):
            with socket.create_connection(listener.getsockname()):
                writer = await accepted.get()
                option = writer.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
                writer.close()
        return option

    # In a thread, since a browser test may have left an event loop running in this one.
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run, accepted_option()).result()
