"""Stores and loads what a conversation knows about places."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from cryptography.fernet import Fernet
from django.db.models import QuerySet
from pydantic import TypeAdapter

from gate import sql
from gate.models import Conversation, Decision, EvidenceHash
from gate.policy.flow.extraction import Result
from gate.policy.model import Profile, Tool
from gate.policy.places import history
from gate.policy.places.calls import places_of
from gate.policy.places.history import NO_HISTORY, History
from gate.policy.places.knowledge import MAX_DEPTH, Statement, subjects_after
from gate.policy.places.readers import Shown, shown_by
from gate.services.digests import fingerprints, key_for

MAX_STATEMENTS = 150_000
MAX_ABOUT_ONE = 1000
# Subjects per transaction: other agents' decisions get their turn in between.
_BATCH = 200


def history_from(stored: Mapping[str, Any]) -> History:
    return _adapter().validate_python(stored) if stored else NO_HISTORY


def history_stored(kept: History) -> dict[str, Any]:
    stored: dict[str, Any] = _adapter().dump_python(kept, exclude_defaults=True)
    return stored


def statements_load(conversation_id: int, subjects: Iterable[str]) -> dict[str, frozenset[Statement]]:
    """Those about these subjects, and about the places and names that they lead to."""
    known: dict[str, frozenset[Statement]] = {}
    asked, wanted = set[str](), set(subjects)
    for _ in range(MAX_DEPTH + 1):
        found = _statements(conversation_id, list(wanted))
        known |= found
        asked |= wanted
        wanted = {each for subject, said in found.items() for each in subjects_after(subject, said)} - asked
    return known


def shows_places(tool: Tool) -> bool:
    """Whether the gate has anything to learn about places from this tool's results."""
    places = tool.settings.places
    return bool(places and (places.shows or places.quotable_links)) or tool.derives_tables


def places_report(*, decision: Decision, tool: Tool, profile: Profile, result: Result, may_quote: bool) -> None:
    arguments = decision.arguments
    if tool.derives_tables:
        # Imported here, since the SQL parser is slow to load.
        from gate.policy.analyzers.sql.places import table_places

        places = table_places(tool, arguments) if arguments else None
    else:
        places = None if arguments is None else places_of(tool, arguments)
    if places is None:
        return
    shown = shown_by(tool, arguments, places, result, profile, may_quote=may_quote)
    # Statements first: a place must not count as read before its readers are known.
    subjects = list(shown.statements)
    for start in range(0, len(subjects), _BATCH):
        _statements_add(decision, {subject: shown.statements[subject] for subject in subjects[start : start + _BATCH]})
    if shown.has_more:
        Conversation.objects.filter(pk=decision.conversation_id).update(lost_records=True)
    if places.awaits_reads or places.moves:
        _settle(decision, shown)


@cache
def _adapter() -> TypeAdapter[History]:
    return TypeAdapter(History)


def _settle(decision: Decision, shown: Shown) -> None:
    live = Conversation.objects.filter(pk=decision.conversation_id, ended_at=None)
    with sql.writing():
        sql.lock_agent(decision.agent_id)
        if stored := live.values_list("places", flat=True).first():
            before, id = history_from(stored), str(decision.id)
            after = history.after_result(before, id, shown.read, shown.current, is_one_place=shown.is_one_place)
            live.update(places=history_stored(after))


def _statements_add(decision: Decision, statements: Mapping[str, set[Statement]]) -> None:
    conversation_id = decision.conversation_id
    live = Conversation.objects.filter(pk=conversation_id, ended_at=None)
    with sql.writing():
        sql.lock_agent(decision.agent_id)
        if (count := live.values_list("mark_count", flat=True).first()) is None:
            return
        known = _statements(conversation_id, list(statements))
        grown = {each: frozenset(said).union(known.get(each, ())) for each, said in statements.items()}
        grown = {each: said for each, said in grown.items() if said != known.get(each)}
        count += sum(len(said) - len(known.get(each, ())) for each, said in grown.items())
        if count > MAX_STATEMENTS or any(len(said) > MAX_ABOUT_ONE for said in grown.values()):
            # What does not fit may be a new reader, so nothing that was shown can be relied on any more.
            live.update(lost_records=True)
            return
        _rows(conversation_id, [each for each in grown if each in known]).delete()
        EvidenceHash.objects.bulk_create(_row(conversation_id, each, said) for each, said in grown.items())
        live.update(mark_count=count)


def _statements(conversation_id: int, subjects: Sequence[str]) -> dict[str, frozenset[Statement]]:
    found = {}
    for start in range(0, len(subjects), _BATCH):
        batch = {_digest(subject): subject for subject in subjects[start : start + _BATCH]}
        for digest, token in _rows(conversation_id, batch.values()).values_list("digest", "members"):
            said = json.loads(_cipher(batch[digest]).decrypt(token))
            found[batch[digest]] = frozenset((says, value) for says, value in said)
    return found


def _rows(conversation_id: int, subjects: Iterable[str]) -> QuerySet[EvidenceHash]:
    digests = list(map(_digest, subjects))
    return EvidenceHash.objects.filter(conversation_id=conversation_id, kind=EvidenceHash.PLACE, digest__in=digests)


def _row(conversation_id: int, subject: str, statements: Iterable[Statement]) -> EvidenceHash:
    token = _cipher(subject).encrypt(json.dumps(list(statements)).encode()).decode()
    digest = _digest(subject)
    return EvidenceHash(conversation_id=conversation_id, digest=digest, kind=EvidenceHash.PLACE, members=token)


def _digest(subject: str) -> int:
    """No token of a prompt or a result starts like this."""
    return fingerprints().of(f"\0place {subject}")


def _cipher(subject: str) -> Fernet:
    """The subject is stored only as a hash, so a listing stays unreadable except for the places that calls name."""
    key = hashlib.blake2b(subject.encode(errors="surrogatepass"), key=key_for("places"), digest_size=32).digest()
    return Fernet(base64.urlsafe_b64encode(key))
