"""The demo's agent. Its choices are scripted, and its calls are real: they go through `/mcp` like anyone's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

from gate.client import transport
from gate.client.settings import Settings

CONVERSATION = "demo"


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    ran: bool
    text: str


class ScriptedAgent:
    def __init__(self, http: httpx2.AsyncClient, client: Client) -> None:
        self._http, self._client = http, client

    async def hear(self, prompt: str) -> None:
        response = await self._http.post("/api/v1/prompts", json={"conversation": CONVERSATION, "text": prompt})
        response.raise_for_status()

    async def call(self, call: Call) -> Reply:
        result = await self._client.call_tool(call.tool.replace("/", "__"), call.arguments)
        return Reply(
            not result.is_error, " ".join(part.text for part in result.content if isinstance(part, TextContent))
        )

    async def approval(self, call: Call) -> dict[str, Any] | None:
        """The newest approval that this call asked for."""
        approvals = (await self._http.get("/api/v1/approvals")).raise_for_status().json()["results"]
        return next((each for each in approvals if Call(each["tool"], each["arguments"]) == call), None)


@asynccontextmanager
async def scripted_agent(url: str, key: str) -> AsyncIterator[ScriptedAgent]:
    settings = Settings(url=url, key=key, timeout=120)
    headers = transport.authorization(settings) | {"Trigate-Conversation": CONVERSATION}
    async with (
        httpx2.AsyncClient(**transport.client_options(settings), headers=headers) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        yield ScriptedAgent(http, client)
