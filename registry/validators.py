"""Django validators for the registry's fields. Those for the settings of tools and profiles only ask the spec."""

import json
import re
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.deconstruct import deconstructible

from registry import spec
from registry.spec.values import server_name

TOOL_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}")


@deconstructible
class SpecValidator:
    """Checks a value against one key of a spec. It takes the spec by name, so that a migration can write it."""

    def __init__(self, spec_name: str, key: str) -> None:
        self.spec_name, self.key = spec_name, key

    def __call__(self, value: Any) -> None:
        if problem := getattr(spec, self.spec_name).settings()[self.key].problem_with(value):
            raise ValidationError(problem)


# Released migrations import these names. A new key needs none. Other values borrow three of them: `validate_texts`
# also checks `packs_off` and an exception's parties and sources, `validate_scope` its targets, and `validate_labels` a
# tool's labels. Give those a validator of their own before you change what the key accepts.
validate_argument_paths = SpecValidator("ToolSettings", "destinations")
validate_targets = SpecValidator("ToolSettings", "targets")
validate_overrides = SpecValidator("ToolSettings", "overrides")
validate_records = SpecValidator("ToolSettings", "records")
validate_edits = SpecValidator("ToolSettings", "edits")
validate_carries = SpecValidator("ToolSettings", "carries")
validate_argument_names = SpecValidator("ToolSettings", "ignores")
validate_when = SpecValidator("RuleSettings", "when")
validate_labels = SpecValidator("ProfileSettings", "assume")
validate_texts = SpecValidator("ProfileSettings", "insiders")
validate_answers = SpecValidator("ProfileSettings", "answers")
validate_tool_glob = SpecValidator("GrantSettings", "tools")
validate_scope = SpecValidator("GrantSettings", "scope")


def validate_server_name(name: str) -> None:
    try:
        server_name(name)
    except ValueError as error:
        raise ValidationError(str(error)) from None


def validate_tool_name(name: str) -> None:
    if not TOOL_NAME.fullmatch(name):
        raise ValidationError("Use up to 128 letters, digits, _, - and ., not starting with a dot.")


def validate_command(value: Any) -> None:
    if not isinstance(value, list) or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise ValidationError("Expected a list of texts: the program, then its arguments.")
    if value and not value[0].strip():
        raise ValidationError("The first word names the program, so it cannot be empty.")


def validate_input_schema(value: Any) -> None:
    if not isinstance(value, dict):
        raise ValidationError("Expected a JSON Schema, such as {type: object}.")
    if problem := _schema_problem(json.dumps(value)):
        raise ValidationError(f"This is not a valid JSON Schema {problem}.")


@lru_cache(maxsize=256)
def _schema_problem(schema_text: str) -> str:
    # Imported here: it is slow to load, and every command loads this module.
    from registry.spec.json_schema import problem_with

    schema = json.loads(schema_text)
    return problem_with(schema) if isinstance(schema.get("$schema", ""), str) else "as $schema must be text"
