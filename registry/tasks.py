"""What the django-q2 worker does for the registry. Its broker may deliver a task twice, so each is repeatable."""

import logging

from django.db import transaction
from django_q.tasks import async_task

from registry.discovery.sync import server_mark_queued, server_sync
from registry.models import Server
from registry.upstream.errors import UpstreamError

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
