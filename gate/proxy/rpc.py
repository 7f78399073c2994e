"""JSON-RPC as MCP uses it."""

import json
from dataclasses import dataclass
from typing import Any, TypeGuard

Json = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
RESOURCE_NOT_FOUND, HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION = -32002, -32020, -32021, -32022
URL_ELICITATION_REQUIRED = -32042
# Ours, so outside the range that JSON-RPC reserves. Resources and prompts have no `isError` to say these in.
DENIED, HELD, RATE_LIMITED = 4030, 4031, 4290

# ASCII, because text may hold lone surrogates, which UTF-8 cannot carry.
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class RpcError(Exception):
    """`status` is the HTTP status, where the revision does not settle it."""

    def __init__(self, code: int, message: str, data: Any = None, *, status: int | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.data, self.status = code, message, data, status

    def as_json(self) -> Json:
        return {"code": self.code, "message": self.message} | ({} if self.data is None else {"data": self.data})


@dataclass(frozen=True, slots=True)
class Message:
    """A request, a notification (no `id`), or the answer to a request of ours (no `method`)."""

    id: str | int | None
    method: str
    params: Json
    meta: Json
    raw: Json


def message_from(raw: object) -> Message:
    if not isinstance(raw, dict) or raw.get("jsonrpc") != "2.0":
        raise _invalid('A message must be a JSON object with "jsonrpc": "2.0".')
    if "method" not in raw and ("result" in raw) != ("error" in raw):
        return Message(id_of(raw), "", {}, {}, raw)
    if not isinstance(raw.get("method"), str) or not raw["method"]:
        raise _invalid("A message needs a method, a result or an error.")
    if "id" in raw and not is_id(raw["id"]):
        raise _invalid("A request's id must be text or a whole number.")
    params = _object_at(raw, "params")
    return Message(raw.get("id"), raw["method"], params, _object_at(params, "_meta"), raw)


def is_id(value: object) -> TypeGuard[str | int]:
    return isinstance(value, str | int) and not isinstance(value, bool)


def id_of(raw: object) -> str | int | None:
    found = raw.get("id") if isinstance(raw, dict) else None
    return found if is_id(found) else None


def text_at(params: Json, key: str) -> str:
    value = params.get(key)
    if not isinstance(value, str):
        raise RpcError(INVALID_PARAMS, f"The parameter {key} must be text.")
    return value


def notification(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def failure(request_id: str | int | None, error: RpcError) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": error.as_json()}


def tool_error(text: str) -> Json:
    """Models read a tool's error, whereas many clients hide a protocol error from them."""
    return {"content": [{"type": "text", "text": text}], "isError": True}


def encode(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def _object_at(holder: Json, key: str) -> Json:
    value = holder.get(key)
    if value is not None and not isinstance(value, dict):
        raise _invalid(f"A message's {key} must be a JSON object.")
    return value or {}


def _invalid(message: str) -> RpcError:
    return RpcError(INVALID_REQUEST, message, status=400)
