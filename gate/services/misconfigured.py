"""A setting that names an argument which its tool lacks would match no call. This puts every call in doubt instead."""

from dataclasses import replace
from typing import Any

from gate.policy import model
from gate.policy.arguments import MISCONFIGURED, PLACEHOLDER
from registry.models import Tool
from registry.services import tool_faults
from registry.spec import PlaceArgument


def with_faults_marked(tool: model.Tool, row: Tool) -> model.Tool:
    """Each faulty path is marked, and the engine then finds an unknown value there."""
    if not tool_faults.faults_of(row, tool.schema):
        return tool

    def marked(path: str, wanted: Any = None) -> str:
        return path + MISCONFIGURED if tool_faults.problem_with(path, tool.schema, wanted) else path

    def template(text: str) -> str:
        return PLACEHOLDER.sub(lambda found: f"{{{marked(found[1])}}}", text)

    def target(name: str) -> str:
        return template(name) if "{" in name else marked(name)

    def when(given: model.When) -> model.When:
        return {
            marked(path, each) if tool_faults.is_argument(path, row) else path: each for path, each in given.items()
        }

    def place(entry: PlaceArgument) -> PlaceArgument:
        return entry.model_copy(update={"id": entry.id and target(entry.id), "when": when(entry.when)})

    settings = tool.settings
    if places := settings.places:
        sides = {"reads": tuple(map(place, places.reads)), "writes": tuple(map(place, places.writes))}
        places = places.model_copy(update=sides)
    rules = [replace(rule, when=when(rule.when), says=template(rule.says)) for rule in tool.rules]
    carries, edits = settings.carries, settings.edits
    if carries:
        named = {key: path for key in tool_faults.CARRIED_PATHS if (path := getattr(carries, key))}
        carries = carries.model_copy(update={key: marked(path) for key, path in named.items()})
        if carries.folder.endswith(MISCONFIGURED):
            rules.append(model.Rule(f"Runs in a folder that the gate cannot tell: {carries.folder}"))
    return replace(tool, rules=tuple(rules)).with_settings(
        destinations=tuple(map(marked, settings.destinations)),
        targets={kind: tuple(map(target, names)) for kind, names in settings.targets.items()},
        places=places,
        overrides=tuple(each.model_copy(update={"when": when(each.when)}) for each in settings.overrides),
        edits=edits.model_copy(update={"id": marked(edits.id)}) if edits else None,
        carries=carries,
    )
