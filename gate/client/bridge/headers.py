"""The HTTP headers that each era of MCP wants beside a message."""

import json
import re
from typing import Any

from gate.client.bridge.messages import Message, mapping

_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_PLAIN = re.compile(r"[\w./:-]+", re.ASCII)


class Headers:
    """Learns what it needs from the answers that pass by. The SDK is slow to load, so only rare cases load it."""

    def __init__(self) -> None:
        self.session = ""
        self.agreed_revision = ""
        self.knows_tools = False
        self._mirroring_schemas: dict[str, Any] = {}

    def note_tools(self, listing: dict[str, Any]) -> None:
        self.knows_tools = True
        for tool in map(mapping, listing.get("tools") or []):
            name, schema = str(tool.get("name")), tool.get("inputSchema")
            self._mirroring_schemas.pop(name, None)
            if '"x-mcp-header"' in json.dumps(schema):
                self._mirroring_schemas[name] = schema

    def of_session(self) -> dict[str, str]:
        known = {"Mcp-Session-Id": self.session, "MCP-Protocol-Version": self.agreed_revision}
        return {name: _encoded(value) if name != "Mcp-Session-Id" else value for name, value in known.items() if value}

    def of(self, message: Message) -> dict[str, str]:
        headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        if message.method == "initialize":
            return headers
        if not message.revision:
            return headers | self.of_session()
        headers |= {"MCP-Protocol-Version": _encoded(message.revision), "Mcp-Method": _encoded(message.method)}
        name = message.params.get(_NAMED_BY.get(message.method, ""))
        if isinstance(name, str):
            headers["Mcp-Name"] = _encoded(name)
            if message.method == "tools/call" and name in self._mirroring_schemas:
                headers |= _mirrored(self._mirroring_schemas[name], mapping(message.params.get("arguments")))
        return headers


def _encoded(value: str) -> str:
    if _PLAIN.fullmatch(value):
        return value
    from mcp.shared.inbound import encode_header_value

    return encode_header_value(value)


def _mirrored(schema: Any, arguments: dict[str, Any]) -> dict[str, str]:
    from mcp.shared.inbound import find_invalid_x_mcp_header, mcp_param_headers, x_mcp_header_map

    return {} if find_invalid_x_mcp_header(schema) else mcp_param_headers(x_mcp_header_map(schema), arguments)
