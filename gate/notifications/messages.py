"""What leaves the install: a count and a link, and nothing that an agent or a server wrote."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from gate.models.approvals import approval_url
from gate.models.notifications import Notice


class NotSentError(Exception):
    """Its message is stored and shown, so it never quotes an address or a reply."""


class GoneError(NotSentError):
    """No later message can arrive either."""


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    url: str
    # A browser replaces a notification that has the same tag.
    tag: str


def message_for(notices: Sequence[Notice]) -> Message:
    """One message for any number of notices of one kind."""
    first, count, site = notices[0], len(notices), settings.TRIGATE_PUBLIC_URL
    if first.kind == Notice.Kind.TEST:
        return Message("A test from Trigate", "Notices of held calls will arrive here.", f"{site}/approvals/", "test")
    if first.kind == Notice.Kind.DRIFT:
        servers = len({notice.server_id for notice in notices})
        title = "A server's tools have changed" if servers == 1 else f"The tools of {servers} servers have changed"
        url = f"{site}/admin/registry/tool/review/" + (f"?server={first.server_id}" if servers == 1 else "")
        return Message(title, "New and changed ones are held until you review them in Trigate.", url, notices[-1].tag)
    if count == 1:
        return Message("A call waits for your answer", "Open it in Trigate.", approval_url(first.tag), first.tag)
    return Message(f"{count} calls wait for your answer", "Open them in Trigate.", f"{site}/approvals/", "many")
