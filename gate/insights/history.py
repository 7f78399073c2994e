"""Logged calls, with what their conversations had seen and been answered at the time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from gate.insights.seen import Seen
from gate.models import Approval, Conversation, Decision, EvidenceHash
from gate.policy.engine import Examination
from gate.policy.facts import Facts, Sources
from gate.policy.flow.audience import audience_of, records_edited
from gate.policy.flow.evidence import Evidence, Members, Voucher
from gate.policy.flow.parties import MAX_PARTIES, Party
from gate.policy.model import WRITES
from gate.policy.places.rule import has_places
from gate.policy.steps import Step
from gate.policy.text import excerpt
from gate.policy.verdict import Reason
from gate.services.digests import fingerprints
from gate.services.evidence import evidence_load
from gate.services.facts import Answer, GivenAnswer, facts_from
from gate.sql import LiveConversation

# The characters of a decision's id that say when it was made.
_MOMENT = 13
_DIGESTS_A_QUERY = 5000


@dataclass(slots=True)
class Thread:
    """The latest decisions of one conversation, with its answers and evidence."""

    conversation: Conversation
    decisions: list[Decision]
    lost_evidence: bool
    approvals: dict[str, Approval] = field(default_factory=dict)
    vouchers: dict[int, set[Voucher]] = field(default_factory=dict)
    records: dict[int, Members] = field(default_factory=dict)

    @property
    def earlier_sources(self) -> Sources:
        """What it had seen before the first of these decisions."""
        own, start = {str(each.id) for each in self.decisions}, str(self.decisions[0].id)[:_MOMENT]
        earlier = {
            label: {tool: id for tool, id in tools.items() if id not in own and id[:_MOMENT] <= start}
            for label, tools in self.conversation.sources.items()
        }
        return {label: tools for label, tools in earlier.items() if tools}

    def facts(self, decision: Decision, examination: Examination, seen: Seen, *, has_evidence: bool = True) -> Facts:
        """The facts as they stood when this decision was made."""
        tainted = decision.basis.get("stained", ())
        return facts_from(
            examination,
            sources=seen.sources,
            answers=self._answers(decision),
            is_default=not self.conversation.name,
            tainted_of=lambda read: frozenset(each for each in read if excerpt(each[1]) in tainted),
            evidence_of=lambda: (
                self._evidence(decision, examination, seen) if has_evidence else Evidence(fingerprints())
            ),
            history=seen.places,
        )

    def needs_lost_evidence(self, decision: Decision, examination: Examination) -> bool:
        """Whether the call has a party that the dropped prompts and results may have vouched for."""
        if not self.lost_evidence:
            return False
        doubted, evidence = self._doubted(decision), Evidence(fingerprints())
        audiences = (audience_of(step, examination.context.agent.profile, evidence) for step in _writes(examination))
        return any(not _is_among(party, doubted) for audience in audiences for party in audience.outsiders)

    def _answers(self, decision: Decision) -> Iterator[GivenAnswer]:
        for id, each in self.approvals.items():
            is_revoked = each.revoked_at and each.revoked_at <= decision.at
            in_force = each.answered_at and each.answered_at <= decision.at and not is_revoked
            if (
                (each.answer == Answer.CONVERSATION and in_force)
                or (each.answer == Answer.DENY and in_force and each.digest == decision.digest)
                # "Once" is spent on one call, and the log says which.
                or (each.answer == Answer.ONCE and id in decision.basis.get("approvals", ()))
            ):
                yield GivenAnswer(id, each.answer, each.answered_at, each.destructive, each.flows)

    def _evidence(self, decision: Decision, examination: Examination, seen: Seen) -> Evidence:
        """Evidence carries no time. But a party that was in doubt at this call can only have been vouched for later."""
        evidence = Evidence(fingerprints(), self.vouchers, self.records)
        row, steps = self.conversation, examination.steps
        if row.mark_count and not self.lost_evidence and any(map(has_places, steps)):
            # What has to be looked up depends on the places read so far, so it cannot be loaded ahead.
            live = LiveConversation(row.pk, seen.sources, row.was_held, row.active_at, lost_records=row.lost_records)
            profile = examination.context.agent.profile
            evidence = evidence_load(conversation=live, steps=steps, profile=profile, history=seen.places)
        if not (evidence.vouchers and (doubted := self._doubted(decision))):
            return evidence
        audiences = [audience_of(step, examination.context.agent.profile, evidence) for step in _writes(examination)]
        later = {
            mark
            for each in audiences
            for party, marks in each.parties.items()
            if _is_among(party, doubted)
            for mark in marks
        }
        return replace(evidence, vouchers={mark: who for mark, who in evidence.vouchers.items() if mark not in later})

    def _doubted(self, decision: Decision) -> list[dict[str, Any]]:
        if not any(finding["reason"] == Reason.UNVOUCHED_PARTY for finding in decision.findings):
            return []
        held = self.approvals.get(str(decision.approval_id))
        flows: list[dict[str, Any]] = held.flows if held else decision.basis.get("flows", [])
        return flows


def threads_of(decisions: QuerySet[Decision], most: int) -> list[Thread]:
    """The newest `most` of these decisions, which must leave out none from the middle of a conversation."""
    grouped: dict[int, list[Decision]] = defaultdict(list)
    for decision in reversed(decisions.order_by("-sequence").defer("message")[:most]):
        grouped[decision.conversation_id].append(decision)
    marks = Exists(EvidenceHash.objects.filter(conversation=OuterRef("pk")).values("digest"))
    conversations = Conversation.objects.filter(pk__in=grouped).defer("credentials").annotate(has_marks=marks)
    threads = {
        row.pk: Thread(row, grouped[row.pk], lost_evidence=row.mark_count > 0 and not row.has_marks)
        for row in conversations
    }
    logged = [decision for decisions in grouped.values() for decision in decisions]
    named = {id for each in logged for id in (each.approval_id, *each.basis.get("approvals", ())) if id}
    lasting = Q(conversation__in=grouped, answer__in=(Answer.CONVERSATION, Answer.DENY))
    for approval in Approval.objects.filter(lasting | Q(pk__in=named)).defer("arguments", "findings", "sources"):
        threads[approval.conversation_id].approvals[str(approval.pk)] = approval
    return list(threads.values())


def evidence_attach(examined: Sequence[tuple[Thread, Examination]]) -> None:
    """Loads the records that these calls edit, and then the vouchers of their parties."""
    calls = [(thread, each) for thread, each in examined if thread.conversation.mark_count and _writes(each)]
    threads, digest_of = {thread.conversation.pk: thread for thread, _ in calls}, fingerprints().of
    edits = (records_edited(step)[:MAX_PARTIES] for _, each in calls for step in _writes(each))
    for pk, digest, kind, members in _marks(threads, {digest_of(key) for edited in edits for _, key in edited if key}):
        if kind == EvidenceHash.RECORD and not threads[pk].conversation.lost_records:
            threads[pk].records[digest] = dict(members)
    wanted: set[int] = set()
    for thread, each in calls:
        evidence = Evidence(fingerprints(), records=thread.records)
        for step in _writes(each):
            wanted.update(*audience_of(step, each.context.agent.profile, evidence).parties.values())
    for pk, digest, kind, _ in _marks(threads, wanted):
        if kind > EvidenceHash.RECORD:
            threads[pk].vouchers.setdefault(digest, set()).add(Voucher(kind))


def _marks(conversations: Iterable[int], digests: set[int]) -> Iterator[tuple[Any, ...]]:
    listed = list(digests)
    for start in range(0, len(listed), _DIGESTS_A_QUERY):
        rows = EvidenceHash.objects.filter(
            conversation__in=conversations, digest__in=listed[start : start + _DIGESTS_A_QUERY]
        )
        yield from rows.values_list("conversation_id", "digest", "kind", "members")


def _writes(examination: Examination) -> list[Step]:
    return [step for step in examination.steps if WRITES in step.labels]


def _is_among(party: Party, flows: list[dict[str, Any]]) -> bool:
    return any(
        text in (party.key, f"https://{party.host if flow.get('by_host') else party.key}")
        for flow in flows
        for text in flow["parties"]
    )
