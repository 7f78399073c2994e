"""Codex, whose events and answers are the defaults of HookAdapter."""

from __future__ import annotations

from gate.client.adapters.base import HookAdapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class Codex(HookAdapter):
    title = "Codex"
    project_file = ".codex/config.toml"
    servers_key = "mcp_servers"
    project_note = "Codex reads it only in a project that you have trusted."
    # Its `threadId` would put a subagent in another conversation than the agent that reads the subagent's report.
    conversation_meta_key = "sessionId"
    call_id_meta_key = "callId"

    hook_folder = ".codex"
    hook_files = ("hooks.json", "config.toml")
    folder_variable = "CODEX_HOME"
    hook_note = "Codex skips a new or changed hook until you trust it: start Codex, and run /hooks."

    underscored = ".-"

    def user_file(self, machine: Machine) -> Path:
        return machine.folder(self.folder_variable, machine.home / ".codex") / "config.toml"


ADAPTER = Codex()
