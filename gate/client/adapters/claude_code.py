"""Claude Code, whose events and answers are the defaults of HookAdapter."""

from __future__ import annotations

from gate.client.adapters.base import HookAdapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class ClaudeCode(HookAdapter):
    title = "Claude Code"
    project_file = ".mcp.json"
    server_fields = {"type": "stdio"}
    projects_key = "projects"
    project_note = "Claude Code asks before it first uses a project's server."
    call_id_meta_key = "claudecode/toolUseId"

    hook_folder = ".claude"
    hook_files = ("settings.json", "settings.local.json")
    folder_variable = "CLAUDE_CONFIG_DIR"
    project_variable = "CLAUDE_PROJECT_DIR"
    after_events = ("PostToolUse", "PostToolUseFailure")

    underscored = "."

    def user_file(self, machine: Machine) -> Path:
        return machine.folder(self.folder_variable, machine.home) / ".claude.json"


ADAPTER = ClaudeCode()
