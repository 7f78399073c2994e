"""Lets a coding agent follow the links of a site that the user chose, and go up from a link that it may follow."""

from gate import sql
from gate.models import Decision, EvidenceHash
from gate.policy.flow.evidence import Voucher
from gate.policy.flow.extraction import Extraction, Result, plain_text
from gate.policy.model import FETCHES
from gate.policy.project import sites
from gate.services.callers import Caller
from gate.services.digests import fingerprints
from gate.services.evidence import evidence_store


def sites_choose(*, caller: Caller, conversation: str, typed: str) -> None:
    if (tokens := sites.chosen_in(typed)) and (found := sql.conversation_look_up(caller.agent_id, conversation)):
        _vouch(caller, found.id, tokens, Voucher.PROMPT)
        _vouch(caller, found.id, sites.from_prompt(typed), Voucher.SEARCH)


def links_note(*, caller: Caller, decision: Decision, result: Result) -> None:
    tool = caller.policy.get(decision.tool)
    if not (tool and tool.works_in_project) or result.get("isError") or decision.basis.get("withheld"):
        return
    if tool.settings.vouches == "links":
        links = sites.from_search(decision.arguments, plain_text(result))
        _vouch(caller, decision.conversation_id, links, Voucher.SEARCH)
    elif FETCHES in decision.labels and (host := sites.site_fetched(decision.arguments)):
        # A host that the user typed without a scheme is an ordinary word of the prompt.
        marks = [fingerprints().of(token) for token in (sites.site_token(host), host)]
        typed = EvidenceHash.objects.filter(conversation_id=decision.conversation_id, kind=Voucher.PROMPT)
        if typed.filter(digest__in=marks).exists():
            links = sites.from_page(host, decision.arguments, plain_text(result))
            _vouch(caller, decision.conversation_id, links, Voucher.SEARCH)


def _vouch(caller: Caller, conversation_id: int, tokens: list[str], voucher: Voucher) -> None:
    extraction = Extraction([(fingerprints().of(token), voucher) for token in tokens])
    evidence_store(agent_id=caller.agent_id, conversation_id=conversation_id, extraction=extraction)
