"""Sends to review what a hook or `trigate wrap` meets and the registry lacks. The agent never learns the outcome."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from django.conf import settings

from gate import sql
from gate.client.adapters import hook_adapters
from gate.services.callers import Caller
from registry.models import Server, Tool
from registry.resources import TOOL, kind_of
from registry.services.changes import acting
from registry.services.curation import declared_definition
from registry.services.unregistered import definitions_seen, placeholders, server_seen
from registry.validators import TOOL_NAME

# A hook knows only a tool's name, and a model can make up any number of those.
MAX_UNREVIEWED = 50


def review_url(server: str) -> str:
    return f"{settings.TRIGATE_PUBLIC_URL}/admin/registry/tool/review/?name={server}"


def review_advice(server: str) -> str:
    """It is the same whatever the cause, so that an agent cannot learn which tools are registered."""
    return f"Give the user this link, where a curator can review what is new or changed: {review_url(server)}"


def tool_seen(*, caller: Caller, server: str, name: str, is_builtin: bool) -> None:
    """Adds a tool that a hook was asked about, inactive and without labels."""
    is_nameable = TOOL_NAME.fullmatch(name) and kind_of(name) == TOOL and is_builtin == (server in hook_adapters())
    if not is_nameable or caller.policy.get(f"{server}/{name}"):
        return
    with sql.writing(), acting("hook", name=caller.agent.name):
        row = server_seen(name=server, transport=Server.Transport.NONE, catalog=server if is_builtin else "")
        # A sync finds the tools of a server that the gate reaches, with their definitions.
        if row and not row.is_reachable and not row.tools.filter(name=name).exists():
            definitions_seen(server=row, definitions={name: declared_definition(name)}, most=MAX_UNREVIEWED)


def wrapped_seen(*, caller: Caller, server: str, definitions: Mapping[str, dict[str, Any]]) -> None:
    """Adds what a wrapped copy lists. Only an agent that is granted a pinned tool can bring up a change to it."""
    if not definitions or server in hook_adapters():
        return
    with sql.writing(), acting("wrap", name=caller.agent.name):
        # A hook may have met the server first, and knew only names.
        if row := placeholders().filter(name=server, transport=Server.Transport.NONE).first():
            row.transport = Server.Transport.WRAPPED
            row.save(update_fields=["transport"])
        row = server_seen(name=server, transport=Server.Transport.WRAPPED)
        if row and row.is_wrapped and row.name == server:
            pinned = Tool.objects.filter(server=row).exclude(pin="").values_list("name", flat=True)
            grants = [grant.tools for grant in caller.agent.profile.grants]
            others = {name for name in pinned if not any(fnmatchcase(f"{server}/{name}", each) for each in grants)}
            definitions_seen(server=row, definitions={k: v for k, v in definitions.items() if k not in others})
