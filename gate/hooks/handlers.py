"""Hands each kind of event to its service."""

from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings

from gate.client.hook.clients import GATEWAY_ENTRY, HOOKS
from gate.hooks import events, names, prompts
from gate.hooks.events import Event, EventError, Use
from gate.models import Decision
from gate.policy.model import Call
from gate.policy.verdict import Outcome, Reason
from gate.services import hooks
from gate.services.builtins import builtin_seen
from gate.services.callers import Caller
from gate.services.decisions import DecisionRequest, decision_make
from gate.services.locations import at_hook
from gate.services.results import prompt_report, result_report

# A hook that is set up for both the user and the project asks twice at once. Some model providers reuse call ids,
# so a later repeat is a new call.
_REPEATS_WITHIN = timedelta(seconds=5)


@dataclass(frozen=True, slots=True)
class HookReport:
    """An event, with what the hook knows of its machine."""

    client: str
    event: Event
    home: str = ""
    project: str = ""
    guarded: tuple[str, ...] = ()
    gateway: str = GATEWAY_ENTRY


@dataclass(frozen=True, slots=True)
class Answer:
    proceed: bool = True
    message: str = ""
    decision: Decision | None = None


def handle(caller: Caller, report: HookReport) -> Answer:
    known, name = HOOKS[report.client], report.event.get("hook_event_name")
    if name not in (handled := (known.prompt, *known.before, *known.after)):
        raise EventError(f"Its hook_event_name must be one of: {', '.join(handled)}.")
    conversation = events.conversation_in(report.event)
    if name == known.prompt:
        typed = prompts.typed_in(report.event)
        text = "" if hooks.was_scheduled(caller=caller, text=typed) else typed
        prompt_report(caller=caller, conversation=conversation, text=text, is_hooked=True)
    elif use := events.use_in(report.client, report.event):
        own = (*report.guarded, str(settings.TRIGATE_HOME), settings.TRIGATE_PUBLIC_URL)
        report = replace(report, guarded=tuple(dict.fromkeys(own)))
        if name in known.before:
            return _before(caller, report, conversation, use)
        _after(caller, report, conversation, use)
    return Answer()


def _before(caller: Caller, report: HookReport, conversation: str, use: Use) -> Answer:
    if coming := _gateway_call(caller, report, use):
        hooks.call_expect(caller=caller, conversation=conversation, call=coming, guarded=report.guarded)
        return Answer()
    tool = names.registered_name(caller.policy, report.client, use)
    cwd, project = events.folders_in(report.event, report.project)
    call = Call(tool, use.arguments, cwd=cwd, project=project, home=report.home, guarded=report.guarded)
    call = at_hook(call, caller.policy, is_mcp=use.is_mcp)
    question = DecisionRequest(call, hooks.ENTRY_POINT, conversation, use.call_id, _REPEATS_WITHIN, is_hooked=True)
    decision = decision_make(caller=caller, request=question)
    if decision.outcome == Outcome.ALLOW:
        if scheduled := prompts.scheduled_by(use):
            hooks.prompt_schedule(caller=caller, text=scheduled)
        return Answer(True, decision.message, decision)
    if decision.reason not in (Reason.NOT_GRANTED, Reason.INVALID_NAME):
        return Answer(False, decision.message, decision)
    # A name that the log has masked holds a credential, and must not be stored in the registry either.
    if not use.is_mcp and decision.reason == Reason.NOT_GRANTED and decision.tool == tool:
        builtin_seen(caller=caller, client=report.client, name=use.name)
    return Answer(False, f"{decision.message} {_how_to_add(report.client, use)}", decision)


def _after(caller: Caller, report: HookReport, conversation: str, use: Use) -> None:
    if done := _gateway_call(caller, report, use):
        # The gateway has seen the result itself.
        hooks.call_withdraw(caller=caller, conversation=conversation, call=done)
        return
    call = hooks.Named(names.registered_name(caller.policy, report.client, use), use.arguments, use.call_id)
    decision, is_exact = hooks.decision_behind(caller=caller, conversation=conversation, call=call)
    if decision:
        result = events.result_in(report.event, use)
        # As an error it vouches for nobody: without the call's own arguments, an echo cannot be told.
        result_report(caller=caller, decision=decision, result=result if is_exact else {**result, "isError": True})


def _gateway_call(caller: Caller, report: HookReport, use: Use) -> hooks.Named | None:
    name = names.gateway_tool(caller, report.client, use, report.gateway, report.guarded)
    return hooks.Named(name, use.arguments, use.call_id) if name else None


def _how_to_add(client: str, use: Use) -> str:
    """The same whatever the cause, so that an agent cannot map the registry."""
    admin = f"{settings.TRIGATE_PUBLIC_URL}/admin/"
    if use.is_mcp:
        return (
            "To add an MCP server that the client reaches directly, they register it under the client's name for it "
            f"(`trigate import`), then review and grant its tools at {admin}"
        )
    return (
        f"To add a built-in tool, they register the server `{client}` with `catalog: {client}` and grant `{client}/*`. "
        f"A tool that the catalog does not know then waits for their review at {admin}"
    )
