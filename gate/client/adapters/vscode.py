"""Copilot in VS Code, whose events and answers follow Claude Code's, with tools of its own."""

from __future__ import annotations

from gate.client.adapters.base import HookAdapter, Json, blocking_on_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class VsCode(HookAdapter):
    title = "VS Code"
    project_file = ".vscode/mcp.json"
    servers_key = "servers"
    server_fields = {"type": "stdio"}
    conversation_meta_key = "vscode.conversationId"

    hook_folder = ".copilot/hooks"
    project_hook_folder = ".github/hooks"
    hook_files = ("trigate.json",)
    # A script that ran `connect vscode` before it had a hook grants no built-in tool, and would have them all denied.
    is_hooked_by_default = False
    hook_note = "VS Code also runs the hook in Claude Code's settings. With `connect`, give both the same agent."

    underscored = "."
    separator = "_"

    def user_file(self, machine: Machine) -> Path:
        if machine.environment.get("VSCODE_PORTABLE"):
            return machine.folder("VSCODE_PORTABLE", machine.home) / "user-data/User/mcp.json"
        return machine.folder("VSCODE_APPDATA", machine.application_data) / "Code/User/mcp.json"

    def hook_entry(self, event_name: str, command: str, seconds: int, platform: str) -> Json:
        if event_name in self.before_events and platform != "win32":
            command = blocking_on_failure(command)
        return {"type": "command", "command": command, "timeout": seconds}


ADAPTER = VsCode()
