"""Finds the conversation that a gateway call belongs to."""

from gate.proxy import rpc
from gate.proxy.requests import Request
from gate.proxy.rpc import RpcError
from gate.services.conversations import DEFAULT

_MAX_LENGTH = 200
# Codex's and VS Code's. Codex's `threadId` would part a subagent from the agent that reads its report.
_CLIENTS_OWN = ("sessionId", "vscode.conversationId")


def conversation_of(request: Request) -> str:
    """Never the MCP session, which a reconnect replaces."""
    named = (request.headers.get("trigate-conversation"), *map(request.message.meta.get, _CLIENTS_OWN))
    name = next((each for each in named if each and isinstance(each, str)), DEFAULT)
    if len(name) > _MAX_LENGTH or not name.isprintable():
        message = f"A conversation's name takes at most {_MAX_LENGTH} characters, and no control characters."
        raise RpcError(rpc.INVALID_PARAMS, message, status=400)
    return name
