"""Reads every page of a server's tool list, exactly as it was sent."""

import json
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import MCPError
from mcp.types import METHOD_NOT_FOUND, ListToolsRequest, ListToolsResult, PaginatedRequestParams

from registry.upstream import limits
from registry.upstream.connection import Connection, connect
from registry.upstream.spec import ServerSpec


@dataclass
class Pages:
    entries: list[Any] = field(default_factory=list)
    info: dict[str, str] = field(default_factory=dict)
    incomplete: str = ""


async def pages_read(spec: ServerSpec) -> Pages:
    reader, is_read = _Reader(spec), False
    seconds = min(spec.timeout_seconds, limits.LISTING_SECONDS)
    with anyio.move_on_after(limits.LISTING_SECONDS):
        async with connect(spec, middleware=[reader.set_tools_aside]) as connection:
            reader.pages.info = _info(connection)
            with anyio.move_on_after(seconds):
                await reader.read(connection)
                is_read = True
    if not is_read:
        raise spec.error(f"The server did not list its tools within {seconds:g} s.")
    return reader.pages


class _Reader:
    def __init__(self, spec: ServerSpec) -> None:
        self.spec, self.pages = spec, Pages()
        self.page: list[Any] = []
        self.size = 0

    async def set_tools_aside(self, message: Any, call_next: Any) -> Any:
        """The SDK would drop a tool's unknown fields, and refuse a whole page for one broken tool."""
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self.page = result["tools"]
        return result | {"tools": []}

    async def read(self, connection: Connection) -> None:
        cursor: str | None = None
        followed: set[str] = set()
        earlier: set[str] = set()
        for _ in range(limits.LISTING_PAGES):
            cursor = await self._turn_page(connection, cursor)
            texts = [json.dumps(entry) for entry in self.page]
            self.size += sum(map(len, texts)) + len(cursor or "")
            is_looping = cursor in followed
            # The page that closes a loop repeats tools, which does not make them duplicates.
            self.pages.entries += [
                entry for entry, text in zip(self.page, texts, strict=True) if not (is_looping and text in earlier)
            ]
            self._check_limits()
            if is_looping:
                self.pages.incomplete = "The server's pages go round in a loop, so its list of tools may be incomplete."
            if cursor is None or is_looping:
                return
            followed.add(cursor)
            earlier.update(texts)
        raise self.spec.error(f"The server's list of tools had not ended after {limits.LISTING_PAGES:,} pages.")

    async def _turn_page(self, connection: Connection, cursor: str | None) -> str | None:
        self.page = []
        request = ListToolsRequest(params=None if cursor is None else PaginatedRequestParams(cursor=cursor))
        try:
            return (await connection.client.session.send_request(request, ListToolsResult)).next_cursor
        except MCPError as error:
            offers_tools = connection.client.server_capabilities.tools is not None
            if error.code == METHOD_NOT_FOUND and cursor is None and not offers_tools:
                return None
            raise

    def _check_limits(self) -> None:
        if len(self.pages.entries) > limits.LISTING_TOOLS:
            raise self.spec.error(f"The server lists more than {limits.LISTING_TOOLS:,} tools.")
        if self.size > limits.LISTING_BYTES:
            raise self.spec.error(f"The server's list of tools is over {limits.LISTING_BYTES // limits.MEBIBYTE} MiB.")


def _info(connection: Connection) -> dict[str, str]:
    identity = connection.client.server_info
    said = {"name": identity.name, "version": identity.version} if identity else {}
    said["protocol"] = connection.client.protocol_version
    return {key: connection.spec.redactor.line(text, 100) for key, text in said.items()}
