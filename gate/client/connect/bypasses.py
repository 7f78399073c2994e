"""Finds the MCP servers that a client still reaches without the gate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gate.client.adapters.base import GATEWAY_ENTRY, Adapter
from gate.client.connect.config import Config
from gate.client.connect.edits import servers_file
from gate.client.machine import Machine
from gate.client.settings import ClientError


def bypass_notes(
    adapter: Adapter, machine: Machine, project: Path | None, url: str, *, is_hooked: bool
) -> Iterator[str]:
    """One line for the user's settings and one for the project's, if they list such servers."""
    files = [servers_file(adapter, machine, None)]
    if adapter.project_file:
        files.append(servers_file(adapter, machine, project or Path.cwd()))
    for file in dict.fromkeys(files):
        try:
            config = Config.read(file)
        except ClientError as error:
            yield f"Not checked for servers that bypass the gate. {error}"
            continue
        names = _direct(config.get((adapter.servers_key,)), url)
        projects = _mapping(config.get((adapter.projects_key,))) if adapter.projects_key else {}
        for folder, settings in projects.items():
            names += [f"{name} (in {folder})" for name in _direct(_mapping(settings).get(adapter.servers_key), url)]
        if names:
            listed = ", ".join(name if name.isprintable() else ascii(name) for name in names)
            yield (
                f"These servers in {file} are reached directly: {listed}. "
                "The hook blocks their tools until they are registered (`trigate import`) and granted."
                if is_hooked
                else f"These servers in {file} still bypass the gate: {listed}. "
                "Register them with `trigate import`, then remove them there."
            )


def _direct(servers: Any, url: str) -> list[str]:
    return [
        name
        for name, entry in _mapping(servers).items()
        if name != GATEWAY_ENTRY and isinstance(entry, dict) and _is_on(entry) and not _is_gate(entry, url)
    ]


def _is_on(entry: dict[str, Any]) -> bool:
    return entry.get("enabled") is not False and entry.get("disabled") is not True


def _is_gate(entry: dict[str, Any], url: str) -> bool:
    is_bridge = Path(str(entry.get("command"))).stem == "trigate" and entry.get("args") == ["stdio"]
    return is_bridge or f"{url}/mcp" in (entry.get("url"), entry.get("httpUrl"))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
