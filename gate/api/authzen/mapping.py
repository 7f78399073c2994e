"""Reads an evaluation as a tool call, and a decision as its answer."""

import json
from collections.abc import Mapping
from typing import Any

from rest_framework.exceptions import PermissionDenied, ValidationError

from gate.http.serializers import DecisionSerializer
from gate.policy.model import Call
from gate.policy.text import excerpt
from gate.services.callers import Caller
from gate.services.decisions import DecisionRequest, decision_make
from gate.services.omissions import arguments_are_needed

Json = dict[str, Any]

_DECISION = DecisionSerializer()
# COAZ-MCP asks about these too. They run nothing, and our own gateway answers them for any agent.
_GREETINGS = ("initialize", "server/discover", "tools/list")
_LONGEST_NAME = 200
_PLACES = "resource.properties, action.properties or context"


def evaluate(caller: Caller, evaluation: Mapping[str, Any], header: Mapping[str, Any]) -> Json:
    """Takes a validated evaluation, and what the request's headers say about the call."""
    subject, action, resource = evaluation["subject"], evaluation["action"], evaluation["resource"]
    if subject["type"].lower() == "agent" and subject["id"] != caller.agent.name:
        raise PermissionDenied(f"This key is {caller.agent.name}'s, and cannot ask for another agent.")
    if resource["type"] == "mcp_server" and action["name"] in _GREETINGS:
        return {"decision": True, "context": {"reason": "not_a_call"}}
    if (action["name"], resource["type"]) != ("tools/call", "tool"):
        asked = f"{excerpt(action['name'], 60)} on {excerpt(resource['type'], 60)}"
        return failed(400, f"Trigate decides the action tools/call on the resource type tool, not {asked}.")

    told = details_of(evaluation, header)
    call = Call(
        f"{told['server']}/{resource['id']}" if told.get("server") else _full_name(caller, resource["id"]),
        told.get("arguments"),
        background=told.get("background", False),
        attended=told.get("attended", True),
        weak=told.get("model_tier") == "weak",
    )
    # Unknown fields are ignored here, so arguments that seem absent may have been sent elsewhere.
    if call.arguments is None and arguments_are_needed(caller=caller, tool=call.tool):
        return failed(400, f"This tool is decided by its arguments. Send `arguments` in {_PLACES}; {{}} means none.")
    question = DecisionRequest(call, "authzen", told.get("conversation", ""), told.get("call_id", ""))
    decision = decision_make(caller=caller, request=question)
    return {"decision": decision.outcome == "allow", "context": _DECISION.to_representation(decision)}


def failed(status: int, message: str) -> Json:
    return {"decision": False, "context": {"error": {"status": status, "message": message}}}


def details_of(evaluation: Mapping[str, Any], header: Mapping[str, Any]) -> Json:
    """The call's details, wherever they stand. Two places that disagree are an error."""
    entities = (evaluation.get(name) or {} for name in ("resource", "action"))
    found: Json = {}
    for place in (*(entity.get("properties") for entity in entities), evaluation.get("context"), header):
        for name, value in (place or {}).items():
            if value is None:
                continue
            # Compared as JSON, where true is not 1.
            if name in found and json.dumps(found[name], sort_keys=True) != json.dumps(value, sort_keys=True):
                raise ValidationError({name: "Given twice, with different values."})
            found[name] = value
    return found


def _full_name(caller: Caller, name: str) -> str:
    """A name that fits no tool, or two, stays one that the engine refuses."""
    if "/" in name or len(name) > _LONGEST_NAME or not (name.isascii() and name.isprintable()):
        return name
    readings = [f"{name[:at]}/{name[at + 2 :]}" for at in range(len(name)) if name.startswith("__", at)]
    if len(readings) > 1:
        readings = [each for each in readings if caller.policy.get(each)] or readings[:1]
    return readings[0] if len(readings) == 1 else name
