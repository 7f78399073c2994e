"""Keeps the targets that steered conversations have written."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from gate.models import Stain
from gate.policy.targets import ANY, PATH, Target
from gate.policy.text import excerpt
from gate.services.callers import Caller
from registry.models import Change
from registry.services.changes import change_record

# Longer targets share a key with those that start alike, which can only stain more.
_LONGEST_KEY = 1000
_RANGES_AT_ONCE = 400
_MAX_READS_RECORDED = 100

# A stain reaches every agent of its writer's owner. It reaches other people only from one shared place to another.
_STAINS_IN_RANGE = """
    gate_stain s JOIN registry_agent writer ON writer.id = s.agent_id
    WHERE s."key" >= ranges.column2 AND s."key" < ranges.column3 AND s.cleared_at IS NULL
      AND (writer.owner_id = (SELECT owner_id FROM registry_agent WHERE name = %s)
           OR NOT (s.is_local OR ranges.column4))
"""
_STAINED_RANGES = "SELECT column1 FROM (VALUES {}) AS ranges WHERE EXISTS (SELECT 1 FROM" + _STAINS_IN_RANGE + ")"
_STAIN_IDS = "SELECT s.id FROM (VALUES {}) AS ranges CROSS JOIN" + _STAINS_IN_RANGE + f"LIMIT {_MAX_READS_RECORDED}"


class _Range(NamedTuple):
    """The keys from `start` up to but not including `end`."""

    start: bytes
    end: bytes
    is_local: bool


def stains_among(targets: set[Target], *, agent: str, is_local: bool) -> frozenset[Target]:
    """A path counts if it is stained itself, lies in a stained folder, or is a folder with a stained file."""
    ranges = {target: _ranges(target, is_local) for target in targets}
    distinct = list({each for own in ranges.values() for each in own})
    stained = {distinct[number] for number in _select(_STAINED_RANGES, distinct, agent)}
    return frozenset(target for target, own in ranges.items() if not stained.isdisjoint(own))


def stains_read(*, targets: Iterable[Target], caller: Caller, is_local: bool) -> None:
    """Lets the people who oversee this agent see the stains that it met."""
    ranges = list({each for target in targets for each in _ranges(target, is_local)})
    met = islice(_select(_STAIN_IDS, ranges, caller.agent.name), _MAX_READS_RECORDED)
    reads = Stain.read_by.through
    reads.objects.bulk_create([reads(stain_id=pk, agent_id=caller.agent_id) for pk in met], ignore_conflicts=True)


def stains_add(*, targets: Iterable[Target], agent_id: int, decision: UUID, now: datetime, is_local: bool) -> None:
    rows = {
        (key := _key(kind, name)): Stain(
            key=key,
            kind=excerpt(kind, 200),
            target=excerpt(name, 1000),
            agent_id=agent_id,
            is_local=is_local and kind == PATH,
            decision=decision,
            at=now,
        )
        for kind, name in targets
    }
    Stain.objects.bulk_create(
        rows.values(),
        500,
        update_conflicts=True,
        unique_fields=["key", "agent", "is_local"],
        update_fields=["decision", "at", "cleared_at"],
    )


def stain_move(*, stain: Stain, target: str) -> None:
    """If the writer has stained that target too, the two become one, which is clear only if both were."""
    key = _key(stain.kind, target)
    if twin := Stain.objects.filter(key=key, agent_id=stain.agent_id, is_local=stain.is_local).first():
        Stain.objects.filter(pk=twin.pk).update(cleared_at=twin.cleared_at and stain.cleared_at)
        stain.delete()
    else:
        Stain.objects.filter(pk=stain.pk).update(key=key, target=target)


@transaction.atomic
def stain_clear(*, stain: Stain) -> None:
    """A person has looked at the target and found nothing planted in it. A later write stains it again."""
    now = timezone.now()
    if Stain.objects.filter(pk=stain.pk, decision=stain.decision, cleared_at=None).update(cleared_at=now):
        change_record(stain, Change.Action.CHANGED, {"cleared_at": [None, now]})


def _ranges(target: Target, is_local: bool) -> list[_Range]:
    """Where the stains that cover this target lie."""
    kind, name = target
    key, root = _key(kind, name), _key(kind, "")
    exact, spans = [key, _key(kind, ANY)], []
    if name == ANY or target == (PATH, "."):
        spans.append((root, root + b"\xff"))
    elif kind == PATH:
        exact += [key[: max(at, len(root) + 1)] for at in range(len(root), len(key)) if key[at : at + 1] == b"/"]
        # "0" is the byte after "/".
        spans.append((key.rstrip(b"/") + b"/", key.rstrip(b"/") + b"0"))
    spans += [(each, each + b"\0") for each in exact]
    return [_Range(start, end, is_local and kind == PATH) for start, end in spans]


def _select(statement: str, ranges: list[_Range], agent: str) -> Iterator[int]:
    """The statement sees each range as a row, with its position in the first column."""
    for first in range(0, len(ranges), _RANGES_AT_ONCE):
        rows = [(number, *each) for number, each in enumerate(ranges[first : first + _RANGES_AT_ONCE], first)]
        values: list[Any] = [value for row in rows for value in row]
        with connection.cursor() as cursor:
            cursor.execute(statement.format(", ".join(["(%s, %s, %s, %s)"] * len(rows))), [*values, agent])
            found = cursor.fetchall()
        yield from (row[0] for row in found)


def _key(kind: str, name: str) -> bytes:
    # In one case: many file systems and services ignore it.
    return f"{kind}\0{name.lower()}".encode(errors="replace")[:_LONGEST_KEY]
