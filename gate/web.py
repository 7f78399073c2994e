"""The little ASGI that the doors share."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from typing import Any, TypeVar

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]

R = TypeVar("R")


class TooLargeError(Exception):
    def __init__(self, most_bytes: int) -> None:
        super().__init__(f"The request is larger than {most_bytes // 2**20} MiB.")


async def read_body(receive: Receive, most_bytes: int) -> bytes | None:
    """None if the client left first."""
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        chunks.append(message.get("body", b""))
        size += len(chunks[-1])
        if size > most_bytes:
            raise TooLargeError(most_bytes)
        if not message.get("more_body"):
            return b"".join(chunks)


async def respond(send: Send, status: int, body: bytes, headers: Mapping[str, str] | None = None) -> None:
    named = {name.lower(): value for name, value in (headers or {}).items()}
    sent = {"content-type": "application/json", **named, "content-length": str(len(body))}
    raw = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in sent.items()]
    await send({"type": "http.response.start", "status": status, "headers": raw})
    await send({"type": "http.response.body", "body": body})


async def unless_gone(work: Coroutine[Any, Any, R], receive: Receive) -> R | None:
    """The work's result, or None, with the work cancelled, if the client leaves. The body must have been read."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        return None if leaving.done() else working.result()
    finally:
        working.cancel()
        leaving.cancel()
