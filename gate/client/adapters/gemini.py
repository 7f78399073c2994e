"""Gemini CLI, which keeps its MCP servers and its hooks in one file."""

from __future__ import annotations

from gate.client.adapters.base import HookAdapter, Json, ToolUse, blocking_on_failure, id_at, text_at, tool_name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class Gemini(HookAdapter):
    title = "Gemini CLI"
    project_file = ".gemini/settings.json"

    hook_folder = ".gemini"
    hook_files = ("settings.json",)
    home_variable = "GEMINI_CLI_HOME"
    project_variable = "GEMINI_PROJECT_DIR"
    prompt_event = "BeforeAgent"
    before_events = ("BeforeTool",)
    after_events = ("AfterTool",)

    def user_file(self, machine: Machine) -> Path:
        return machine.folder(self.home_variable, machine.home) / ".gemini/settings.json"

    def hook_handler(self, event_name: str, command: str, seconds: int, platform: str) -> Json:
        if platform == "win32":
            # It runs hooks in PowerShell, where a quoted path is a command only after &.
            command = f"& {command}"
        elif event_name in self.before_events:
            command = blocking_on_failure(command)
        return {"command": command, "timeout": seconds * 1000}

    def block_answer(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def tool_use(self, event: Json) -> ToolUse | None:
        use, context = super().tool_use(event), event.get("mcp_context")
        if not isinstance(context, dict):
            return use
        name, server = tool_name_in(context), text_at(context, "server_name")
        return ToolUse(name, event.get("tool_input"), id_at(event, "tool_use_id"), is_mcp=True, server=server)

    def tool_response(self, event: Json) -> tuple[object, bool]:
        response, has_failed = super().tool_response(event)
        if isinstance(response, dict) and "llmContent" in response:
            return _texts(response["llmContent"]), bool(response.get("error"))
        return response, has_failed


def _texts(content: object) -> list[str]:
    """The texts of a result, without the tags that Gemini puts around what a server said."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [
        text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        for text in texts
        if isinstance(text, str)
    ]


ADAPTER = Gemini()
