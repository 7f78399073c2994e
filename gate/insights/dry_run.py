"""Tries one call with the real engine, and says how each of the nine checks went. Nothing is logged or spent."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils import timezone

from gate import sql
from gate.models import Conversation
from gate.policy import destructive, engine
from gate.policy.admission import Context
from gate.policy.engine import Examination
from gate.policy.facts import LASTING_LABELS, Facts, sources_after
from gate.policy.messages import message_for
from gate.policy.model import SECRET, UNTRUSTED, WRITES, Call, with_implied
from gate.policy.steps import Step
from gate.policy.text import listing
from gate.policy.verdict import Outcome, Reason, Verdict
from gate.services.decisions import error_log
from gate.services.digests import digest_of
from gate.services.facts import facts_load
from gate.services.policies import current_policy
from gate.services.watchlists import settings_watchlist
from gate.sql import LiveConversation
from registry.models import Agent

PASSES, ASKS, DENIES, LIFTED, RECORDED, UNREACHED = "passes", "asks", "denies", "lifted", "recorded", "not reached"

_ADMISSION = (
    ("Arguments", "They are a JSON object.", [Reason.INVALID_ARGUMENTS]),
    ("Name", "It has the form server/tool.", [Reason.INVALID_NAME]),
    ("Grant", "The server is vetted, and the tool is active and granted.", [Reason.NOT_GRANTED]),
    ("Definition", "It is still the one that a person accepted.", [Reason.DEFINITION_CHANGED]),
    ("Schema", "The arguments fit it.", [Reason.SCHEMA_MISMATCH]),
    ("Level and scope", "", [Reason.LEVEL_TOO_LOW, Reason.TARGET_MISSING, Reason.TARGET_OUT_OF_SCOPE, Reason.GUARDED]),
    ("Background", "It runs in the foreground, or may run detached.", [Reason.BACKGROUND_NOT_ALLOWED]),
)
_TITLES = [*(title for title, _, _ in _ADMISSION), "Destructive call", "Flow"]
_BECAUSE = {
    Reason.APPROVED: "A person has approved it in this conversation.",
    Reason.EXCEPTION: "An exception covers this flow.",
    Reason.REFUSED: "A person has refused it.",
    Reason.UNATTENDED: "Nobody is there to answer.",
    Reason.WEAK_MODEL: "A weak model's flow is denied rather than held.",
}


@dataclass(frozen=True, slots=True)
class Check:
    title: str
    verdict: str
    says: str = ""


@dataclass(frozen=True, slots=True)
class DryRun:
    verdict: Verdict
    checks: list[Check]
    steps: tuple[Step, ...]
    message: str
    """What the agent would be told."""
    stop: str = ""
    """Why the call would reach none of the checks."""


def call_try(
    *,
    agent_id: int,
    call: Call,
    conversation: Conversation | None = None,
    labels: Iterable[str] = (),
    as_owner: bool = False,
) -> DryRun:
    """In a live conversation of the agent or a fresh one, as if it had also seen these labels."""
    policy, now = current_policy(), timezone.now()
    examination = engine.examine(call, Context(policy.agent(agent_id), policy, now))
    if stop := _why_keys_fail(Agent.objects.select_related("owner").get(pk=agent_id)):
        verdict = Verdict(Outcome.DENY, Reason.NOT_GRANTED)
        return DryRun(verdict, _unreached(), (), "401: its key is refused.", stop)
    found = sql.conversation_look_up(agent_id, conversation.name) if conversation else None
    live = found or LiveConversation(0, {}, False, now)
    live.sources = sources_after(live.sources, {"an earlier call": with_implied(labels) & LASTING_LABELS}, "")
    is_default, digest = bool(conversation and not conversation.name), digest_of(call, policy.cached(call.tool))
    facts = facts_load(examination=examination, conversation=live, is_default=is_default, digest=digest)
    # Only its owner may test text against the credentials that they entered themselves.
    settings = settings_watchlist(policy, agent_id if as_owner else 0)
    facts = replace(facts, leaks=(*settings.leaks_in(call.arguments), *facts.leaks))
    verdict = engine.decide(examination, facts)
    error_log(verdict)
    checks, message = _checks(examination, facts, verdict), message_for(verdict, "(a link)")
    stop = verdict.findings[0].message if verdict.reason is Reason.FROZEN else ""
    return DryRun(verdict, checks, examination.steps, message, stop)


def _why_keys_fail(agent: Agent) -> str:
    if agent.retired:
        return "The agent is retired, so its keys do not work."
    return "" if agent.owner.is_active else "The agent's owner is not active, so its keys do not work."


def _unreached() -> list[Check]:
    return [Check(title, UNREACHED) for title in _TITLES]


def _checks(examination: Examination, facts: Facts, verdict: Verdict) -> list[Check]:
    if verdict.reason in (Reason.INTERNAL_ERROR, Reason.FROZEN):
        return _unreached()
    checks: list[Check] = []
    for title, says, reasons in _ADMISSION:
        if verdict.reason in reasons:
            checks.append(Check(title, DENIES, verdict.findings[0].message))
            return [*checks, *(Check(later, UNREACHED) for later in _TITLES[len(checks) :])]
        checks.append(Check(title, PASSES, says or _covering_grants(examination.steps)))
    return [
        *checks,
        Check(_TITLES[7], *_destruction(examination, verdict)),
        Check(_TITLES[8], *_flow(examination, facts, verdict)),
    ]


def _covering_grants(steps: tuple[Step, ...]) -> str:
    if not steps:
        return "A grant covers it."
    grants = (step.grant for step in steps)
    names = (
        f"{each.level.name.lower()} on {each.tools}" if each.id else "the tool being always active" for each in grants
    )
    return f"Covered by {listing(list(dict.fromkeys(names)))}."


def _destruction(examination: Examination, verdict: Verdict) -> tuple[str, str]:
    losses = destructive.listed([loss for step in examination.steps for loss in step.losses])
    if not losses:
        return PASSES, "No rule finds that anything would be lost."
    says = " ".join(map(destructive.worded, losses))
    if examination.context.agent.profile.denies_destructive:
        return DENIES, f"{says} The profile denies destructive calls."
    return _as_answered(verdict, says, denials=(Reason.UNATTENDED, Reason.REFUSED))


def _flow(examination: Examination, facts: Facts, verdict: Verdict) -> tuple[str, str]:
    found = [each for each in verdict.findings if each.reason is not Reason.DESTRUCTIVE]
    says = " ".join(each.message for each in found)
    if not found:
        if verdict.reason is Reason.REFUSED and not verdict.loss:
            return DENIES, _BECAUSE[Reason.REFUSED]
        return PASSES, _why_it_flows(examination, facts)
    if examination.context.agent.profile.monitor and verdict.reason is not Reason.REFUSED:
        return RECORDED, f"{says} The profile only monitors flows."
    if verdict.reason is Reason.SECRET_FLOW:
        return DENIES, f"{says} No approval lifts this."
    return _as_answered(verdict, says, denials=(Reason.UNATTENDED, Reason.REFUSED, Reason.WEAK_MODEL))


def _as_answered(verdict: Verdict, says: str, *, denials: tuple[Reason, ...]) -> tuple[str, str]:
    if verdict.outcome is Outcome.ALLOW:
        return LIFTED, f"{says} {_BECAUSE[verdict.reason]}"
    return (DENIES, f"{says} {_BECAUSE[verdict.reason]}") if verdict.reason in denials else (ASKS, says)


def _why_it_flows(examination: Examination, facts: Facts) -> str:
    profile = examination.context.agent.profile
    if not any(WRITES in step.labels for step in examination.steps):
        return "It only reads."
    if profile.flow == "trifecta":
        return "The conversation has not seen both private and untrusted data."
    if not profile.assume.union(facts.sources) & {UNTRUSTED, SECRET}:
        return "The conversation has seen nothing untrusted."
    return "It carries nothing to a party that is in doubt."
