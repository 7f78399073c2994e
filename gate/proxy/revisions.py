"""Which revision of MCP a client speaks, and what that changes.

A legacy session is stored nowhere: its id spells out what `initialize` settled, so any worker can serve it. That is
all the client's own word, and it grants nothing.
"""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

from gate.policy.text import excerpt
from gate.proxy import rpc
from gate.proxy.rpc import Json, Message, RpcError
from gate.proxy.tool_schemas import without_invalid_headers

MODERN = "2026-07-28"
LEGACY = ("2025-11-25", "2025-06-18", "2025-03-26")
OLDEST = LEGACY[-1]
SUPPORTED = (MODERN, *LEGACY)

META = "io.modelcontextprotocol/"
IDENTITY = {"name": "trigate", "title": "Trigate", "version": version("trigate")}

_VERSION_HEADER = "mcp-protocol-version"
_SESSION = re.compile(rf"[0-9a-f]{{32}}\.({'|'.join(LEGACY)})((?:\.form)?(?:\.url)?)")
_CACHEABLE = re.compile(r".*/list|resources/read|server/discover")
_MODERN_STATUS = {
    **dict.fromkeys((rpc.INVALID_REQUEST, rpc.INVALID_PARAMS, rpc.HEADER_MISMATCH, rpc.UNSUPPORTED_VERSION), 400),
    rpc.METHOD_NOT_FOUND: 404,
}


@dataclass(frozen=True, slots=True)
class McpClient:
    version: str = OLDEST
    session: str = ""
    elicits: tuple[str, ...] = ()
    """The modes of elicitation that it takes."""

    @property
    def is_modern(self) -> bool:
        return self.version == MODERN


def client_of(message: Message, headers: Mapping[str, str]) -> McpClient:
    if message.method == "initialize" and headers.get(_VERSION_HEADER) != MODERN:
        return _begun(message.params)
    if f"{META}protocolVersion" in message.meta or headers.get(_VERSION_HEADER, OLDEST) not in LEGACY:
        return _modern(message, headers)
    return legacy_client(headers)


def legacy_client(headers: Mapping[str, str]) -> McpClient:
    named, session = headers.get(_VERSION_HEADER), headers.get("mcp-session-id")
    if named is not None and named not in LEGACY:
        raise _unsupported(named)
    if session is None:
        return McpClient(named or OLDEST)
    if not (settled := _SESSION.fullmatch(session)):
        raise RpcError(rpc.INVALID_REQUEST, "The session is unknown. Initialize again.", status=404)
    return McpClient(named or settled[1], session, tuple(settled[2].split(".")[1:]))


def check_argument_headers(schema: Mapping[str, object], arguments: object, headers: Mapping[str, str]) -> None:
    import mcp  # noqa: F401
    from mcp.shared.inbound import validate_mcp_param_headers

    offered = without_invalid_headers(dict(schema))
    if isinstance(arguments, dict) and (rejection := validate_mcp_param_headers(offered, arguments, headers)):
        raise RpcError(rejection.code, rejection.message)


def result_for(client: McpClient, method: str, result: Json) -> Json:
    """The result in the client's era, whichever era made it."""
    shaped = {key: value for key, value in result.items() if key not in ("_meta", "ttlMs", "cacheScope")}
    given = result.get("_meta")
    meta = {key: value for key, value in given.items() if key != f"{META}serverInfo"} if isinstance(given, dict) else {}
    if client.is_modern:
        meta[f"{META}serverInfo"] = IDENTITY
        # Clients must not cache: a change of policy holds at once, and every read is decided.
        if shaped.setdefault("resultType", "complete") == "complete" and _CACHEABLE.fullmatch(method):
            shaped |= {"ttlMs": 0, "cacheScope": "private"}
    else:
        shaped.pop("resultType", None)
        if not isinstance(shaped.get("structuredContent", {}), dict):
            # Only the modern era has other structured content than an object.
            text = rpc.encode(shaped.pop("structuredContent")).decode()
            shaped["content"] = shaped.get("content") or [{"type": "text", "text": text}]
    return shaped | {"_meta": meta} if meta or given == {} else shaped


def error_for(client: McpClient, error: RpcError) -> RpcError:
    code = rpc.INVALID_PARAMS if client.is_modern and error.code == rpc.RESOURCE_NOT_FOUND else error.code
    status = error.status or (_MODERN_STATUS.get(code, 200) if client.is_modern else 200)
    return RpcError(code, error.message, error.data, status=status)


def _begun(params: Json) -> McpClient:
    wanted = rpc.text_at(params, "protocolVersion")
    agreed = wanted if wanted in LEGACY else LEGACY[0]
    modes = _modes(params.get("capabilities"), agreed)
    return McpClient(agreed, ".".join([secrets.token_hex(16), agreed, *modes]), modes)


def _modern(message: Message, headers: Mapping[str, str]) -> McpClient:
    # Imported here: the SDK takes about half a second to load, which a gate with no MCP clients is spared.
    import mcp  # noqa: F401
    from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request

    if f"{META}protocolVersion" not in message.meta and headers[_VERSION_HEADER] != MODERN:
        raise _unsupported(headers[_VERSION_HEADER])
    if message.id is None or not message.method:
        return McpClient(MODERN)
    if message.method == "initialize" and f"{META}protocolVersion" not in message.meta:
        return _begun(message.params)
    route = classify_inbound_request(message.raw, headers=headers, supported_modern_versions=[MODERN])
    if isinstance(route, InboundLadderRejection):
        if route.code == rpc.UNSUPPORTED_VERSION:
            raise _unsupported(headers[_VERSION_HEADER])
        raise RpcError(route.code, route.message, route.data, status=400)
    return McpClient(MODERN, elicits=_modes(route.client_capabilities, MODERN))


def _modes(capabilities: object, revision: str) -> tuple[str, ...]:
    declared = capabilities.get("elicitation") if isinstance(capabilities, dict) else None
    if not isinstance(declared, dict) or revision == OLDEST:
        return ()
    if revision == "2025-06-18":
        return ("form",)
    return tuple(mode for mode in ("form", "url") if mode in declared) or ("form",)


def _unsupported(requested: str) -> RpcError:
    message = f"The protocol version {excerpt(requested, 40)} is not supported in this form of request."
    return RpcError(rpc.UNSUPPORTED_VERSION, message, {"supported": SUPPORTED, "requested": requested}, status=400)
