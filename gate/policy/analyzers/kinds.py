"""The table of analyzers, by the `kind` in a tool's `carries`. A new kind is one module and one row."""

from dataclasses import dataclass
from importlib import import_module

from gate.policy import paths
from gate.policy.analyzers.analysis import Analysis, Carrier, ToolsAndRules
from gate.policy.arguments import values_at
from gate.policy.model import Arguments, Call, Profile, Tool
from registry.spec import Carries


@dataclass(frozen=True, slots=True)
class Analyzer:
    module: str
    """It has `analyze(carrier) -> Analysis`, and is imported on first use because parsers are slow to load."""
    is_code: bool = True
    """What is carried is text to parse, which counts against the limits on one call."""
    calls_tools: bool = False
    needs_shell_rules: bool = False


ANALYZERS = {
    "dispatch": Analyzer("gate.policy.analyzers.dispatch", is_code=False, calls_tools=True),
    "python": Analyzer("gate.policy.analyzers.python.analyzer", calls_tools=True),
    "sql": Analyzer("gate.policy.analyzers.sql.analyzer"),
    "shell": Analyzer("gate.policy.analyzers.shell.analyzer", needs_shell_rules=True),
    "patch": Analyzer("gate.policy.analyzers.patch"),
}
_CARRIES_NOTHING = Analyzer("", is_code=False)


def analyzer_of(carries: Carries | None) -> Analyzer:
    return ANALYZERS[carries.kind] if carries else _CARRIES_NOTHING


def analyze(tool: Tool, arguments: Arguments, tools: ToolsAndRules, profile: Profile, call: Call) -> Analysis:
    if not (carries := tool.settings.carries):
        return Analysis()
    given = next(iter(values_at(arguments, carries.folder)), None) if carries.folder else None
    folder = paths.normalize(given, call.cwd) if isinstance(given, str) and given else call.cwd
    module = import_module(ANALYZERS[carries.kind].module)
    analysis: Analysis = module.analyze(Carrier(tool, carries, arguments, folder, tools, profile, call))
    return analysis


def server_called(tool: Tool) -> str:
    """The server whose tools this one can call. Empty if it calls none."""
    carries = tool.settings.carries
    return (carries.server or tool.server) if carries and analyzer_of(carries).calls_tools else ""


def needs_shell_rules(tool: Tool) -> bool:
    return analyzer_of(tool.settings.carries).needs_shell_rules
