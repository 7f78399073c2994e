"""Finds the conversation that a gateway call belongs to."""

from gate.client.adapters import all_adapters
from gate.proxy import rpc
from gate.proxy.requests import Request
from gate.proxy.rpc import Json, RpcError
from gate.services.conversations import DEFAULT
from gate.services.hooks import Named, Placement, call_place

_MAX_LENGTH = 200
_CONVERSATION_KEYS = [key for adapter in all_adapters().values() if (key := adapter.conversation_meta_key)]
# A client's hook gets the same id as `tool_use_id`.
_CALL_ID_KEYS = [key for adapter in all_adapters().values() if (key := adapter.call_id_meta_key)]


def placement_of(request: Request) -> Placement:
    """By the header, else by the call that a hook expects, else by the client's own id. Reads the database."""
    said, params = conversation_of(request), request.message.params
    call = Named(str(params.get("name")), params.get("arguments"), call_id_in(request.message.meta))
    placed = call_place(caller=request.caller, call=call, clients_own=said)
    return Placement(said, guarded=placed.guarded) if request.headers.get("trigate-conversation") else placed


def conversation_of(request: Request) -> str:
    """The one that the request itself names. Never the MCP session, which a reconnect replaces."""
    return conversation_in(request.message.meta, request.headers.get("trigate-conversation"))


def call_id_in(meta: Json) -> str:
    return next((each for each in map(meta.get, _CALL_ID_KEYS) if isinstance(each, str) and each.isprintable()), "")


def conversation_in(meta: Json, header: str | None = None) -> str:
    named = (header, *map(meta.get, _CONVERSATION_KEYS))
    name = next((each for each in named if each and isinstance(each, str)), DEFAULT)
    if len(name) > _MAX_LENGTH or not name.isprintable():
        message = f"A conversation's name takes at most {_MAX_LENGTH} characters, and no control characters."
        raise RpcError(rpc.INVALID_PARAMS, message, status=400)
    return name
