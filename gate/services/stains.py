"""Keeps the targets that steered conversations have written."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from gate.models import Stain
from gate.policy.storage import Target
from gate.policy.targets import PATH
from gate.policy.text import excerpt
from registry.changes import change_record
from registry.models import Change

# Longer targets share a key with those that start alike, which can only stain more.
_LONGEST_KEY = 1000
_MOST_LOOKED_UP = 200


def stains_among(targets: set[Target]) -> frozenset[Target]:
    """A path counts if it is stained itself, lies in a stained folder, or is a folder with a stained file."""
    if len(targets) > _MOST_LOOKED_UP:
        return frozenset(
            targets if Stain.objects.filter(cleared_at=None, kind__in={kind for kind, _ in targets}).exists() else ()
        )
    return frozenset(filter(_is_stained, targets))


def stains_add(*, targets: Iterable[Target], agent_id: int, decision: UUID, now: datetime) -> None:
    rows = {
        (key := _key(kind, name)): Stain(
            key=key, kind=excerpt(kind, 200), target=excerpt(name, 1000), agent_id=agent_id, decision=decision, at=now
        )
        for kind, name in targets
    }
    Stain.objects.bulk_create(
        rows.values(),
        500,
        update_conflicts=True,
        unique_fields=["key", "agent"],
        update_fields=["decision", "at", "cleared_at"],
    )


@transaction.atomic
def stain_clear(*, stain: Stain) -> None:
    """A person has looked at the target and found nothing planted in it. A later write stains it again."""
    now = timezone.now()
    if Stain.objects.filter(pk=stain.pk, decision=stain.decision, cleared_at=None).update(cleared_at=now):
        change_record(stain, Change.Action.CHANGED, {"cleared_at": [None, now]})


def _is_stained(target: Target) -> bool:
    kind, name = target
    key = _key(kind, name)
    keys, inside = [key], [key, key]
    if kind == PATH:
        root = _key(kind, "")
        keys += [key[:at] for at in range(len(root) + 1, len(key)) if key[at : at + 1] == b"/"]
        # "0" is the byte after "/".
        inside = [root, root + b"\xff"] if name == "." else [key.rstrip(b"/") + b"/", key.rstrip(b"/") + b"0"]
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT 1 FROM gate_stain WHERE cleared_at IS NULL AND ("key" IN ({", ".join(["%s"] * len(keys))}) '
            'OR ("key" >= %s AND "key" < %s)) LIMIT 1',
            [*keys, *inside],
        )
        return cursor.fetchone() is not None


def _key(kind: str, name: str) -> bytes:
    # In one case: many file systems and services ignore it.
    return f"{kind}\0{name.lower()}".encode(errors="replace")[:_LONGEST_KEY]
