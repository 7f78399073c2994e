"""Brings up for review the built-in tools that a client has gained since its catalog entry was written."""

from gate import sql
from gate.services.callers import Caller
from registry.drift import drift_announce
from registry.models import Server, Tool
from registry.resources import TOOL, kind_of
from registry.services.changes import acting
from registry.services.curation import declared_definition

MAX_UNREVIEWED = 50


def builtin_seen(*, caller: Caller, client: str, name: str) -> None:
    """Adds the tool, inactive and without labels. The name must have passed the engine's check."""
    if caller.policy.get(f"{client}/{name}") or kind_of(name) != TOOL:
        return
    servers = Server.objects.filter(name=client, catalog=client, transport=Server.Transport.NONE, retired=False)
    with sql.writing(), acting("hook", name=caller.agent.name):
        server = servers.select_for_update().first()
        if not server or server.tools.filter(name=name).exists():
            return
        if server.tools.filter(pin="", rejected="").count() < MAX_UNREVIEWED:
            tool = Tool(server=server, name=name)
            tool.observe(declared_definition(name))
            tool.save()
            drift_announce(server=server, names=[name])
