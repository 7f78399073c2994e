"""Finds the tool behind a name that a hook saw a client call on the gateway."""

from weakref import WeakKeyDictionary

from gate.gateway_names import exposed_name, listed_names
from gate.policy import model
from gate.services.policies import Policy
from registry.models import Server, Tool

_names: WeakKeyDictionary[Policy, dict[str, str]] = WeakKeyDictionary()


def gateway_tool_named(policy: Policy, name: str) -> model.Tool | None:
    if (names := _names.get(policy)) is None:
        rows = Tool.objects.filter(kind=Tool.Kind.TOOL, server__transport__in=Server.REACHED).order_by()
        pins = {(server, tool): pin for server, tool, pin in rows.values_list("server__name", "name", "pin")}
        listed = listed_names(pair for pair, pin in pins.items() if pin)
        names = {exposed_name(*pair): "/".join(pair) for pair in pins}
        names = _names[policy] = names | {each: "/".join(pair) for pair, each in listed.items()}
    return policy.get(names[name]) if name in names else None
