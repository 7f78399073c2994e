"""What the django-q2 worker does for the registry. Its broker may deliver a task twice, so each is repeatable."""

import logging
from datetime import timedelta
from typing import cast

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_q.tasks import async_task

from registry.mcp.discovery.sync import server_mark_queued, server_sync, why_not_contacted
from registry.mcp.errors import UpstreamError
from registry.models import Server, ServerStatus

BUSY = (ServerStatus.State.QUEUED, ServerStatus.State.SYNCING)

logger = logging.getLogger(__name__)


def server_sync_queue(*, server: Server) -> None:
    """Has the worker sync the server once this transaction commits. One that is never contacted is left alone."""
    if server_mark_queued(server=server):
        server_id, group = server.pk, f"sync {server.name}"
        transaction.on_commit(
            lambda: async_task("registry.tasks.server_sync_task", server_id, group=group, ack_failure=True)
        )


def server_sync_task(server_id: int) -> str:
    """django-q stores the argument and the result in the clear, so they are only an id and a count."""
    server = Server.objects.filter(pk=server_id).first()
    if server is None:
        return "The server has been deleted."
    try:
        report = server_sync(server=server)
    except UpstreamError as error:
        logger.warning("Could not sync %s: %s", server.name, error)
        return "The sync failed; the server's status says why."
    return report.summary


def servers_sync_task() -> str:
    """The scheduled sync. Each server gets a task of its own, so one that hangs holds up no other."""
    # Older than this, the task behind the state has been lost.
    recently = timezone.now() - timedelta(seconds=cast(int, settings.Q_CLUSTER["retry"]))
    due = Server.objects.exclude(status__in=ServerStatus.objects.filter(state__in=BUSY, updated_at__gt=recently))
    servers = [server for server in due if not why_not_contacted(server)]
    for server in servers:
        server_sync_queue(server=server)
    return f"Queued {len(servers)}."
