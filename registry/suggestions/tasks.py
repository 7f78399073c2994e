"""Has the django-q2 worker ask the model. A task takes a short turn and queues the rest, so syncs get in between."""

import logging
import time
from contextlib import closing
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django_q.tasks import async_task

from registry.models import Server, StoredSuggestion, Tool
from registry.models.tools import fingerprint_of
from registry.suggestions.endpoint import Endpoint, ModelClient, ModelError, OutageError
from registry.suggestions.model import AT_ONCE, INSTRUCTIONS, Answer, outage_among, outcomes_for

logger = logging.getLogger(__name__)

TURN_SECONDS = 5.0


def model_key(endpoint: Endpoint, tool: Tool) -> str:
    return fingerprint_of([endpoint.api, endpoint.url, endpoint.model, INSTRUCTIONS, tool.fingerprint])


def model_suggestions_queue(*, server: Server) -> None:
    """Once this transaction commits, has the model asked about the tools that it has not answered for."""
    if endpoint := _endpoint():
        StoredSuggestion.objects.filter(tool__server=server, model_was_down=True).update(model_key="")
        if _unanswered(server.pk, endpoint):
            transaction.on_commit(lambda: _queue(server.pk))


def model_suggestions_task(server_id: int) -> str:
    """django-q stores the argument and the result in the clear, so they are only an id and a count."""
    endpoint = _endpoint()
    if endpoint is None or not (waiting := _unanswered(server_id, endpoint)):
        return "Nothing to ask."
    total = len(waiting)
    try:
        with closing(ModelClient(endpoint)) as client:
            _take_turn(client, waiting)
    except OutageError as outage:
        logger.warning("No suggestions from the model: %s", outage)
        for tool in waiting:
            _store(endpoint, tool, outage)
        return "The model could not be asked; each suggestion says why."
    if waiting:
        _queue(server_id)
    return f"{total - len(waiting)} done, {len(waiting)} to go"


def _take_turn(client: ModelClient, waiting: list[Tool]) -> None:
    """Takes the tools that it deals with off the list."""
    endpoint, ends_at = client.endpoint, time.monotonic() + TURN_SECONDS
    while waiting:
        batch = [tool for tool in waiting[:AT_ONCE] if _claim(endpoint, tool) and not _reuse(endpoint, tool)]
        del waiting[:AT_ONCE]
        outcomes = outcomes_for(client, [tool.definition for tool in batch])
        for tool, outcome in zip(batch, outcomes, strict=True):
            _store(endpoint, tool, outcome)
        if outage := outage_among(outcomes):
            raise outage
        if time.monotonic() >= ends_at:
            return


def _endpoint() -> Endpoint | None:
    try:
        return Endpoint.configured()
    except OutageError:
        # Each suggestion shows the mistake.
        return None


def _queue(server_id: int) -> None:
    async_task("registry.suggestions.tasks.model_suggestions_task", server_id, group="suggestions", ack_failure=True)


def _unanswered(server_id: int, endpoint: Endpoint) -> list[Tool]:
    rows = StoredSuggestion.objects.filter(tool__server=server_id, tool__listed=True, tool__kind="tool")
    # Tools that await review come first.
    ordered = rows.select_related("tool").defer("offline").order_by("tool__active", "tool__name")
    return [row.tool for row in ordered if row.model_key != model_key(endpoint, row.tool)]


def _claim(endpoint: Endpoint, tool: Tool) -> bool:
    """False if another worker has this tool. A claim lapses with the time limit of the task that made it."""
    now = timezone.now()
    lapsed = now - timedelta(seconds=float(str(settings.Q_CLUSTER["timeout"])))
    free = StoredSuggestion.objects.filter(Q(model_claimed_at=None) | Q(model_claimed_at__lt=lapsed), tool=tool)
    return free.exclude(model_key=model_key(endpoint, tool)).update(model_claimed_at=now) == 1


def _reuse(endpoint: Endpoint, tool: Tool) -> bool:
    """Takes the answer for the same definition on another server, if there is one."""
    known = StoredSuggestion.objects.filter(model_key=model_key(endpoint, tool), model_failure="").first()
    if known:
        _store(endpoint, tool, known.model_answer)
    return known is not None


def _store(endpoint: Endpoint, tool: Tool, outcome: Answer | ModelError) -> None:
    key, has_failed = model_key(endpoint, tool), isinstance(outcome, ModelError)
    # A failure never replaces an answer that another worker got.
    StoredSuggestion.objects.filter(tool=tool).exclude(model_key=key, model_failure="").update(
        model_key=key,
        model_answer=None if has_failed else outcome,
        model_failure=str(outcome) if has_failed else "",
        model_was_down=isinstance(outcome, OutageError),
        model_claimed_at=None,
    )
