"""Codex, whose events and answers are the defaults of HookAdapter."""

from __future__ import annotations

import json

from gate.client.adapters.base import HookAdapter, Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine

_MAX_HEADER_BYTES = 2**20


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
    start_events = ("SessionStart",)

    underscored = ".-"
    model_picks_cwd = True

    def user_file(self, machine: Machine) -> Path:
        return machine.folder(self.folder_variable, machine.home / ".codex") / "config.toml"

    def origin(self, event: Json) -> dict[str, str]:
        # A subagent's transcript is its own, and not the conversation's.
        if event.get("agent_id") or not isinstance(path := event.get("transcript_path"), str):
            return {}
        try:
            with open(path, "rb") as transcript:  # noqa: PTH123
                header = json.loads(transcript.readline(_MAX_HEADER_BYTES))["payload"]
            found = {"project": header.get("cwd"), "forked_from": header.get("forked_from_id")}
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            # The gate then goes by the events alone.
            return {}
        return {key: value for key, value in found.items() if value and isinstance(value, str)}


ADAPTER = Codex()
