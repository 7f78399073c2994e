"""Finds the registered tool behind the name that a client made for it."""

import re
from weakref import WeakKeyDictionary

from django.utils import timezone

from gate.gateway_names import RESUME, exposed_name
from gate.hooks.events import Use
from gate.policy.admission import grants_for
from gate.services.callers import Caller
from gate.services.policies import Policy
from registry.models import Server, Tool

# What each client turns into an underscore. The others say a tool's name as it is.
_MANGLED = {"claude-code": str.maketrans(".", "_"), "codex": str.maketrans(".-", "__")}
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]")
_UNFIT = re.compile(r"[^A-Za-z0-9_-]")
_BRIDGE = re.compile(r"""(?:^|[/\\])trigate(?:\.exe)?["']? stdio\Z""")
_LONGEST_SERVER = 32

_listings: WeakKeyDictionary[Policy, dict[str, list[tuple[str, str]]]] = WeakKeyDictionary()
_offers: WeakKeyDictionary[Policy, dict[str, str]] = WeakKeyDictionary()


def gateway_tool(caller: Caller, client: str, use: Use, gateway: str, addresses: tuple[str, ...]) -> str:
    """The name under which the gateway offers it, if the client is calling the gateway."""
    if not use.is_mcp:
        return ""
    if use.server in (gateway, *(f"{url}/mcp" for url in addresses)):
        return use.name
    if use.server:
        return use.name if _BRIDGE.search(use.server) and _is_offered(caller, use.name) else ""
    # The client has joined the two names, so `trigate__dev__wipe` may also be `wipe` on a server `trigate__dev`.
    prefix = _UNFIT.sub("_", gateway).translate(_MANGLED.get(client, {})) + "__"
    name = use.name.removeprefix(prefix)
    is_gateway = name != use.name and _is_offered(caller, name) and not _fitting(caller.policy, client, use)
    return name if is_gateway else ""


def registered_name(policy: Policy, client: str, use: Use) -> str:
    """As `server/tool`. A name that fits several tools comes out as one that the engine refuses."""
    if not use.is_mcp:
        return f"{client}/{use.name}"
    found = _fitting(policy, client, use)
    exact = [name for name in found if name.startswith(f"{use.server}/")]
    return " or ".join(sorted(exact or found)) or next(map("/".join, _readings(use)), f"mcp__{use.name[:200]}")


def _readings(use: Use) -> list[tuple[str, str]]:
    cuts = (at for at in range(1, _LONGEST_SERVER + 1) if use.name.startswith("__", at))
    return [(use.server, use.name)] if use.server else [(use.name[:at], use.name[at + 2 :]) for at in cuts]


def _fitting(policy: Policy, client: str, use: Use) -> list[str]:
    return [
        f"{server}/{tool}"
        for said_server, said_tool in _readings(use)
        for server, tool in _listing(policy).get(_folded(said_server), ())
        if tool.translate(_MANGLED.get(client, {})) == said_tool
    ]


def _is_offered(caller: Caller, name: str) -> bool:
    """Only granted tools count, so that an agent cannot map the registry."""
    policy = caller.policy
    if (offers := _offers.get(policy)) is None:
        rows = Tool.objects.filter(kind=Tool.Kind.TOOL).exclude(server__transport=Server.Transport.NONE).order_by()
        offers = {exposed_name(*names): "/".join(names) for names in rows.values_list("server__name", "name")}
        _offers[policy] = offers
    tool = policy.get(offers[name]) if name in offers else None
    return name == RESUME or bool(tool and grants_for(caller.agent.profile, tool, timezone.now()))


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
