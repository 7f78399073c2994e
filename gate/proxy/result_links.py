"""Remembers the resources that results link to, so that their agent can read them on any worker."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from gate import sql
from gate.models import ResultLink
from gate.proxy.rpc import Json
from gate.services.digests import call_digest

LIFETIME = timedelta(days=1)
MAX_PER_RESULT = 1000


def uris_in(result: Json) -> list[str]:
    """Only from the fields that the server writes: an outsider can put a URI into a result's text."""
    messages = [each.get("content") for each in _objects(result.get("messages"))]
    blocks = _objects(result.get("content")) + _objects(messages)
    linked = [*blocks, *_objects([block.get("resource") for block in blocks])]
    return list(dict.fromkeys(uri for each in linked if isinstance(uri := each.get("uri"), str)))[:MAX_PER_RESULT]


def links_store(agent_id: int, tool: str, uris: Collection[str]) -> None:
    now = timezone.now()
    links = [ResultLink(agent_id=agent_id, digest=_digest(uri), tool=tool, expires_at=now + LIFETIME) for uri in uris]
    with sql.writing():
        sql.lock_agent(agent_id)
        ResultLink.objects.filter(agent_id=agent_id, expires_at__lte=now).delete()
        ResultLink.objects.bulk_create(
            links, update_conflicts=True, unique_fields=["agent", "digest"], update_fields=["tool", "expires_at"]
        )


def tool_that_linked(agent_id: int, uri: str) -> str | None:
    links = ResultLink.objects.filter(agent_id=agent_id, digest=_digest(uri), expires_at__gt=timezone.now())
    return links.values_list("tool", flat=True).first()


def _digest(uri: str) -> str:
    return call_digest("resource link", uri)


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
