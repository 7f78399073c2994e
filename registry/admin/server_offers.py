"""One server as the page that connects a client shows it, with all that ticking it would accept."""

from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import transaction

from registry.admin.status import ServerSummary
from registry.models import Server
from registry.models.tools import fingerprint_of
from registry.services.acceptance import UNLABELLED, new_offers, obstacle_to, server_accept_suggestions
from registry.services.review import Offer


@dataclass(frozen=True)
class NewTool:
    offer: Offer
    # Why it would be left for review.
    obstacle: str


class ServerOffer(ServerSummary):
    is_ticked = False

    @cached_property
    def new_tools(self) -> list[NewTool]:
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
        return fingerprint_of(
            [server.command, server.url, server.vetted, tools, self.match and self.match.entry.revision]
        )

    @transaction.atomic
    def accept(self, *, shown: str, unlabelled: bool) -> None:
        """Activates the new tools and vets the server. Call it before anything else has read this offer."""
        server = self.server
        server.refresh_from_db(from_queryset=Server.objects.select_for_update(no_key=True))
        if shown != self.shown:
            raise ValidationError(f"{server} has changed since the page was shown. Read it again, then repeat.")
        server_accept_suggestions(server=server, unlabelled=unlabelled)
        server.vetted = True
        server.save(update_fields=["vetted"])
