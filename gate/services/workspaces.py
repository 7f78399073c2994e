"""Keeps what a hooked conversation knows of its project, and gives each call its part of that."""

from collections.abc import Callable
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone

from gate import sql
from gate.models import Conversation, Decision
from gate.policy.flow.extraction import Result, plain_text
from gate.policy.flow.mask import WITHHELD
from gate.policy.model import Call
from gate.policy.project.memory import AT_ONCE, Memory, Repository
from gate.policy.project.workspace import Change, ChangeKind
from gate.services.callers import Caller
from gate.services.conversations import conversation_open


def with_workspace(*, caller: Caller, conversation: str, call: Call, found: Repository | None) -> Call:
    """`found` is what the hook reported with this call."""
    tool = caller.policy.get(call.tool)
    if not (tool and tool.works_in_project):
        return call
    if found and found.holds(call.project):
        memory = _update(caller, conversation, lambda memory: memory.after_report(found, is_prompt=False))
        return replace(call, workspace=memory.workspace(found))
    return replace(call, workspace=_memory(_live(caller, conversation)).workspace(None))


def repository_note(*, caller: Caller, conversation: str, project: str, found: Repository) -> None:
    """Takes in what the hook reported with a prompt."""
    if not found.root or found.holds(project):
        _update(caller, conversation, lambda memory: memory.after_report(found, is_prompt=True))


def changes_allow(*, caller: Caller, conversation: str, decision: Decision) -> None:
    if changes := [each for each in _changes(decision) if each.kind in AT_ONCE]:
        _update(caller, conversation, lambda memory: memory.after_changes(changes))


def changes_confirm(*, caller: Caller, conversation: str, decision: Decision, result: Result, is_new: bool) -> None:
    """`is_new` is whether the client says that the file which the call wrote did not exist before."""
    if not (changes := _changes(decision)):
        return
    text, has_failed = plain_text(result), bool(result.get("isError"))
    if is_new and [each.kind for each in changes] == [ChangeKind.WROTE]:
        changes, text = [Change(ChangeKind.MADE, changes[0].name)], ""
    _update(caller, conversation, lambda memory: memory.after_result(changes, text, has_failed=has_failed))


def _changes(decision: Decision) -> list[Change]:
    # A name in which a credential was masked becomes a glob, so that all which it may have been is displaced.
    return [Change.parse(each.replace(WITHHELD, "*")) for each in decision.basis.get("changes", ())]


def _update(caller: Caller, conversation: str, change: Callable[[Memory], Memory]) -> Memory:
    with sql.writing():
        sql.lock_agent(caller.agent_id)
        conversation_open(caller=caller, name=conversation, now=timezone.now(), is_hooked=True)
        before = _memory(_live(caller, conversation))
        if (after := change(before)) != before:
            _live(caller, conversation).update(workspace=after.stored())
    return after


def _live(caller: Caller, conversation: str) -> QuerySet[Conversation]:
    return Conversation.objects.filter(agent_id=caller.agent_id, name=conversation, ended_at=None)


def _memory(conversation: QuerySet[Conversation]) -> Memory:
    return Memory.restored(conversation.values_list("workspace", flat=True).first() or {})
