"""JSON-RPC messages. The bridge reads them to route them, and passes on the bytes that it was given."""

import json
from typing import Any, NamedTuple

META_PREFIX = "io.modelcontextprotocol/"
PARSE_ERROR = -32700
INVALID_REQUEST = -32600
# Outside the range that JSON-RPC and MCP reserve.
GATE_UNAVAILABLE = -31000


class Message(NamedTuple):
    body: dict[str, Any]
    raw: bytes

    @classmethod
    def of(cls, **fields: Any) -> "Message":
        body = {"jsonrpc": "2.0", **fields}
        return cls(body, json.dumps(body).encode())

    @classmethod
    def error(cls, request_id: Any, code: int, text: str) -> "Message":
        return cls.of(id=request_id, error={"code": code, "message": text})

    @classmethod
    def read(cls, raw: bytes) -> "Message | None":
        try:
            body = json.loads(raw.decode())
        except (ValueError, RecursionError):
            return None
        return cls(body, raw) if isinstance(body, dict) and body.get("jsonrpc") == "2.0" else None

    @property
    def id(self) -> Any:
        return self.body.get("id")

    @property
    def method(self) -> str:
        return str(self.body.get("method", ""))

    @property
    def is_request(self) -> bool:
        return "method" in self.body and "id" in self.body

    @property
    def is_response(self) -> bool:
        return "method" not in self.body and ("result" in self.body or "error" in self.body)

    @property
    def params(self) -> dict[str, Any]:
        return mapping(self.body.get("params"))

    @property
    def result(self) -> dict[str, Any]:
        return mapping(self.body.get("result"))

    @property
    def meta(self) -> dict[str, Any]:
        return mapping(self.params.get("_meta"))

    @property
    def revision(self) -> str:
        """What a request of 2026-07-28 or later says that it speaks. Earlier ones don't say."""
        return str(self.meta.get(f"{META_PREFIX}protocolVersion", ""))


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
