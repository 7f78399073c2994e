"""Says what each answer would permit or refuse, and what became of a held call."""

from dataclasses import dataclass
from typing import Any

from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from gate.models import Approval
from gate.policy.parties import HIDDEN_PREFIX
from gate.templatetags.trigate import visible
from registry.models import FlowException

Answer, State = Approval.Answer, Approval.State

LABELS: dict[str, str] = {
    Answer.ONCE: "Allow once",
    Answer.CONVERSATION: "Allow in this conversation",
    Answer.ALWAYS: "Always allow",
    Answer.DENY: "Deny",
    Answer.NEVER: "Never allow",
}
_GIVEN: dict[str, str] = {
    Answer.ONCE: "Allowed once",
    Answer.CONVERSATION: "Allowed in this conversation",
    Answer.ALWAYS: "Always allowed",
    Answer.DENY: "Denied",
    Answer.NEVER: "Denied from now on",
}
REFUSALS = (Answer.DENY, Answer.NEVER)


@dataclass(frozen=True)
class Choice:
    answer: str
    label: str
    effect: SafeString

    @property
    def allows(self) -> bool:
        return self.answer not in REFUSALS


@dataclass(frozen=True)
class Outcome:
    tone: str
    title: str
    detail: str


def choices(approval: Approval, *, most_parties: int) -> list[Choice]:
    return [
        Choice(answer, label, effect(approval, answer, most_parties))
        for answer, label in LABELS.items()
        if answer in approval.answers
    ]


def effect(approval: Approval, answer: str, most_parties: int) -> SafeString:
    if answer == Answer.ONCE:
        return mark_safe("This exact call may run one time.")
    if answer == Answer.DENY:
        return mark_safe("This exact call is refused in this conversation.")
    agent = _names([approval.agent.name], 1)
    flows = format_html_join("; and ", "{}", ((_flow(flow, answer, most_parties),) for flow in approval.flows))
    if answer == Answer.NEVER:
        return format_html("From now on, in any conversation, {} may not use {}. Nobody is asked.", agent, flows)
    if answer == Answer.ALWAYS:
        days = approval.agent.profile.exception_days
        return format_html(
            "For {} day{}, in any conversation and whatever it sends, {} may use {}. "
            "This ends early if the tool's definition or labels change.",
            days,
            pluralize(days),
            agent,
            flows,
        )
    span = "For the rest of this conversation" if approval.conversation.name else "For an hour, in this conversation"
    return format_html("{}, whatever it sends, {} may use {}.", span, agent, flows)


def exception_terms(exception: FlowException) -> SafeString:
    allows = exception.effect == FlowException.Effect.ALLOW
    flow = {"tool": str(exception.tool), "parties": exception.parties, "sources": exception.sources}
    holder = _names([str(exception.agent or exception.profile)], 1)
    return format_html(
        "{}{} {} use {}.",
        "" if exception.agent else "Every agent of ",
        holder,
        "may" if allows else "may not",
        _flow(flow, Answer.ALWAYS if allows else Answer.NEVER, 50),
    )


def _flow(flow: dict[str, Any], answer: str, most: int) -> SafeString:
    tool, parties, sources = _names([flow["tool"]], 1), flow["parties"], flow["sources"]
    if not parties:
        # A refusal that names nobody also meets the tool's public writes, whomever they name.
        said = format_html(
            "{} with no named recipient{}", tool, " or to write in public" if answer == Answer.NEVER else ""
        )
    elif flow.get("by_host"):
        hosts = [party.removeprefix("https://") for party in parties]
        said = format_html("{} to reach any address on {}", tool, _names(hosts, most))
    else:
        any_of = "any of " if len(parties) > 1 else ""
        said = format_html("{} to reach {}{}", tool, any_of, _names(parties, most))
    if sources is None or answer == Answer.CONVERSATION:
        return said
    if answer == Answer.NEVER:
        return format_html("{}, once it has read from {}", said, _names(sources, most)) if sources else said
    if not sources:
        return format_html("{}, until it reads something private or untrusted", said)
    return format_html("{}, while its private and untrusted data come only from {}", said, _names(sources, most))


def _spoken(name: str) -> str:
    # The gate keeps a record's parties only as fingerprints.
    return f"someone who shares the record (…{name[-6:]})" if name.startswith(HIDDEN_PREFIX) else name


def _names(names: list[str], most: int) -> SafeString:
    shown = format_html_join(", ", "<code>{}</code>", ((visible(_spoken(name)),) for name in names[:most]))
    return format_html("{} and {} more", shown, len(names) - most) if len(names) > most else shown


def outcome(approval: Approval) -> Outcome | None:
    """None while the call still waits."""
    state = approval.current_state
    if state == State.PENDING:
        return None
    if not approval.answer and approval.expires_at > timezone.now():
        return Outcome("expired", "No longer held", "The call was decided afresh, or its conversation has ended.")
    if not approval.answer:
        return Outcome("expired", "Expired", "Nobody answered in time. If the agent asks again, it is held anew.")
    title = _GIVEN[approval.answer] + (f" by {approval.answered_by.get_username()}" if approval.answered_by else "")
    if approval.answer in REFUSALS:
        return Outcome("denied", title, "The agent is refused if it repeats the call.")
    if state == State.SPENT:
        return Outcome("allowed", title, "The agent has repeated the call and was let through.")
    if state == State.EXPIRED and approval.answer == Answer.ONCE:
        return Outcome("expired", title, "The agent did not repeat the call in time.")
    if state == State.EXPIRED:
        return Outcome("allowed", title, "The answer also covered later calls of the same flow.")
    return Outcome("allowed", title, "The agent can now repeat the call. If it has stopped, tell it to go on.")
