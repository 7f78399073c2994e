"""Loads what the engine needs to know about one call's conversation."""

from dataclasses import replace

from gate.policy.engine import Examination
from gate.policy.facts import Facts
from gate.policy.flow import stored_taint
from gate.policy.flow.leaks import Leak, Watchlist
from gate.policy.model import SECRET, UNTRUSTED
from gate.services import approvals
from gate.services.digests import fingerprints
from gate.services.evidence import evidence_load
from gate.services.tainted_targets import tainted_among
from gate.services.watchlists import MAX_CREDENTIALS
from gate.sql import LiveConversation

_WEIGHED = frozenset({UNTRUSTED, SECRET})


def facts_load(*, examination: Examination, conversation: LiveConversation, is_default: bool, digest: str) -> Facts:
    """Changes nothing. The credentials in servers' settings are the caller's to add."""
    steps, context = examination.steps, examination.context
    facts = approvals.answers_given(conversation=conversation, is_default=is_default, digest=digest, now=context.now)
    profile = context.agent.profile
    if conversation.credentials:
        leaks = seen_watchlist(conversation).leaks_in(examination.call.arguments)
        overflow = [Leak("")] if len(conversation.credentials) > MAX_CREDENTIALS else []
        facts = replace(facts, leaks=(*leaks, *overflow))
    if read := stored_taint.targets_read(steps):
        facts = replace(
            facts, tainted=tainted_among(read, agent=context.agent.name, is_local=examination.call.is_local)
        )
    labels = profile.assume.union(conversation.sources, *(step.labels for step in steps))
    # A refusal may name a party of the record that the call edits.
    if facts.tainted or labels & _WEIGHED or any(step.tool.edits for step in steps):
        facts = replace(facts, evidence=evidence_load(conversation=conversation, steps=steps, profile=profile))
    return facts


def seen_watchlist(conversation: LiveConversation) -> Watchlist:
    return Watchlist(conversation.credentials, fingerprints())
