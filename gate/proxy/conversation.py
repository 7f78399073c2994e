"""Finds the conversation that a gateway call belongs to."""

from gate.proxy import rpc
from gate.proxy.requests import Request
from gate.proxy.rpc import RpcError
from gate.services.conversations import DEFAULT
from gate.services.hooks import Named, Placement, call_place

_MAX_LENGTH = 200
# Codex's and VS Code's. Codex's `threadId` would part a subagent from the agent that reads its report.
_CLIENTS_OWN = ("sessionId", "vscode.conversationId")
# Claude Code's and Codex's. Their hooks get the same id as `tool_use_id`.
_TOOL_USE_IDS = ("claudecode/toolUseId", "callId")


def placement_of(request: Request) -> Placement:
    """By the header, else by the call that a hook expects, else by the client's own id. Reads the database."""
    said, params = conversation_of(request), request.message.params
    ids = (each for each in map(request.message.meta.get, _TOOL_USE_IDS) if isinstance(each, str))
    call_id = next((each for each in ids if each.isprintable()), "")
    call = Named(str(params.get("name")), params.get("arguments"), call_id)
    placed = call_place(caller=request.caller, call=call, clients_own=said)
    return Placement(said, guarded=placed.guarded) if request.headers.get("trigate-conversation") else placed


def conversation_of(request: Request) -> str:
    """The one that the request itself names. Never the MCP session, which a reconnect replaces."""
    named = (request.headers.get("trigate-conversation"), *map(request.message.meta.get, _CLIENTS_OWN))
    name = next((each for each in named if each and isinstance(each, str)), DEFAULT)
    if len(name) > _MAX_LENGTH or not name.isprintable():
        message = f"A conversation's name takes at most {_MAX_LENGTH} characters, and no control characters."
        raise RpcError(rpc.INVALID_PARAMS, message, status=400)
    return name
