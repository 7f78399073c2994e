"""Finds the registered tool behind the name that a client made for it."""

import re
from weakref import WeakKeyDictionary

from gate.hooks.events import Use
from gate.services.policies import Policy
from registry.models import Tool

# What each client turns into an underscore. The others say a tool's name as it is.
_MANGLED = {"claude-code": str.maketrans(".", "_"), "codex": str.maketrans(".-", "__")}
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]")
_BRIDGE = re.compile(r"""(?:^|[/\\])trigate(?:\.exe)?["']? stdio\Z""")
_LONGEST_SERVER = 32

_listings: WeakKeyDictionary[Policy, dict[str, list[tuple[str, str]]]] = WeakKeyDictionary()


def gateway_tool(use: Use, gateway: str, addresses: tuple[str, ...]) -> str:
    """The name under which the gateway offers it, if the client is calling the gateway."""
    if not use.is_mcp:
        return ""
    if use.server:
        is_gateway = use.server in (gateway, *(f"{url}/mcp" for url in addresses)) or _BRIDGE.search(use.server)
        return use.name if is_gateway else ""
    server, _, name = use.name.partition("__")
    # Every name that the gateway offers has a server in it.
    return name if _folded(server) == _folded(gateway) and "__" in name else ""


def registered_name(policy: Policy, client: str, use: Use) -> str:
    """As `server/tool`. A name that fits several tools comes out as one that the engine refuses."""
    if not use.is_mcp:
        return f"{client}/{use.name}"
    cuts = (at for at in range(1, _LONGEST_SERVER + 1) if use.name.startswith("__", at))
    readings = [(use.server, use.name)] if use.server else [(use.name[:at], use.name[at + 2 :]) for at in cuts]
    found = [
        f"{server}/{tool}"
        for said_server, said_tool in readings
        for server, tool in _listing(policy).get(_folded(said_server), ())
        if tool.translate(_MANGLED.get(client, {})) == said_tool
    ]
    exact = [name for name in found if name.startswith(f"{use.server}/")]
    return " or ".join(sorted(exact or found)) or ("/".join(readings[0]) if readings else f"mcp__{use.name[:200]}")


def _listing(policy: Policy) -> dict[str, list[tuple[str, str]]]:
    """Tools that nobody may call are in it too: they could be what the client means."""
    if (listing := _listings.get(policy)) is None:
        listing = {}
        rows = Tool.objects.filter(kind=Tool.Kind.TOOL, listed=True, server__retired=False).order_by()
        for server, tool in rows.values_list("server__name", "name"):
            listing.setdefault(_folded(server), []).append((server, tool))
        _listings[policy] = listing
    return listing


def _folded(server: str) -> str:
    return _NOT_ALPHANUMERIC.sub("_", server.lower())
