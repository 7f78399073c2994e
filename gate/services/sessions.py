"""How a coding agent's conversation begins: in which project, and with what it takes over if it is a fork."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from gate import sql
from gate.models import Conversation, EvidenceHash, ResultTokens
from gate.policy.model import PRIVATE, UNTRUSTED
from gate.policy.project.memory import Memory
from gate.services import conversations
from gate.services.callers import Caller
from gate.services.rates import rate_charge
from gate.sql import LiveConversation

# A fork takes every column but these, so that a new column is inherited unless somebody decides otherwise.
_NOT_INHERITED = frozenset({"id", "name", "project", "was_held", "is_hooked", "started_at", "active_at", "ended_at"})
_UNSEEN_PARENT = {label: {"the conversation that this one was forked from": ""} for label in (PRIVATE, UNTRUSTED)}
# A client rounds a context's age, and its event takes a while to arrive.
_SLACK = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Fork:
    """What a client says of the conversation that a fork copies. Any of it may be missing."""

    parent: str
    project: str
    age_seconds: float | None


def project_keep(*, caller: Caller, conversation: str, project: str, is_moved: bool = False) -> str:
    """The conversation's project: this one if it had none or `is_moved`, and otherwise the one that it has."""
    live = _of(caller).filter(name=conversation, ended_at=None)
    if not is_moved and (kept := live.values_list("project", flat=True).first()):
        return kept
    now = timezone.now()
    with sql.writing():
        # The event is counted later. This small charge only limits how fast conversations can be added.
        rate_charge(caller, now, requests=0.1)
        conversations.conversation_open(caller=caller, name=conversation, now=now, is_hooked=True)
        # A reset clears the labels, but the client goes on in the same project.
        earlier = _of(caller).filter(name=conversation).exclude(project="").order_by("pk").last()
        project = earlier.project if earlier and not is_moved else project
        live.update(project=project)
    return project


def fork_begin(*, caller: Caller, conversation: str, fork: Fork) -> None:
    """Begins the conversation with what its parent holds, unless it has begun before. People's answers stay behind."""
    if sql.conversation_look_up(caller.agent_id, conversation):
        return
    now = timezone.now()
    with sql.writing():
        rate_charge(caller, now)
        if _of(caller).filter(name=conversation).exists():
            return
        named = _of(caller).filter(name=fork.parent, ended_at=None).first() if fork.parent else None
        candidates = [] if fork.parent else _possible_parents(caller, fork, now)
        begun = conversations.conversation_open(caller=caller, name=conversation, now=now, is_hooked=True)
        if named:
            columns = (field.attname for field in Conversation._meta.concrete_fields)
            held = {column: getattr(named, column) for column in columns if column not in _NOT_INHERITED}
            _evidence_copy(named.pk, begun.id)
        elif candidates:
            # Nothing vouches in the fork, since what another conversation's user typed was not said in this one.
            pool = asdict(conversations.pooled(begun, candidates))
            held = {column: value for column, value in pool.items() if column not in _NOT_INHERITED}
            alike = Conversation.objects.filter(pk__in=[each.id for each in candidates], project=fork.project)
            held["workspace"] = Memory.pooled(map(Memory.restored, alike.values_list("workspace", flat=True))).stored()
        else:
            held = {"sources": _UNSEEN_PARENT}
        Conversation.objects.filter(pk=begun.id).update(**held)


def _possible_parents(caller: Caller, fork: Fork, now: datetime) -> list[LiveConversation]:
    """Those that were live when the parent last answered. If that time is unknown, the project's older ones too."""
    answered = now - timedelta(seconds=fork.age_seconds or 0)
    rows = _of(caller).filter(is_hooked=True, ended_at=None, started_at__lte=answered + _SLACK)
    if hours := caller.agent.profile.idle_hours:
        was_live = Q(active_at__gte=answered - timedelta(hours=hours) - _SLACK)
        rows = rows.filter(was_live if fork.age_seconds is not None else was_live | Q(project__in=[fork.project, ""]))
    found = (sql.conversation_look_up(caller.agent_id, name) for name in rows.values_list("name", flat=True))
    return [each for each in found if each]


def _evidence_copy(parent_id: int, fork_id: int) -> None:
    """The database copies the rows itself, since there can be 200,000."""
    for table in (EvidenceHash._meta, ResultTokens._meta):
        copied = (field for field in table.concrete_fields if field.name not in ("id", "conversation"))
        columns = ", ".join(str(field.column) for field in copied)
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {table.db_table} (conversation_id, {columns}) "
                f"SELECT %s, {columns} FROM {table.db_table} WHERE conversation_id = %s",
                [fork_id, parent_id],
            )


def _of(caller: Caller) -> QuerySet[Conversation]:
    return Conversation.objects.filter(agent_id=caller.agent_id)
