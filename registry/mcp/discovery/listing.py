"""What a server said of its tools, checked and free of its secrets."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils import timezone

from registry.mcp.errors import Refusal
from registry.mcp.server_spec import ServerSpec


@dataclass(frozen=True)
class Listing:
    # Name → raw definition, in the server's order. Resources, templates and prompts follow the tools.
    tools: dict[str, dict[str, Any]]
    refused: tuple[Refusal, ...] = ()
    info: dict[str, str] = field(default_factory=dict)
    # Why the server may have more tools than these; empty if it listed them all.
    incomplete: str = ""
    asked_at: datetime = field(default_factory=timezone.now)
    # The kinds besides tools whose list failed, so that nothing is known of what is missing from it.
    unread_kinds: frozenset[str] = frozenset()


def listing_fetch(spec: ServerSpec) -> Listing:
    """Contacts the server and blocks until it has listed its tools. Raises UpstreamError; touches no database."""
    import anyio

    from registry.mcp.discovery.pages import pages_read
    from registry.mcp.discovery.validation import screen, screen_resources

    asked_at = timezone.now()
    pages = anyio.run(pages_read, spec)
    tools, refused = screen(pages.entries, spec.redactor)
    for kind, entries in pages.offers.items():
        found, broken = screen_resources(kind, entries, spec.redactor)
        tools, refused = tools | found, refused + broken
    refused += tuple(Refusal(f"{kind.capitalize()}s", why) for kind, why in pages.shortfalls.items())
    return Listing(
        tools, refused, pages.info, pages.incomplete, asked_at, frozenset(pages.shortfalls.keys() - pages.offers.keys())
    )
