"""Has a call to a wrapped server decided, or takes up the decision that the client's hook got for it."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.conf import settings

from gate import sql
from gate.models import Decision, ExpectedCall
from gate.policy import paths
from gate.policy.model import Call
from gate.policy.text import excerpt
from gate.policy.verdict import Outcome, Reason
from gate.proxy import offered, rpc
from gate.proxy.calls import KINDS
from gate.proxy.conversation import call_id_in, conversation_in
from gate.proxy.rpc import Json
from gate.proxy.wrapped.lists import is_as_pinned
from gate.services import hooks
from gate.services.allowed_calls import LIFETIME, allowed_call_find
from gate.services.callers import Caller
from gate.services.decisions import DecisionRequest, decision_make
from gate.services.unregistered import review_advice
from registry import resources
from registry.models import Tool

ENTRY_POINT = "wrap"


@dataclass(frozen=True, slots=True)
class WrappedCall:
    """An MCP request, with what `trigate wrap` knows of its copy of the server and of its machine."""

    server: str
    method: str
    params: Json
    fingerprints: dict[str, str]
    background: bool = False
    home: str = ""
    folders: tuple[str, ...] = ()
    guarded: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    message: str
    decision: UUID | None = None
    """Only an allowed call has one."""
    code: int | None = None
    approval_id: UUID | None = None


def call_decide(caller: Caller, asked: WrappedCall) -> Answer:
    """Raises RpcError for a request that names nothing."""
    kind, meta = KINDS[asked.method], asked.params.get("_meta")
    given = rpc.text_at(asked.params, "uri" if kind == resources.RESOURCE else "name")
    decision = _decided(caller, _call_of(caller, asked, kind, given), meta if isinstance(meta, dict) else {})
    if decision.outcome == Outcome.ALLOW:
        return Answer(decision.message, decision.id)
    if decision.outcome == Outcome.ASK:
        return Answer(decision.message, code=rpc.HELD, approval_id=decision.approval_id)
    if decision.reason == Reason.NOT_GRANTED:
        # It is put in the agent's own words, since the name of a template that matched would tell of the registry.
        text = f"Denied: this agent is not granted {excerpt(given, 200)} of {asked.server}. Do not retry."
        return Answer(f"{text} {review_advice(asked.server)}", code=rpc.INVALID_PARAMS)
    if decision.reason == Reason.DEFINITION_CHANGED:
        return Answer(f"{decision.message} {review_advice(asked.server)}", code=rpc.DENIED)
    is_malformed = decision.reason in (Reason.SCHEMA_MISMATCH, Reason.INVALID_ARGUMENTS)
    return Answer(decision.message, code=rpc.INVALID_PARAMS if is_malformed else rpc.DENIED)


def _call_of(caller: Caller, asked: WrappedCall, kind: str, given: str) -> Call:
    rows = Tool.objects.filter(server__name=asked.server)
    name = f"{asked.server}/{given if kind == resources.TOOL else resources.name_of(kind, given)}"
    arguments = {"uri": given} if kind == resources.RESOURCE else asked.params.get("arguments")
    if kind == resources.RESOURCE and rows.exists() and (found := offered.resource_at(caller, given, asked.server)):
        name, arguments = found[0].full_name, found[1]
    row = rows.select_related("server").filter(name=name.partition("/")[2]).first() if name.isprintable() else None
    return Call(
        name,
        arguments,
        background=asked.background,
        home=asked.home,
        guarded=(*asked.guarded, str(settings.TRIGATE_HOME), settings.TRIGATE_PUBLIC_URL),
        is_local=True,
        server_folders=tuple(map(paths.normalize, asked.folders)),
        is_other_copy=not (row and is_as_pinned(row, asked.fingerprints)),
    )


def _decided(caller: Caller, call: Call, meta: Json) -> Decision:
    call_id = call_id_in(meta)
    if allowed_call_find(caller=caller, call=call, call_id=call_id):
        with sql.writing():
            # Under the agent's lock, only one of two identical calls takes up the hook's decision.
            sql.lock_agent(caller.agent_id)
            if kept := allowed_call_find(caller=caller, call=call, call_id=call_id):
                return _repeated(caller, call, kept)
    named = hooks.Named(call.tool, call.arguments, call_id)
    placed = hooks.call_place(caller=caller, call=named, clients_own=conversation_in(meta))
    question = DecisionRequest(call, ENTRY_POINT, placed.conversation, is_unmatched=placed.is_unmatched)
    return decision_make(caller=caller, request=question)


def _repeated(caller: Caller, call: Call, kept: ExpectedCall) -> Decision:
    """As a repeat, the call needs no second approval or log entry. A freeze or a changed definition still stops it."""
    call = replace(call, guarded=tuple(dict.fromkeys([*call.guarded, *kept.guarded])))
    question = DecisionRequest(call, ENTRY_POINT, kept.conversation, kept.call_id, LIFETIME)
    decision = decision_make(caller=caller, request=question)
    if decision.outcome == Outcome.ALLOW:
        kept.delete()
    return decision
