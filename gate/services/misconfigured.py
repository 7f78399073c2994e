"""Makes a setting that does not fit its tool's schema doubt every call, where it would otherwise see none."""

from dataclasses import replace
from typing import Any

from gate.policy import model
from gate.policy.arguments import MISCONFIGURED, PLACEHOLDER
from registry.models import Tool
from registry.services import tool_faults


def with_faults_marked(tool: model.Tool, row: Tool) -> model.Tool:
    """Each faulty path is marked, and the engine then finds an unknown value there."""
    if not tool_faults.faults_of(row, tool.schema):
        return tool

    def marked(path: str, wanted: Any = None) -> str:
        return path + MISCONFIGURED if tool_faults.problem_with(path, tool.schema, wanted) else path

    def template(text: str) -> str:
        return PLACEHOLDER.sub(lambda found: f"{{{marked(found[1])}}}", text)

    def when(given: model.When) -> model.When:
        return {
            marked(path, each) if tool_faults.is_argument(path, row) else path: each for path, each in given.items()
        }

    rules = [replace(rule, when=when(rule.when), says=template(rule.says)) for rule in tool.rules]
    carries = {
        key: marked(each) if key in tool_faults.CARRIED_PATHS else each for key, each in (tool.carries or {}).items()
    }
    if carries.get("folder", "").endswith(MISCONFIGURED):
        rules.append(model.Rule(f"Runs in a folder that the gate cannot tell: {carries['folder']}"))
    return replace(
        tool,
        destinations=tuple(map(marked, tool.destinations)),
        targets={
            kind: [template(name) if "{" in name else marked(name) for name in names]
            for kind, names in tool.targets.items()
        },
        overrides=tuple(replace(override, when=when(override.when)) for override in tool.overrides),
        rules=tuple(rules),
        edits={**tool.edits, "id": marked(tool.edits["id"])} if tool.edits else None,
        carries=carries or None,
    )
