"""One server as the page that connects a client shows it, with all that ticking it would accept."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import transaction

from registry.admin.status import ServerSummary
from registry.models import Server, Tool
from registry.models.tools import fingerprint_of
from registry.services import audience
from registry.services.acceptance import UNLABELLED, new_offers, obstacle_to, server_accept_suggestions
from registry.services.review import Offer


@dataclass(frozen=True)
class NewTool:
    offer: Offer
    # Why it would be left for review.
    obstacle: str


class ServerOffer(ServerSummary):
    is_ticked = False
    seen_by = audience.UNKNOWN

    @cached_property
    def is_new(self) -> bool:
        """Once a tool is pinned, further ones are drift. They wait for review, as do an entry's newer settings."""
        return not self.server.tools.exclude(pin="").exists()

    @property
    def connection(self) -> str:
        return shlex.join(self.server.command) or self.server.url

    @cached_property
    def new_tools(self) -> list[NewTool]:
        if not self.is_new:
            return []
        known = self.match.new if self.match else ()
        return [
            NewTool(offer, "" if offer.tool.name in known and not offer.is_off_in_catalog else obstacle_to(offer))
            for offer in new_offers(self.server)
        ]

    @property
    def ready(self) -> list[NewTool]:
        return [each for each in self.new_tools if not each.obstacle]

    @property
    def unlabelled(self) -> list[NewTool]:
        return [each for each in self.new_tools if each.obstacle == UNLABELLED]

    @property
    def passed_over(self) -> list[NewTool]:
        return [each for each in self.new_tools if each.obstacle not in ("", UNLABELLED)]

    @cached_property
    def concerned(self) -> list[Tool]:
        """The tools that the question about who sees the server's writes is for."""
        return audience.tools_concerned(each.offer for each in self.ready)

    @cached_property
    def active_count(self) -> int:
        return self.server.tools.filter(active=True, listed=True).count()

    @property
    def has_tools(self) -> bool:
        return bool(self.new_tools or self.active_count)

    @property
    def shown(self) -> str:
        """Sent back with the form, so that nothing is pinned or vetted that the page did not show."""
        server = self.server
        tools = [
            (each.offer.tool.fingerprint, each.offer.labels, each.offer.settings, each.obstacle)
            for each in self.new_tools
        ]
        revision = self.is_new and self.match and self.match.entry.revision
        return fingerprint_of([self.connection, server.cwd, server.vetted, tools, revision])

    @transaction.atomic
    def accept(self, *, shown: str, unlabelled: bool, seen_by: str) -> None:
        """Vets the server, and activates a new one's tools. Call it before anything else has read this offer."""
        server = self.server
        server.refresh_from_db(from_queryset=Server.objects.select_for_update(no_key=True))
        if shown != self.shown:
            raise ValidationError(f"{server} has changed since the page was shown. Read it again, then repeat.")
        if self.is_new:
            concerned = self.concerned
            server_accept_suggestions(server=server, unlabelled=unlabelled)
            if seen_by in audience.ANSWERS.keys() - {audience.UNKNOWN}:
                audience.audience_set(tools=concerned, answer=seen_by)
        server.vetted = True
        server.save(update_fields=["vetted"])
