"""Proposes that a tool's commands, Python or SQL be read, where its definition leaves no doubt about the language."""

from typing import Any

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, host_arguments
from registry.suggestions.features import Argument, Reading, vocabulary, words_of
from registry.suggestions.files import running_later
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Proposal

_SHELL = vocabulary("shell bash zsh terminal argv linux unix macos")
# A shell of another language, or the command line of one program, whose name the command then leaves out.
_OTHER_SHELL = vocabulary("powershell cmd cli mongo mongosh redis sql adb kubectl applescript")
_OTHER_LANGUAGE = vocabulary("javascript typescript node ruby cypher graphql promql kql soql cql mongodb")
# The code runs on another machine, or inside a program that gives it objects of its own.
_ELSEWHERE = vocabulary("ssh remote container pod docker vm instance device cluster blender freecad unreal maya")
# These change what runs, and the reader does not see them.
_BESIDE_THE_CODE = vocabulary("stdin input arg argument env environment interpreter language module package shell")
_OTHER_SHELLS = ["*powershell*", "*pwsh*", "*cmd*", "*python*", "*node*"]
_FOLDERS = frozenset({"cwd", "workdir", "directory", "working_directory", "working_dir"})


def carried_code(tool: Reading, action: Action, setting: Setting) -> Proposal | None:
    if action.effect is Effect.COMPUTES or tool.is_passive:
        return None
    if query := tool.argument(nouns.QUERY_ARGUMENTS):
        return _sql(tool, action, setting, query)
    code = tool.argument(nouns.CODE_ARGUMENTS)
    if action.effect is not Effect.RUNS or not code or setting.is_browser:
        return None
    words = {*tool.name_words, *tool.summary_words, *code.words, *words_of(code.description)}
    is_local = not _ELSEWHERE & {*words, *(word for each in tool.top_arguments for word in each.words)}
    is_local = is_local and not host_arguments(tool)
    if _OTHER_LANGUAGE & words or any(each.required for each in _beside(tool)):
        return None
    if "python" in words and "command" not in code.words:
        # A script that calls the server's other tools is no program of the user's.
        is_local = is_local and "call_tool" not in tool.description
        return _program(tool, {"kind": "python", "argument": code.path}, "script") if is_local else None
    if not _SHELL & words or _OTHER_SHELL & words:
        return None
    carries = {"kind": "shell", "argument": code.path if code.path.endswith("s[]") else code.path.removesuffix("[]")}
    if not is_local:
        return Proposal("Only the commands that destroy something ask", _read(tool, carries))
    folder = {"folder": given.path} if (given := tool.argument(_FOLDERS)) else {}
    return _program(tool, carries | folder, "command")


def _program(tool: Reading, carries: dict[str, Any], what: str) -> Proposal:
    settings = _read(tool, carries | {"derive": True}) | {"reach": "self", "overrides": running_later(["written"])}
    return Proposal(f"Each {what} is judged by what it does, as one on the user's own machine", settings)


def _sql(tool: Reading, action: Action, setting: Setting, query: Argument) -> Proposal | None:
    words = {*tool.name_words, *tool.summary_words, *query.words, *words_of(query.description.lower())}
    is_sql = "sql" in words or not nouns.SQL_DIALECTS.keys().isdisjoint(words)
    # A tool that stores, formats or explains a statement does not run it.
    only_handles = action.effect is Effect.READS and action.verb not in verbs.RUNS | {"read", "query", "select", ""}
    if not is_sql or _OTHER_LANGUAGE & words or only_handles or nouns.SAVED_QUERIES.intersection(action.objects):
        return None
    dialect = {"dialect": setting.dialect} if setting.dialect else {}
    carries = {"kind": "sql", "argument": query.path, **dialect, "derive": True}
    settings = _read(tool, carries)
    if hosts := host_arguments(tool):
        # Even a SELECT carries its text to whichever machine is named.
        settings["overrides"] = [
            {"when": {each.path: "?*"}, "labels": ["privileged"], "reach": "parties"} for each in hosts
        ]
    # The same table's name in another database is another table.
    if databases := [each.path for each in tool.top_arguments if nouns.DATABASE_ARGUMENT.fullmatch(each.key)]:
        place = {"kind": "database", "id": "/".join(f"{{{path}}}" for path in databases)}
        settings["places"] = {"reads" if action.effect is Effect.READS else "writes": [place]}
    return Proposal(
        "Each statement is judged by what it destroys, and by the tables that it reads and writes", settings
    )


def _read(tool: Reading, carries: dict[str, Any]) -> dict[str, Any]:
    """The reader takes the place of the rule that holds every call."""
    unseen = [
        {
            "when": {each.path: _OTHER_SHELLS if each.key == "shell" else "?*"},
            "severity": "irreversible",
            "says": f"Runs code with its own {each.key}, which the gate does not read",
        }
        for each in (() if carries["kind"] == "sql" else _beside(tool))
    ]
    return {"carries": carries, "destructive": unseen}


def _beside(tool: Reading) -> list[Argument]:
    return [each for each in tool.top_arguments if _BESIDE_THE_CODE.intersection(each.words[-1:])]
