"""The lists of servers that run on agents' machines, under `trigate wrap`."""

import os
from typing import Any

from django.db import transaction

from registry import resources
from registry.mcp import limits
from registry.mcp.discovery.listing import Listing
from registry.mcp.discovery.sync import listing_store
from registry.mcp.errors import Refusal, UpstreamError
from registry.mcp.redaction import Redactor
from registry.mcp.server_spec import ServerSpec
from registry.models import Server
from registry.services.unregistered import placeholders


def screened(kind: str, entries: list[Any]) -> tuple[dict[str, dict[str, Any]], tuple[Refusal, ...]]:
    """One list's definitions by name, and what is refused. Its machine has already hidden its credentials."""
    from registry.mcp.discovery.validation import screen, screen_instructions, screen_resources

    if kind == resources.INSTRUCTIONS:
        return screen_instructions(next((each for each in entries if isinstance(each, str)), None), Redactor(()))
    if kind == resources.TOOL:
        return screen(entries[: limits.LISTING_TOOLS], Redactor(()))
    return screen_resources(kind, entries[: limits.LISTING_RESOURCES], Redactor(()))


def wrapped_listing(spec: ServerSpec) -> Listing:
    """Starts the server once, and gives its lists as `trigate wrap` would report them. Raises UpstreamError."""
    import anyio

    from registry.mcp.discovery.pages import pages_read

    pages = anyio.run(pages_read, spec)
    redactor = Redactor.of_environment({**os.environ, **spec.env, **spec.headers})
    tools: dict[str, dict[str, Any]] = {}
    refused: tuple[Refusal, ...] = ()
    lists = {resources.TOOL: pages.entries, **pages.offers, resources.INSTRUCTIONS: [pages.instructions]}
    for kind, entries in lists.items():
        found, broken = screened(kind, redactor.redact_answer(entries))
        tools, refused = tools | found, refused + broken
    return Listing(tools, refused, pages.info)


@transaction.atomic
def wrapped_store(*, name: str, listing: Listing) -> Server:
    """Adds the server if there is none, and stores the listing as a sync would, except that it removes no tool."""
    placeholders().filter(name=name).delete()
    server, _ = Server.objects.get_or_create(name=name, defaults={"transport": Server.Transport.WRAPPED})
    if not server.is_wrapped:
        raise UpstreamError(f"A server named {name} is registered already, and is not a wrapped one.")
    # What this copy lacks, another project's or machine's may have.
    others = server.tools.filter(listed=True).exclude(name__in=listing.tools).values_list("name", "definition")
    listing_store(server=server, listing=Listing(listing.tools | dict(others), listing.refused, listing.info))
    return server
