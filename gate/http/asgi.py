"""Reads requests and sends responses, for the entry points that use ASGI directly."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from typing import Any, TypeVar

from django.conf import settings
from django.http.request import split_domain_port, validate_host

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]

R = TypeVar("R")


class TooLargeError(Exception):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"The request is larger than {max_bytes // 2**20} MiB.")


def headers_of(scope: Mapping[str, Any]) -> dict[str, str]:
    """A repeated header's values are joined, so it never passes for either one of them."""
    found: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode(errors="replace")
        found[name] = f"{found[name]}, {value}" if name in found else value
    return found


def bearer_secret(authorization: str) -> str:
    """The secret in an Authorization header. Empty if there is none, or the scheme is not Bearer."""
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def is_own_host(host: str) -> bool:
    """Any other name may be one that a web page has pointed at this address (DNS rebinding)."""
    name = split_domain_port(host)[0]
    return bool(name) and validate_host(name, settings.ALLOWED_HOSTS)


def is_own_origin(origin: str, host: str) -> bool:
    """Compares ports too: pages on another port of this host are sent our cookies."""
    origin, host = origin.lower(), host.lower()
    if origin in (trusted.lower() for trusted in settings.CSRF_TRUSTED_ORIGINS):
        return True
    schemes = ("https",) if settings.SESSION_COOKIE_SECURE else ("http", "https")
    return is_own_host(host) and origin in (f"{scheme}://{host}" for scheme in schemes)


async def read_body(receive: Receive) -> bytes | None:
    """None if the client left first. `Limits` has already refused a body that is too large."""
    chunks = []
    while (message := await receive())["type"] != "http.disconnect":
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)
    return None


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
