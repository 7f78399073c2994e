"""Reads each client's events into one shape."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gate.policy import strict_json
from gate.policy.arguments import texts_in
from gate.policy.flow.extraction import Result

_LONGEST_ID = 200
# Cursor's events for one kind of tool: the tool, and the field that is its argument.
_CURSORS_OWN = {
    "beforeShellExecution": ("Shell", "command"),
    "afterShellExecution": ("Shell", "command"),
    "beforeReadFile": ("Read", "file_path"),
}
_RESULT_FIELDS = ("tool_response", "tool_output", "result_json", "output", "error", "error_message")

Event = Mapping[str, Any]


class EventError(Exception):
    """The event lacks something, which its message names."""


@dataclass(frozen=True, slots=True)
class Use:
    """A use of a tool, in the client's own words."""

    name: str
    arguments: object
    call_id: str = ""
    is_mcp: bool = False
    server: str = ""
    """Empty if the client only says it as a part of `name`."""


def conversation_in(event: Event) -> str:
    """A subagent's events carry the id of the session that started it."""
    for field in ("parent_conversation_id", "conversation_id", "session_id"):
        if name := _identifier(event, field):
            return name
    raise EventError("It has no session_id or conversation_id.")


def use_in(client: str, event: Event) -> Use | None:
    """None for a use that another of the client's events describes better."""
    if client == "cursor":
        return _cursors_use(event)
    name, arguments, call_id = _tool_name(event), event.get("tool_input"), _identifier(event, "tool_use_id")
    if isinstance(context := event.get("mcp_context"), Mapping):
        return Use(_tool_name(context), arguments, call_id, True, text_at(context, "server_name"))
    if not name.startswith("mcp__"):
        return Use(name, arguments, call_id)
    named = event.get("mcp_server")
    server = text_at(named, "name") if isinstance(named, Mapping) else ""
    name = name.removeprefix("mcp__")
    if server and name[len(server) :].startswith("__"):
        return Use(name[len(server) + 2 :], arguments, call_id, True, server)
    return Use(name, arguments, call_id, True)


def _cursors_use(event: Event) -> Use | None:
    if own := _CURSORS_OWN.get(event["hook_event_name"]):
        return Use(own[0], {own[1]: text_at(event, own[1], is_required=True)})
    name, arguments = _tool_name(event), _parsed(event.get("tool_input"))
    if event["hook_event_name"] in ("beforeMCPExecution", "afterMCPExecution"):
        server = text_at(event, "mcp_server_name") or text_at(event, "url") or text_at(event, "command")
        return Use(name, arguments, _identifier(event, "tool_use_id"), True, server or "unnamed")
    return None if name.startswith("MCP:") else Use(name, arguments, _identifier(event, "tool_use_id"))


def folders_in(event: Event, project: str) -> tuple[str, str]:
    """The working folder, and the project's root."""
    cwd, listed = text_at(event, "cwd"), event.get("workspace_roots")
    roots = [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    around = [root for root in roots if f"{cwd}/".startswith(f"{root}/")]
    project = next(filter(None, [project, *around, *roots]), cwd)
    return cwd or project, project


def result_in(event: Event, use: Use) -> Result:
    """As an MCP CallToolResult."""
    response = next((event[field] for field in _RESULT_FIELDS if event.get(field) is not None), None)
    has_failed = event["hook_event_name"].endswith("Failure")
    if "tool_output" in event or "result_json" in event:
        response = _parsed(response)
    if isinstance(response, Mapping) and "llmContent" in response:
        has_failed, response = bool(response.get("error")), _geminis_text(response["llmContent"])
    if use.is_mcp and isinstance(response, Mapping) and isinstance(response.get("content"), list):
        return {**response, "isError": has_failed or bool(response.get("isError"))}
    if use.is_mcp and isinstance(response, Mapping):
        return {"structuredContent": response, "isError": has_failed}
    if use.is_mcp and isinstance(response, list):
        blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in response]
        return {"content": blocks, "isError": has_failed}
    return {"content": [{"type": "text", "text": "\n".join(texts_in(response))}], "isError": has_failed}


def _geminis_text(content: object) -> list[str]:
    """Without the tags that it puts around what a server said."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in parts)
    return [
        text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        for text in texts
        if isinstance(text, str)
    ]


def text_at(event: Event, field: str, *, is_required: bool = False) -> str:
    value = event.get(field)
    if isinstance(value, str):
        return value
    if value is None and not is_required:
        return ""
    raise EventError(f"Its {field} must be text.")


def _tool_name(event: Event) -> str:
    return text_at(event, "tool_name", is_required=True)


def _identifier(event: Event, field: str) -> str:
    # Cursor's call ids can be two ids on two lines.
    value = text_at(event, field).replace("\n", " ")
    if len(value) > _LONGEST_ID or not value.isprintable():
        raise EventError(f"Its {field} takes at most {_LONGEST_ID} characters, and no control characters.")
    return value


def _parsed(value: object) -> object:
    if isinstance(value, str):
        with suppress(strict_json.JsonError):
            return strict_json.parse(value)
    return value
