"""Accepts all that is on offer for a server's new tools, as a person does in bulk on the review page."""

from dataclasses import dataclass, field

from django.db import transaction

from registry.catalog import catalog_apply, catalog_match
from registry.drift import is_rejected
from registry.models import Server
from registry.services.changes import batched
from registry.services.review import Offer, Verdict, offers_for, tool_review

UNLABELLED = "It has no label, so it would count as a harmless read."


@dataclass(frozen=True)
class Accepted:
    activated: list[str] = field(default_factory=list)
    # Each new tool that still waits for a person, and why.
    passed_over: dict[str, str] = field(default_factory=dict)


@transaction.atomic
def server_accept_suggestions(*, server: Server, unlabelled: bool = False) -> Accepted:
    """Sets, pins and activates the new tools: from the catalog where it knows them, else from their suggestions.

    It leaves alone every tool that a person has decided on, and does not vet the server. With `unlabelled`, it also
    activates the tools for which no label is suggested, such as a calculator.
    """
    # A sync takes the same lock, so no definition changes between the suggestion and the pin.
    server.refresh_from_db(from_queryset=Server.objects.select_for_update(no_key=True))
    accepted = Accepted()
    with batched():
        if (match := catalog_match(server)) and match.new:
            pinned = catalog_apply(server=server, name=match.entry.name).activated
            accepted.activated.extend(server.tools.filter(name__in=pinned, active=True).values_list("name", flat=True))
        for offer in new_offers(server):
            if obstacle := obstacle_to(offer, unlabelled=unlabelled):
                accepted.passed_over[offer.tool.name] = obstacle
                continue
            verdict = Verdict(offer.tool.fingerprint, offer.labels, True, harmless=unlabelled, settings=offer.settings)
            tool_review(offer=offer, verdict=verdict)
            accepted.activated.append(offer.tool.name)
    return accepted


def new_offers(server: Server) -> list[Offer]:
    """For the tools that nobody has pinned or rejected."""
    new = server.tools.filter(listed=True, pin="").exclude(fingerprint="")
    offers = offers_for(list(new.select_related("server").prefetch_related("labels", "destructive_rules")))
    return [offer for offer in offers if not is_rejected(offer.tool)]


def obstacle_to(offer: Offer, *, unlabelled: bool = False) -> str:
    """Why its suggestions are not accepted in bulk, if they are not."""
    if offer.tool.is_callable and not offer.is_open:
        return "Someone has begun to review it."
    if offer.cautions:
        return " ".join(offer.cautions)
    return "" if offer.labels or unlabelled or not offer.tool.is_callable else UNLABELLED
