"""What servers tell models about their use. It is a row among a server's tools, so it is pinned and reviewed alike."""

from collections.abc import Collection

from registry.models import Server, Tool
from registry.services.curation import tool_activate


def accepted_instructions(servers: Collection[str]) -> dict[str, str]:
    """The pinned text by server name. A changed text is not passed on until a person accepts it."""
    rows = Tool.objects.filter(kind=Tool.Kind.INSTRUCTIONS, active=True, listed=True, server__name__in=servers)
    in_service = rows.filter(server__vetted=True, server__retired=False)
    found = in_service.values_list("server__name", "pinned_definition")
    return {server: text for server, definition in found if (text := definition.get("description"))}


def instructions_accept(*, server: Server) -> None:
    """Pins and activates the server's instructions, unless a person has already decided about them."""
    for row in server.tools.filter(kind=Tool.Kind.INSTRUCTIONS, listed=True, pin="", rejected=""):
        tool_activate(tool=row)
