"""VS Code, which is connected through the gateway only."""

from __future__ import annotations

from gate.client.adapters.base import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from gate.client.machine import Machine


class VsCode(Adapter):
    title = "VS Code"
    project_file = ".vscode/mcp.json"
    servers_key = "servers"
    server_fields = {"type": "stdio"}
    conversation_meta_key = "vscode.conversationId"

    def user_file(self, machine: Machine) -> Path:
        if machine.environment.get("VSCODE_PORTABLE"):
            return machine.folder("VSCODE_PORTABLE", machine.home) / "user-data/User/mcp.json"
        return machine.folder("VSCODE_APPDATA", machine.application_data) / "Code/User/mcp.json"


ADAPTER = VsCode()
