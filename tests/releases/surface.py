"""Lists what programs rely on, one fact a line. Run by a release's own Python, it writes the lists into a folder.

A change that breaks nothing only adds lines. So all that a caller must supply shares one line, which a new
requirement would change.
"""

import argparse
import dis
import inspect
import re
import sys
from importlib import import_module
from pathlib import Path

from django.conf import global_settings

import governance.startup
from governance import cli

PUBLIC_MODULES = ("gate.client", "registry.policyfile")
PUBLIC_NAMES = (
    "governance.asgi.application",
    "governance.cli.CommandError",
    "governance.cli.main",
    "governance.startup.open_database",
    "registry.drift.tools_drifted",
)
PLAIN = str | int | float | None


def api():
    from drf_spectacular.generators import SchemaGenerator

    document = SchemaGenerator().get_schema(public=True)
    shapes = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route, parameters = f"{method.upper()} {path}", operation.get("parameters", [])
            yield f"{route} is named {operation['operationId']}"
            yield f"{route} requires {sorted(each['name'] for each in parameters if each.get('required'))}"
            for each in parameters:
                yield from _shape(f"{route} {each['in']} {each['name']}", each["schema"], shapes, is_sent=True)
            bodies = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for part, body in bodies.items():
                for media_type, content in body.get("content", {"no body": {"schema": {}}}).items():
                    where, is_sent = f"{route} {part}", part == "request"
                    yield f"{where} is {media_type}"
                    if is_sent or part < "300":
                        yield from _shape(f"{where} $", content["schema"], shapes, is_sent=is_sent)


def _shape(where, schema, shapes, *, is_sent):
    if "$ref" in schema:
        schema = shapes[schema["$ref"].rpartition("/")[2]]
    for part in (*schema.get("allOf", []), *schema.get("oneOf", [])):
        yield from _shape(where, part, shapes, is_sent=is_sent)
    if "type" in schema:
        yield f"{where}: {schema['type']}" + (f" = {schema['default']!r}" if "default" in schema else "")
    yield from (f"{where} may be {value!r}" for value in schema.get("enum", []))
    if is_sent and "properties" in schema:
        yield f"{where} requires {sorted(schema.get('required', []))}"
    if not is_sent:
        yield from (f"{where}.{name} is always there" for name in schema.get("required", []))
    for name, field in schema.get("properties", {}).items():
        yield from _shape(f"{where}.{name}", field, shapes, is_sent=is_sent)
    if "items" in schema:
        yield from _shape(f"{where}[]", schema["items"], shapes, is_sent=is_sent)


def commands():
    for name in cli._command_names():
        cli._command(name).add_arguments(parser := argparse.ArgumentParser(add_help=False))
        yield from _arguments(name, parser)


def _arguments(command, parser):
    needed = [each.option_strings[-1:] or "a word" for each in parser._actions if each.required and each.nargs != "*"]
    yield f"{command} requires {needed}"
    words = [each for each in parser._actions if not each.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield from _arguments(f"{command} {name}", child)
            continue
        if isinstance(action, argparse._HelpAction):
            continue
        for name in action.option_strings or [f"word {words.index(action) + 1}"]:
            count = 1 if action.nargs is None else action.nargs
            repeats = ", and repeats" if isinstance(action, argparse._AppendAction) else ""
            yield f"{command} {name} takes {count}{repeats}"
            yield from (f"{command} {name} may be {choice}" for choice in action.choices or [])
            if action.default and isinstance(action.default, PLAIN):
                yield f"{command} {name} defaults to {action.default}"


def python():
    names = [f"{module}.{name}" for module in PUBLIC_MODULES for name in import_module(module).__all__]
    for path in (*names, *PUBLIC_NAMES):
        module, _, name = path.rpartition(".")
        value = getattr(import_module(module), name)
        yield from _class(path, value) if inspect.isclass(value) else _member(path, value)


def _class(path, value):
    yield from (f"{path} is a {base.__name__}" for base in value.__mro__[1:] if not base.__name__.startswith("_"))
    for base in value.__mro__:
        if base.__module__.partition(".")[0] in ("gate", "registry", "governance"):
            for name in (*vars(base), *inspect.get_annotations(base), *_attributes_set_by(base.__init__)):
                if not name.startswith("_") or re.fullmatch("__(init|a?enter|a?exit)__", name):
                    yield from _member(f"{path}.{name}", getattr(value, name, None))


def _attributes_set_by(method):
    steps = dis.get_instructions(method) if inspect.isfunction(method) else []
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _member(path, value):
    yield path
    if not (inspect.isfunction(value) or inspect.ismethod(value)):
        return
    parameters = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
    needed = [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
    yield f"{path} {'is async and ' if inspect.iscoroutinefunction(value) else ''}requires {needed}"
    for place, each in enumerate(parameters):
        if each.kind is not each.POSITIONAL_ONLY:
            default = f" = {each.default!r}" if isinstance(each.default, PLAIN) else ""
            yield f"{path} takes {each.name}{default}"
        if "POSITIONAL" in each.kind.name:
            yield f"{path} takes {each.name} in place {place}"


def settings():
    """The variables that the source names in a string of their own, and what `governance.settings` offers."""
    for package in ("governance", "gate", "registry"):
        for path in Path(import_module(package).__file__).parent.rglob("*.py"):
            yield from (f"variable {name}" for name in re.findall(r'"(TRIGATE_[A-Z_]*[A-Z])"', path.read_text()))
    for name in dir(import_module("governance.settings")):
        if name.startswith("TRIGATE_") or (name.isupper() and hasattr(global_settings, name)):
            yield f"setting {name}"


def policy_keys():
    """The sections' keys, which the spec gives for tools and profiles. The export of `policy.yaml` pins the rest."""
    from registry.documents.tool_keys import RULE_KEYS
    from registry.policyfile import agents, apply, exceptions, packs, people, profiles, servers, tools

    sections = {
        "": apply.TOP_KEYS,
        "groups[].": people.GROUP_KEYS,
        "users[].": people.USER_KEYS,
        "servers[].": (*servers.KEYS, *servers.OTHER_KEYS),
        "servers[].tools[].": (*tools.KEYS, *tools.OTHER_KEYS),
        "servers[].tools[].destructive[].": RULE_KEYS,
        "packs[].": (*packs.KEYS, *packs.DEFINITION_KEYS),
        "profiles[].": (*profiles.KEYS, *profiles.OTHER_KEYS),
        "profiles[].grants[].": profiles.GRANT_KEYS,
        "profiles[].exceptions[].": (*exceptions.KEYS, *exceptions.OTHER_KEYS),
        "agents[].": (*agents.KEYS, *agents.OTHER_KEYS),
    }
    return [section + getattr(key, "name", key) for section, keys in sections.items() for key in keys]


def stored_names():
    from django.apps import apps
    from django.conf import settings

    for model in apps.get_models(include_auto_created=True):
        options = model._meta
        yield f"table {options.db_table}"
        if not options.auto_created:
            verbs = [f"{verb}_{options.model_name}" for verb in options.default_permissions]
            yield from (f"permission {options.app_label}.{name}" for name in (*verbs, *dict(options.permissions)))
    tasks = [*settings.PERIODIC_TASKS]
    for package in ("gate", "registry"):
        for path in Path(import_module(package).__file__).parent.rglob("*.py"):
            tasks += re.findall(r'async_task\(\s*"([\w.]+)"', path.read_text())
    for task in tasks:
        module, _, name = task.rpartition(".")
        yield from _member(f"task {task}", getattr(import_module(module), name))


LISTS = {each.__name__: each for each in (api, commands, python, settings, policy_keys, stored_names)}

if __name__ == "__main__":
    governance.startup.load_django()
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for name, facts in LISTS.items():
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(set(facts()))))
