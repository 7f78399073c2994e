"""Tells curators' open tabs that a server's tools have drifted."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from gate import events
from registry import access
from registry.drift import has_drifted
from registry.models import Server

MAX_LISTED = 100


def drift_publish(*, server: Server, **_: Any) -> None:
    # Every open tab already listens to this topic.
    events.publish(events.APPROVALS, f"server-{server.pk}")


def drift_tag(server_id: int, at: datetime | None) -> str:
    return f"drift-{server_id}-{at and at.timestamp()}"


def drift_notices(user: User) -> list[dict[str, Any]]:
    """One for each server that the person curates. Its id changes only when the server drifts again."""
    held = access.tools_changeable(user).filter(has_drifted(), server__retired=False).order_by("server__name")
    servers = held.values_list("server", "server__name", "server__status__drifted_at").distinct()[:MAX_LISTED]
    return [
        {
            "id": drift_tag(pk, at),
            "server": name,
            "url": f"/admin/registry/tool/review/?server={pk}",
        }
        for pk, name, at in servers
    ]
