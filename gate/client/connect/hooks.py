"""The entries in a client's settings that make it run `trigate hook`."""

import math
import shlex
from collections.abc import Iterator
from typing import Any

from gate.client.hook.clients import HOOKS

# How much longer than the hook's own deadline the client waits, so that the hook is the one that ends it.
_GRACE_SECONDS = 10
# Cursor's events for the shell and for reading would repeat what `preToolUse` has said.
_REPEATS = ("beforeShellExecution", "afterShellExecution", "beforeReadFile")

Entry = tuple[str, dict[str, Any]]


def hook_entries(client: str, words: list[str], seconds: float, platform: str) -> Iterator[Entry]:
    """Each event, with the item for its list. Only the events before a tool block when the hook fails."""
    hooks, patience = HOOKS[client], math.ceil(seconds) + _GRACE_SECONDS
    line = _command_line(client, [*words, "--timeout", f"{seconds:g}"], platform)
    for event in (hooks.prompt, *hooks.before, *hooks.after):
        blocks = event in hooks.before
        if client == "cursor":
            if event not in _REPEATS:
                yield event, {"command": line, "timeout": patience} | ({"failClosed": True} if blocks else {})
            continue
        handler: dict[str, Any] = {"type": "command", "command": line, "timeout": patience}
        if client == "gemini":
            handler["timeout"] = patience * 1000
            if blocks and platform != "win32":
                # It has no switch for failing closed, and would run the tool after a crash.
                handler["command"] += " || { echo 'Blocked: the Trigate hook failed.' >&2; exit 2; }"
        elif blocks:
            handler["onFailure"] = "block"
        yield event, {"hooks": [handler]} if event == hooks.prompt else {"matcher": "*", "hooks": [handler]}


def _command_line(client: str, words: list[str], platform: str) -> str:
    if platform != "win32":
        return shlex.join(words)
    # Forward slashes and double quotes read alike in Git Bash, cmd and PowerShell.
    line = " ".join(f'"{word}"' if " " in word else word for word in words).replace("\\", "/")
    return f"& {line}" if client == "gemini" else line
