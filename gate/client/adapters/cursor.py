"""Cursor, which has separate events for MCP tools, the shell and reading, and answers of its own."""

from __future__ import annotations

import re

from gate.client.adapters.base import HookAdapter, Json, ToolUse, id_at, text_at, tool_name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine

# The events that are about one built-in tool: that tool, and the event's field that is its argument.
_ONE_TOOL_EVENTS = {
    "beforeShellExecution": ("Shell", "command"),
    "afterShellExecution": ("Shell", "command"),
    "beforeReadFile": ("Read", "file_path"),
}
# Where an event gives only a server's command, that of a wrapped server still holds its name.
_WRAPPED = r"""(?:(?:^|[/\\])trigate(?:\.exe)?["']?| -m governance) wrap ([a-z][\w-]*) """


class Cursor(HookAdapter):
    title = "Cursor"
    project_file = ".cursor/mcp.json"
    server_fields = {"type": "stdio"}

    hook_folder = ".cursor"
    hook_files = ("hooks.json",)
    hook_file_fields = {"version": 1}
    prompt_event = "beforeSubmitPrompt"
    before_events = ("preToolUse", "beforeMCPExecution", "beforeShellExecution", "beforeReadFile")
    after_events = ("postToolUse", "postToolUseFailure", "afterMCPExecution", "afterShellExecution")

    def user_file(self, machine: Machine) -> Path:
        return machine.home / ".cursor/mcp.json"

    def hook_entry(self, event_name: str, command: str, seconds: int, platform: str) -> Json | None:
        if event_name in _ONE_TOOL_EVENTS:
            # These would repeat what `preToolUse` and `postToolUse` say.
            return None
        on_failure = {"failClosed": True} if event_name in self.before_events else {}
        return {"command": command, "timeout": seconds, **on_failure}

    def trimmed(self, event: Json) -> Json | None:
        if event["hook_event_name"] != "beforeReadFile":
            return None
        return {field: value for field, value in event.items() if field != "content"}

    def workspace_roots(self, event: Json) -> list[str]:
        roots = event.get("workspace_roots")
        return [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []

    def proceed_answer(self, event_name: str, warning: str = "") -> Json:
        if event_name in self.before_events:
            return {"permission": "allow"}
        return {"continue": True} if event_name == self.prompt_event else {}

    def block_answer(self, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def tool_use(self, event: Json) -> ToolUse | None:
        if event["hook_event_name"] in _ONE_TOOL_EVENTS:
            tool, field = _ONE_TOOL_EVENTS[event["hook_event_name"]]
            return ToolUse(tool, {field: text_at(event, field, is_required=True)})
        name, arguments = tool_name_in(event), _parsed(event.get("tool_input"))
        if event["hook_event_name"] in ("beforeMCPExecution", "afterMCPExecution"):
            server = text_at(event, "mcp_server_name") or text_at(event, "url") or text_at(event, "command")
            if wrapped := re.search(_WRAPPED, server):
                server = wrapped[1]
            return ToolUse(name, arguments, id_at(event, "tool_use_id"), is_mcp=True, server=server or "unnamed")
        # The general events also report MCP tools, but without their server.
        return None if name.startswith("MCP:") else ToolUse(name, arguments, id_at(event, "tool_use_id"))

    def tool_response(self, event: Json) -> tuple[object, bool]:
        response, has_failed = super().tool_response(event)
        return _parsed(response) if "tool_output" in event or "result_json" in event else response, has_failed


def _parsed(value: object) -> object:
    """Cursor sends some arguments and results as JSON inside a string."""
    from gate.policy import strict_json

    try:
        return strict_json.parse(value) if isinstance(value, str) else value
    except strict_json.JsonError:
        return value


ADAPTER = Cursor()
