"""What each client calls its events, where it keeps its hooks, and how it is answered."""

import os

GATEWAY_ENTRY = "trigate"


class Hooks:
    """One client's hooks. Its first `settings` file is the one that `trigate connect` writes."""

    def __init__(
        self,
        *,
        folder: str,
        settings: tuple[str, ...],
        prompt: str,
        before: tuple[str, ...],
        after: tuple[str, ...],
        folder_variable: str = "",
        home_variable: str = "",
        project_variable: str = "",
    ) -> None:
        self.folder, self.settings = folder, settings
        self.prompt, self.before, self.after = prompt, before, after
        self.folder_variable, self.home_variable = folder_variable, home_variable
        self.project_variable = project_variable

    def settings_files(self, home: str, projects: list[str]) -> list[str]:
        """Every file of the user's or a project's in which the hook could be switched off."""
        users = os.environ.get(self.folder_variable) or f"{os.environ.get(self.home_variable) or home}/{self.folder}"
        folders = [users, *(f"{project}/{self.folder}" for project in projects)]
        return [f"{folder}/{name}" for folder in folders for name in self.settings]


HOOKS = {
    "claude-code": Hooks(
        folder=".claude",
        settings=("settings.json", "settings.local.json"),
        prompt="UserPromptSubmit",
        before=("PreToolUse",),
        after=("PostToolUse", "PostToolUseFailure"),
        folder_variable="CLAUDE_CONFIG_DIR",
        project_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Hooks(
        folder=".codex",
        settings=("hooks.json", "config.toml"),
        prompt="UserPromptSubmit",
        before=("PreToolUse",),
        after=("PostToolUse",),
        folder_variable="CODEX_HOME",
    ),
    "gemini": Hooks(
        folder=".gemini",
        settings=("settings.json",),
        prompt="BeforeAgent",
        before=("BeforeTool",),
        after=("AfterTool",),
        home_variable="GEMINI_CLI_HOME",
        project_variable="GEMINI_PROJECT_DIR",
    ),
    "cursor": Hooks(
        folder=".cursor",
        settings=("hooks.json",),
        prompt="beforeSubmitPrompt",
        before=("preToolUse", "beforeMCPExecution", "beforeShellExecution", "beforeReadFile"),
        after=("postToolUse", "postToolUseFailure", "afterMCPExecution", "afterShellExecution"),
    ),
}


def no_objection(client: str, event: str, warning: str = "") -> dict[str, object]:
    """Never Claude Code's `allow`, which would skip the user's own prompt. A warning is for the user alone."""
    if client != "cursor":
        return {"systemMessage": warning} if warning else {}
    if event in HOOKS[client].before:
        return {"permission": "allow"}
    return {"continue": True} if event == HOOKS[client].prompt else {}


def block(client: str, reason: str) -> dict[str, object]:
    """Never `ask`, and no further key: Codex and Gemini would run the tool."""
    if client == "gemini":
        return {"decision": "deny", "reason": reason}
    if client == "cursor":
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    verdict = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": verdict}
