"""Decides a call and logs it, in one transaction."""

import secrets
import uuid
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from gate.audit.counters import decision_count
from gate.models import Decision
from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.facts import sources_after
from gate.policy.leaks import withheld
from gate.policy.messages import message_for
from gate.policy.model import Call
from gate.policy.text import excerpt
from gate.policy.verdict import Outcome, Reason, Verdict
from gate.services import approvals, conversations, ledger
from gate.services.callers import Caller
from gate.services.digests import call_digest
from gate.services.facts import facts_load, seen_watchlist
from gate.services.ledger import LiveConversation
from gate.services.policies import policy_at
from gate.services.rates import rate_charge, rate_check
from gate.services.stains import stains_add
from gate.services.watchlists import settings_watchlist
from registry.models import FlowException

MAX_CALL_BYTES = 4 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Question:
    """A call as a door received it."""

    call: Call
    door: str
    conversation: str = conversations.DEFAULT
    call_id: str = ""
    repeats_within: timedelta | None = None
    """How long after an allowed call its `call_id` still gets the same decision. Default: always."""
    is_hooked: bool = False
    is_unmatched: bool = False
    """It could come from any of the agent's live conversations."""


def decision_make(*, caller: Caller, question: Question) -> Decision:
    """Returns the decision once it is durable. For a repeated `call_id` that is the earlier row, with a `sequence`."""
    call, now = question.call, timezone.now()
    rate_check(caller, now)
    examination = _examine(caller, call, now)
    arguments = {} if call.arguments is None else call.arguments
    digest = call_digest(call.tool, arguments, call.background)
    settings = settings_watchlist(caller.policy, caller.agent_id)
    leaks = settings.leaks_in(arguments)

    with ledger.writing():
        version = rate_charge(caller, now)
        if version != caller.policy.version:
            # The policy changed under this request, which may have seen part of each.
            caller = Caller(caller.agent_id, policy_at(version))
            examination, settings = _examine(caller, call, now), settings_watchlist(caller.policy, caller.agent_id)
            leaks = settings.leaks_in(arguments)
        conversation = conversations.conversation_open(
            caller=caller, name=question.conversation, now=now, is_hooked=question.is_hooked
        )
        if not examination.refusal and (earlier := _allowed_before(caller, question, conversation, digest, now)):
            return earlier

        others = conversations.conversations_live(caller=caller, now=now) if question.is_unmatched else []
        # Its result reaches one of the hooks' conversations, and nobody can tell which.
        learners = [conversation, *(other for other in others if other.is_hooked)]
        conversation = conversations.pooled(conversation, others)
        is_default = question.conversation == conversations.DEFAULT
        facts = facts_load(examination=examination, conversation=conversation, is_default=is_default, digest=digest)
        facts = replace(facts, leaks=(*leaks, *facts.leaks)) if leaks else facts
        verdict = engine.decide(examination, facts)
        if verdict.outcome is Outcome.ASK and approvals.inbox_is_full(caller.agent_id, conversation, digest, now):
            verdict = replace(verdict, outcome=Outcome.DENY, reason=Reason.TOO_MANY_HELD)
        decision = _entry(caller, question, verdict, now)
        decision.conversation_id, decision.arguments, decision.digest = conversation.id, arguments, digest
        _carry_out(decision, verdict, conversation, learners)
        if facts.leaks:
            decision.arguments = withheld(arguments, [settings, seen_watchlist(conversation)])
            decision.basis = {**decision.basis, "withheld": True}
        ledger.decision_append(decision)
    decision_count(decision)
    return decision


def _examine(caller: Caller, call: Call, now: datetime) -> engine.Examination:
    return engine.examine(call, Context(caller.agent, caller.policy, now))


def _allowed_before(
    caller: Caller, question: Question, conversation: LiveConversation, digest: str, now: datetime
) -> Decision | None:
    if not question.call_id:
        return None
    # Repeats the index's condition, which SQLite needs in order to use it.
    same_id = Decision.objects.exclude(call_id="").filter(agent_id=caller.agent_id, call_id=question.call_id)
    repeats = same_id.filter(digest=digest, outcome=Outcome.ALLOW).order_by()
    if question.repeats_within:
        repeats = repeats.filter(at__gt=now - question.repeats_within)
    return next((decision for decision in repeats if decision.conversation_id == conversation.id), None)


def _entry(caller: Caller, question: Question, verdict: Verdict, now: datetime) -> Decision:
    call, loss = question.call, verdict.loss
    return Decision(
        id=_ordered_uuid(now),
        at=now,
        agent_id=caller.agent_id,
        door=question.door,
        call_id=question.call_id,
        tool=excerpt(call.tool, 200),
        background=call.background,
        attended=call.attended and caller.agent.attended,
        model_tier="weak" if call.weak or caller.agent.weak else "capable",
        outcome=verdict.outcome.value,
        reason=verdict.reason.value,
        findings=[{"reason": finding.reason.value, "message": finding.message} for finding in verdict.findings],
        destructive={"severity": loss.severity.value, "summary": loss.summary} if loss else None,
        labels=sorted(frozenset[str]().union(*verdict.labels.values())),
        basis={**verdict.basis, "place": place} if (place := _place(call)) else verdict.basis,
    )


def _place(call: Call) -> dict[str, object]:
    """What a replay needs besides the arguments."""
    given = {"cwd": call.cwd, "project": call.project, "home": call.home, "guarded": list(call.guarded)}
    return {name: value for name, value in given.items() if value}


def _carry_out(
    decision: Decision, verdict: Verdict, conversation: LiveConversation, learners: list[LiveConversation]
) -> None:
    if verdict.outcome is Outcome.ALLOW:
        for learner in learners:
            sources = sources_after(learner.sources, verdict.labels, str(decision.id))
            conversations.conversation_learn(conversation=learner, sources=sources)
        if shared := [learner.id for learner in learners if learner.id != conversation.id]:
            decision.basis = {**decision.basis, "shared_with": shared}
        approvals.approvals_spend(conversation=conversation, digest=decision.digest)
        if verdict.stains:
            stains_add(targets=verdict.stains, agent_id=decision.agent_id, decision=decision.id, now=decision.at)
    elif verdict.outcome is Outcome.ASK:
        decision.approval = approvals.approval_raise(decision=decision, verdict=verdict, conversation=conversation)
    if used := verdict.basis.get("exceptions"):
        FlowException.objects.filter(pk__in=used).update(use_count=F("use_count") + 1, last_used_at=decision.at)
    decision.message = message_for(verdict, decision.approval.url if decision.approval else "")


def _ordered_uuid(now: datetime) -> uuid.UUID:
    """A version 7 UUID: new rows land at one end of the index, however long the log."""
    milliseconds = int(now.timestamp() * 1000)
    return uuid.UUID(int=milliseconds << 80 | 7 << 76 | secrets.randbits(12) << 64 | 2 << 62 | secrets.randbits(62))
