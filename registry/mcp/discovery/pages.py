"""Reads every page of a server's lists, exactly as they were sent."""

import json
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import MCPError, types
from pydantic import ValidationError

from registry import resources as offers
from registry.mcp import limits
from registry.mcp.connection import Connection, connect
from registry.mcp.errors import UpstreamError
from registry.mcp.server_spec import ServerSpec


@dataclass(frozen=True)
class _List:
    method: str
    key: str
    capability: str
    request: Any
    result: Any


_LISTS = {
    offers.TOOL: _List("tools/list", "tools", "tools", types.ListToolsRequest, types.ListToolsResult),
    offers.PROMPT: _List("prompts/list", "prompts", "prompts", types.ListPromptsRequest, types.ListPromptsResult),
    offers.TEMPLATE: _List(
        "resources/templates/list",
        "resourceTemplates",
        "resources",
        types.ListResourceTemplatesRequest,
        types.ListResourceTemplatesResult,
    ),
    offers.RESOURCE: _List(
        "resources/list", "resources", "resources", types.ListResourcesRequest, types.ListResourcesResult
    ),
}
_KEYS = {each.method: each.key for each in _LISTS.values()}


@dataclass
class Pages:
    entries: list[Any] = field(default_factory=list)
    info: dict[str, str] = field(default_factory=dict)
    incomplete: str = ""
    instructions: str | None = None
    # By kind: the entries of each other list that could be read, and why a list failed or was cut short.
    offers: dict[str, list[Any]] = field(default_factory=dict)
    shortfalls: dict[str, str] = field(default_factory=dict)


async def pages_read(spec: ServerSpec) -> Pages:
    reader, pages = Reader(), None
    seconds = min(spec.timeout_seconds, limits.LISTING_SECONDS)
    try:
        with anyio.move_on_after(limits.LISTING_SECONDS):
            async with connect(spec, middleware=[reader.set_entries_aside]) as connection:
                with anyio.move_on_after(seconds):
                    pages = await tools_read(reader, connection)
                if pages:
                    await offers_read(reader, connection, pages, seconds)
    except UpstreamError as error:
        if not pages:
            raise
        pages.shortfalls = dict.fromkeys(pages.shortfalls, str(error))
    if not pages:
        raise spec.error(f"The server did not list its tools within {seconds:g} s.")
    return pages


async def tools_read(reader: "Reader", connection: Connection) -> Pages:
    entries, incomplete = await reader.read(connection, offers.TOOL)
    return Pages(entries, _info(connection), incomplete, connection.client.instructions)


async def offers_read(reader: "Reader", connection: Connection, pages: Pages, seconds: float) -> None:
    kinds = [kind for kind in _LISTS if kind != offers.TOOL and _is_offered(connection, kind)]
    pages.shortfalls = dict.fromkeys(kinds, f"The server did not list them within {seconds:g} s.")
    for kind in kinds:
        with anyio.move_on_after(seconds):
            try:
                entries, incomplete = await reader.read(connection, kind)
            except (MCPError, ValidationError, UpstreamError) as error:
                pages.shortfalls[kind] = str(connection.explain(error))
                continue
            pages.offers[kind] = entries
            pages.shortfalls[kind] = incomplete
            if not incomplete:
                del pages.shortfalls[kind]


class Reader:
    """Reads one list at a time, on a connection that has `set_entries_aside` as its middleware."""

    def __init__(self) -> None:
        self.page: list[Any] = []

    async def set_entries_aside(self, message: Any, call_next: Any) -> Any:
        """The SDK would drop an entry's unknown fields, and refuse a whole page for one broken entry."""
        result = await call_next(message)
        key = _KEYS.get(message.method)
        if key is None or not isinstance(result.get(key), list):
            return result
        self.page = result[key]
        return result | {key: []}

    async def read(self, connection: Connection, kind: str) -> tuple[list[Any], str]:
        """The entries, and why there may be more."""
        spec, size = connection.spec, 0
        cursor: str | None = None
        entries: list[Any] = []
        followed: set[str] = set()
        earlier: set[str] = set()
        for _ in range(limits.LISTING_PAGES):
            cursor = await self._turn_page(connection, kind, cursor)
            page, self.page = self.page, []
            texts = [json.dumps(entry) for entry in page]
            size += sum(map(len, texts)) + len(cursor or "")
            is_looping = cursor in followed
            # The page that closes a loop repeats entries, which does not make them duplicates.
            entries += [entry for entry, text in zip(page, texts, strict=True) if not (is_looping and text in earlier)]
            if kind == offers.TOOL and len(entries) > limits.LISTING_TOOLS:
                raise spec.error(f"The server lists more than {limits.LISTING_TOOLS:,} tools.")
            if size > limits.LISTING_BYTES:
                raise spec.error(f"The server's list of {kind}s is over {limits.LISTING_BYTES // limits.MEBIBYTE} MiB.")
            if kind != offers.TOOL and len(entries) > limits.LISTING_RESOURCES:
                return entries[
                    : limits.LISTING_RESOURCES
                ], f"Only the first {limits.LISTING_RESOURCES:,} are registered."
            if is_looping:
                return entries, f"The server's pages go round in a loop, so its list of {kind}s may be incomplete."
            if cursor is None:
                return entries, ""
            followed.add(cursor)
            earlier.update(texts)
        raise spec.error(f"The server's list of {kind}s had not ended after {limits.LISTING_PAGES:,} pages.")

    async def _turn_page(self, connection: Connection, kind: str, cursor: str | None) -> str | None:
        self.page, wanted = [], _LISTS[kind]
        request = wanted.request(params=None if cursor is None else types.PaginatedRequestParams(cursor=cursor))
        try:
            following: str | None = (await connection.client.session.send_request(request, wanted.result)).next_cursor
        except MCPError as error:
            # Many servers offer resources without templates, or the reverse.
            is_optional = kind != offers.TOOL or not _is_offered(connection, kind)
            if error.code == types.METHOD_NOT_FOUND and cursor is None and is_optional:
                return None
            raise
        return following


def _is_offered(connection: Connection, kind: str) -> bool:
    return getattr(connection.client.server_capabilities, _LISTS[kind].capability) is not None


def _info(connection: Connection) -> dict[str, str]:
    identity = connection.client.server_info
    said = {"name": identity.name, "version": identity.version} if identity else {}
    said["protocol"] = connection.client.protocol_version
    return {key: connection.spec.redactor.line(text, 100) for key, text in said.items()}
