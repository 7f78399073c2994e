"""The one question that a curator is asked about a server. The answer is stored in its tools' settings."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from registry.models import Tool, TrifectaLabel
from registry.services.review import Offer

QUESTION = "Who sees what this server writes?"
UNKNOWN = "unknown"
ANSWERS = {
    UNKNOWN: "I don't know, or it varies",
    "self": "Only the person who uses it",
    "organization": "Only people in the organization",
    "public": "Anyone",
}
# An answer does not say how widely inside the organization each place is shared.
_VISIBILITIES = {"self": "self", "organization": "internal"}


def tools_concerned(offers: Iterable[Offer]) -> list[Tool]:
    """Those whose audience neither the catalog nor their own arguments give."""
    return [
        offer.tool
        for offer in offers
        if offer.suggestion.needs_audience
        and not (offer.entry or offer.tool.from_catalog or (offer.tool.destinations and not _will_have_places(offer)))
        and all(label.name != TrifectaLabel.Name.PRIVILEGED for label in offer.tool.labels.all())
    ]


def answer_given(tools: Sequence[Tool]) -> str:
    """The answer that the reviewed tools agree on."""
    reaches = {tool.reach for tool in tools if tool.pin and _writes(tool)}
    return reaches.pop() if len(reaches) == 1 and reaches <= ANSWERS.keys() else UNKNOWN


@transaction.atomic
def audience_set(*, tools: Sequence[Tool], answer: str) -> list[Tool]:
    """Stores the answer in those of the tools that a person has reviewed, and returns them."""
    visibility = {"visibility": _VISIBILITIES[answer]} if answer in _VISIBILITIES else {}
    rows = Tool.objects.filter(pk__in=[tool.pk for tool in tools]).exclude(pin="").select_related("server")
    # A changed definition waits for review, so it may only become stricter.
    reviewed = [
        tool
        for tool in rows.select_for_update(of=["self"], no_key=True)
        if not (tool.has_changed and visibility) and (tool.places or not tool.destinations)
    ]
    for tool in reviewed:
        if _writes(tool):
            tool.reach = Tool.Reach.PARTIES if answer == UNKNOWN else answer
        for key in {"reads", "writes"}.intersection(tool.places or ()):
            bare = ({name: each[name] for name in each if name != "visibility"} for each in tool.places[key])
            tool.places = tool.places | {key: [each | visibility for each in bare]}
        tool.save()
    return reviewed


def _will_have_places(offer: Offer) -> bool:
    return bool(offer.tool.places) or "places" in offer.settings


def _writes(tool: Tool) -> bool:
    return any(label.name == TrifectaLabel.Name.WRITES for label in tool.labels.all())
