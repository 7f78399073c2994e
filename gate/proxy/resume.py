"""The gate's own tool, which runs a held call as it was stored: a model that retries often rewords its call."""

import re

from gate import sql
from gate.gateway_names import exposed_name
from gate.models import Approval
from gate.policy.messages import message_for
from gate.policy.model import Call
from gate.policy.verdict import Outcome, Reason, Verdict
from gate.proxy import calls, offered, rpc
from gate.proxy.conversation import placement_of
from gate.proxy.requests import Plan, Request
from gate.services.held_arguments import arguments_of
from registry import resources

DEFINITION = {
    "name": calls.RESUME,
    "title": "Resume a held call",
    "description": (
        "Runs a tool call that was held for approval, exactly as it was first made, and returns its result. "
        "Call it once the user says that they have answered. It cannot approve anything."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {"approval": {"type": "string", "description": "The id in the held call's message."}},
        "required": ["approval"],
        "additionalProperties": False,
    },
}

# Models also pass the whole link.
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OVER = {
    Approval.State.SPENT: "That call has already been run, and is not run twice.",
    Approval.State.EXPIRED: "That approval has expired. Make the call again if it is still wanted.",
}
_REFUSED = message_for(Verdict(Outcome.DENY, Reason.REFUSED))
_NOT_KEPT = "That call held a credential, so the gate no longer has it whole. Make it again if it is still wanted."


def resume_plan(request: Request) -> Plan:
    arguments = request.message.params.get("arguments")
    given = arguments.get("approval") if isinstance(arguments, dict) else None
    if not isinstance(given, str) or not (found := _ID.search(given.lower())):
        return rpc.tool_error('Give the id from the held call\'s message, as {"approval": "ID"}.')
    with sql.writing():
        # Locks the agent, so that of two resumes one finds the approval spent, however lasting its answer.
        sql.lock_agent(request.caller.agent_id)
        own = Approval.objects.filter(pk=found[0], agent_id=request.caller.agent_id).select_related("conversation")
        return _resumed(request, own.first())


def _resumed(request: Request, approval: Approval | None) -> Plan:
    if approval is None:
        return rpc.tool_error("This agent has no held call with that id.")
    if approval.conversation.name != placement_of(request).conversation:
        # Its result would reach a conversation that its labels did not join.
        return rpc.tool_error("That call was held in another conversation. Make it again in this one.")
    is_gone = approval.arguments is None or approval.conversation.ended_at
    if over := _OVER.get(Approval.State.EXPIRED if is_gone else Approval.State(approval.current_state)):
        return rpc.tool_error(over)
    server, _, name = approval.tool.partition("/")
    entry = offered.entry_named(request.caller.policy, resources.TOOL, exposed_name(server, name))
    # A tool of a server that the gateway does not reach may spell another tool's readable name.
    if entry is None or entry.full_name != approval.tool:
        return rpc.tool_error(f"{approval.tool} is not a tool of this gateway. Repeat the request that was held.")
    if (arguments := arguments_of(approval)) is None:
        return rpc.tool_error(_REFUSED if approval.state == Approval.State.DENIED else _NOT_KEPT)
    is_background = approval.background or request.message.params.get("task") is not None
    return calls.decided(request, entry, Call(approval.tool, arguments, background=is_background))
