"""What a server said of its tools, checked and free of its secrets."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from registry.mcp.errors import Refusal, UpstreamError
from registry.mcp.server_spec import ServerSpec

# Sent with the `spec` of a stdio server that could not be listed, perhaps because it allows one copy of itself.
# A receiver that has that copy running returns the fields of its `Pages`.
start_failed = Signal()


@dataclass(frozen=True)
class Listing:
    # Name → raw definition, in the server's order. The other kinds follow the tools.
    tools: dict[str, dict[str, Any]]
    refused: tuple[Refusal, ...] = ()
    info: dict[str, str] = field(default_factory=dict)
    # Why the server may have more tools than these; empty if it listed them all.
    incomplete: str = ""
    asked_at: datetime = field(default_factory=timezone.now)
    # The kinds besides tools whose list failed, so that nothing is known of what is missing from it.
    unread_kinds: frozenset[str] = frozenset()
    # What a person should know of how it was read.
    note: str = ""


def listing_fetch(spec: ServerSpec) -> Listing:
    """Contacts the server and blocks until it has listed its tools. Raises UpstreamError; stores nothing."""
    import anyio

    from registry.mcp.discovery.pages import Pages, pages_read
    from registry.mcp.discovery.validation import screen, screen_instructions, screen_resources

    asked_at, note = timezone.now(), ""
    try:
        pages = anyio.run(pages_read, spec)
    except UpstreamError as error:
        answers = start_failed.send_robust(ServerSpec, spec=spec) if spec.transport == "stdio" else []
        if not (found_pages := [Pages(**answer) for _, answer in answers if isinstance(answer, dict)]):
            raise
        pages, note = found_pages[0], f"A new process did not start, so the gateway's running one was read. {error}"
    tools, refused = screen(pages.entries, spec.redactor)
    others = [screen_resources(kind, entries, spec.redactor) for kind, entries in pages.offers.items()]
    for found, broken in [*others, screen_instructions(pages.instructions, spec.redactor)]:
        tools, refused = tools | found, refused + broken
    refused += tuple(Refusal(f"{kind.capitalize()}s", why) for kind, why in pages.shortfalls.items())
    unread_kinds = frozenset(pages.shortfalls.keys() - pages.offers.keys())
    return Listing(tools, refused, pages.info, pages.incomplete, asked_at, unread_kinds, note)
