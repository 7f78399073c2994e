"""Raises, answers and spends approvals."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from gate import events
from gate.access import approvals_answerable
from gate.models import Approval, Conversation, Decision
from gate.policy import permits
from gate.policy.facts import Answered, Facts
from gate.policy.model import Permit, Severity
from gate.policy.text import listing
from gate.policy.verdict import Verdict
from gate.services import ledger
from gate.services.ledger import LiveConversation
from registry.changes import acting
from registry.models import FlowException, Tool

LIFETIME = timedelta(hours=1)
MOST_PENDING = 200

State, Answer = Approval.State, Approval.Answer


class AnswerError(Exception):
    """Its message is for the person who answered."""


class NotAnApproverError(AnswerError):
    pass


class AnswerNotOfferedError(AnswerError):
    pass


class AlreadyAnsweredError(AnswerError):
    """Someone else was first, or the approval has expired."""


def inbox_is_full(agent_id: int, conversation: LiveConversation, digest: str, now: datetime) -> bool:
    """Whether holding this call would give the agent more pending approvals than it may have."""
    pending = Approval.objects.filter(agent_id=agent_id, state=State.PENDING, expires_at__gt=now)
    return pending.exclude(conversation_id=conversation.id, digest=digest).count() >= MOST_PENDING


def approval_raise(*, decision: Decision, verdict: Verdict, conversation: LiveConversation) -> Approval:
    """The pending approval of this call, which identical calls share. The agent must be locked."""
    same_call = Approval.objects.filter(conversation_id=conversation.id, digest=decision.digest)
    shown = {
        "findings": decision.findings,
        "destructive": decision.destructive,
        "flows": [permits.binding(flow) for flow in verdict.flows],
        "answers": list(verdict.answers),
    }
    appeared = dict(each for finding in verdict.findings for each in finding.appeared)
    sources = {**conversation.sources, "appeared": appeared} if appeared else conversation.sources
    pending = same_call.defer("arguments").in_state(State.PENDING, decision.at).first()
    if pending and (pending.destructive, pending.answers) == (shown["destructive"], shown["answers"]):
        if pending.findings != decision.findings:
            # Its flows stay, so that an answer binds no more than its page may already have shown.
            same_call.filter(pk=pending.pk).update(findings=decision.findings, sources=sources)
        return pending
    approvals_expire(same_call)
    approval = Approval.objects.create(
        agent_id=decision.agent_id,
        conversation_id=conversation.id,
        tool=decision.tool,
        arguments=decision.arguments,
        background=decision.background,
        digest=decision.digest,
        sources=sources,
        created_at=decision.at,
        expires_at=decision.at + LIFETIME,
        **shown,
    )
    if not conversation.was_held:
        Conversation.objects.filter(pk=conversation.id).update(was_held=True)
    events.publish(events.APPROVALS, approval.pk)
    return approval


def approval_answer(*, approval: Approval, user: User, answer: str) -> Approval:
    if not approvals_answerable(user).filter(pk=approval.pk).exists():
        raise NotAnApproverError("You are not an approver of this agent's calls.")
    if answer not in approval.answers:
        raise AnswerNotOfferedError(f"This call takes only these answers: {listing(approval.answers, 5)}.")
    now = timezone.now()
    state = State.DENIED if answer in (Answer.DENY, Answer.NEVER) else State.APPROVED
    with ledger.writing(), acting("approval", user=user):
        ledger.meter_charge(approval.agent_id, now, 0)
        pending = Approval.objects.filter(pk=approval.pk).in_state(State.PENDING, now)
        won = pending.update(state=state, answer=answer, answered_by=user, answered_at=now)
        approval.refresh_from_db()
        if not won:
            raise AlreadyAnsweredError(_too_late(approval))
        if answer in (Answer.ALWAYS, Answer.NEVER):
            approval.exceptions.set(_exceptions_make(approval, user, now))
        events.publish(events.APPROVALS, approval.pk)
    return approval


def approvals_spend(*, conversation: LiveConversation, digest: str) -> None:
    """Called when a call is allowed, with the agent locked: whatever was open for it has served."""
    if not conversation.was_held:
        return
    same_call = Approval.objects.filter(conversation_id=conversation.id, digest=digest, state__in=Approval.OPEN_STATES)
    for pk, state in list(same_call.values_list("pk", "state")):
        Approval.objects.filter(pk=pk).update(state=State.SPENT if state == State.APPROVED else State.EXPIRED)
        events.publish(events.APPROVALS, pk)


def approvals_expire(approvals: QuerySet[Approval]) -> None:
    for pk in list(approvals.filter(state__in=Approval.OPEN_STATES).values_list("pk", flat=True)):
        Approval.objects.filter(pk=pk).update(state=State.EXPIRED)
        events.publish(events.APPROVALS, pk)


def approval_is_pending(approval_id: str) -> bool:
    return Approval.objects.filter(pk=approval_id).in_state(State.PENDING).exists()


def answers_given(*, conversation: LiveConversation, is_default: bool, digest: str, now: datetime) -> Facts:
    """The conversation's sources, with what people have answered about this call and for the whole conversation."""
    if not conversation.was_held:
        return Facts(conversation.sources)
    about_call = Q(digest=digest) & (
        Q(answer=Answer.DENY) | Q(answer=Answer.ONCE, state=State.APPROVED, expires_at__gt=now)
    )
    rows = Approval.objects.filter(about_call | Q(answer=Answer.CONVERSATION), conversation_id=conversation.id)
    answered, lasting = [], []
    for pk, answer, at, loss, flows in rows.values_list("pk", "answer", "answered_at", "destructive", "flows"):
        if answer == Answer.CONVERSATION:
            expires = at + LIFETIME if at and is_default else None
            lasting += [conversation_permit(str(pk), flow, expires) for flow in flows]
        else:
            answered.append(Answered(str(pk), answer == Answer.DENY, Severity(loss["severity"]) if loss else None))
    return Facts(conversation.sources, max(answered, key=lambda each: each.refuses, default=None), tuple(lasting))


def conversation_permit(approval_id: str, flow: dict[str, Any], expires: datetime | None) -> Permit:
    return Permit(
        approval_id,
        flow["tool"],
        tuple(flow["parties"]),
        stamp=flow["stamp"],
        any_sources=flow["sources"] is not None,
        expires=expires,
    )


def _exceptions_make(approval: Approval, user: User, now: datetime) -> Iterator[FlowException]:
    allows = approval.answer == Answer.ALWAYS
    for flow in approval.flows:
        server, _, name = flow["tool"].partition("/")
        if tool := Tool.objects.filter(server__name=server, name=name).first():
            yield FlowException.objects.create(
                effect=FlowException.Effect.ALLOW if allows else FlowException.Effect.REFUSE,
                agent_id=approval.agent_id,
                tool=tool,
                # The stamp from when the call was held: if the tool has changed since, this has already lapsed.
                tool_stamp=flow["stamp"],
                parties=flow["parties"],
                sources=flow["sources"],
                expires=now + timedelta(days=approval.agent.profile.exception_days) if allows else None,
                author=user,
            )


def _too_late(approval: Approval) -> str:
    if approval.answered_by:
        return f"{approval.answered_by} has already answered: {approval.answer}."
    return "This approval has expired. The agent has to ask again."
