"""What the registry's names and JSON fields may hold. The admin and the policy file both go through these."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError

LABELS = ("private", "untrusted", "writes", "secret", "privileged", "fetches")
REACHES = ("self", "organization", "parties", "public")
ANSWERS = ("once", "conversation", "always", "deny", "never")
SQL_DIALECTS = (
    *("athena", "bigquery", "clickhouse", "databricks", "duckdb", "hive", "mysql", "oracle", "postgres"),
    *("presto", "redshift", "snowflake", "spark", "sqlite", "trino", "tsql"),
)
# By kind: the keys that it needs, and those that it may have. Without `server`, the tool's own is meant.
_CARRIES = {
    "dispatch": (("tool", "arguments"), ("server",)),
    "python": (("argument",), ("server",)),
    "shell": (("argument",), ("derive", "folder")),
    "patch": (("argument", "derive"), ("folder",)),
    "sql": (("argument",), ("dialect",)),
}
RESERVED_SERVER_NAMES = frozenset({"trigate"})

SERVER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
TOOL_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}")
_ARGUMENT_PATH = re.compile(r"[^.\[\]{}]+(\[\])*(\.[^.\[\]{}]+(\[\])*)*")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A sentence to append that names the near word, or nothing."""
    near = get_close_matches(word.lower()[:128], list(known), n=1, cutoff=cutoff)
    return f" Did you mean {near[0]}?" if near else ""


def validate_server_name(name: str) -> None:
    if not SERVER_NAME.fullmatch(name):
        raise ValidationError("Use up to 32 lower-case letters, digits, - and _, starting with a letter.")
    if name in RESERVED_SERVER_NAMES:
        raise ValidationError(f"The name {name} is reserved for the gate's own tools.")


def validate_tool_name(name: str) -> None:
    if not TOOL_NAME.fullmatch(name):
        raise ValidationError("Use up to 128 letters, digits, _, - and ., not starting with a dot.")


def validate_tool_glob(glob: str) -> None:
    if glob != "*" and not re.fullmatch(r"[a-z0-9_*?-]+/[A-Za-z0-9_.*?-]+", glob):
        raise ValidationError('Write server/tool, with * and ? as wildcards, or "*" for every active tool.')


def validate_texts(value: Any) -> None:
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise ValidationError("Expected a list of texts, none of them empty.")


def validate_command(value: Any) -> None:
    if not isinstance(value, list) or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise ValidationError("Expected a list of texts: the program, then its arguments.")
    if value and not value[0].strip():
        raise ValidationError("The first word names the program, so it cannot be empty.")


def validate_labels(value: Any) -> None:
    _choices(value, LABELS)


def validate_answers(value: Any) -> None:
    _choices(value, ANSWERS)


def validate_argument_paths(value: Any) -> None:
    validate_texts(value)
    for path in value:
        _argument_path(path)


def validate_argument_names(value: Any) -> None:
    validate_texts(value)
    for name in value:
        if set(name) & set(".[]{},*"):
            raise ValidationError(f"{name!r:.80} is not the name of one top-level argument, such as description.")


def validate_when(value: Any) -> None:
    if not isinstance(value, dict):
        raise ValidationError("Expected a mapping of argument to value, such as {purged: true}.")
    for path, wanted in value.items():
        _argument_path(path)
        options = wanted if isinstance(wanted, list) else [wanted]
        if not options or not all(isinstance(option, str | int | float) for option in options):
            raise ValidationError(f"{path}: expected text, a number, true, false, or a list of these.")


def validate_targets(value: Any) -> None:
    for names in _lists_by_kind(value):
        for name in names:
            if set(PLACEHOLDER.sub("", name)) & set("{}"):
                raise ValidationError(f"{name!r} has a brace without its partner.")
            for path in PLACEHOLDER.findall(name) or [name]:
                _argument_path(path)


def validate_scope(value: Any) -> None:
    _lists_by_kind(value)


def validate_overrides(value: Any) -> None:
    if not isinstance(value, list):
        raise ValidationError("Expected a list of {when, labels, reach}.")
    for override in value:
        _keys(override, required={"when"}, optional={"labels", "reach"})
        validate_when(override["when"])
        if len(override) == 1:
            raise ValidationError("An override needs labels or reach.")
        validate_labels(override.get("labels", []))
        _choices([override.get("reach", "parties")], REACHES)


def validate_records(value: Any) -> None:
    _keys(value, required={"kind"}, optional={"at", "id", "parties", "author"})
    validate_texts([value["kind"]])
    validate_argument_paths(value.get("parties", []))
    for key in ("id", "author"):
        if key in value:
            _argument_path(value[key])
    at = value.get("at", "")
    if at not in ("", "[]"):
        _argument_path(at.removeprefix("[].") if isinstance(at, str) else at)


def validate_edits(value: Any) -> None:
    _keys(value, required={"kind", "id"})
    validate_texts([value["kind"]])
    _argument_path(value["id"])


def validate_input_schema(value: Any) -> None:
    if not isinstance(value, dict):
        raise ValidationError("Expected a JSON Schema, such as {type: object}.")
    if problem := _schema_problem(json.dumps(value)):
        raise ValidationError(f"This is not a valid JSON Schema: {problem}.")


def validate_carries(value: Any) -> None:
    if not isinstance(value, dict) or "kind" not in value:
        raise ValidationError(f"Expected a mapping whose kind is one of: {', '.join(_CARRIES)}.")
    _choices([value["kind"]], _CARRIES)
    required, optional = _CARRIES[value["kind"]]
    _keys(value, required={"kind", *required}, optional=optional)
    for key in ("tool", "arguments", "argument", "folder"):
        if key in value:
            _argument_path(value[key])
    if "server" in value:
        validate_texts([value["server"]])
        validate_server_name(value["server"])
    if not isinstance(value.get("derive", False), bool):
        raise ValidationError("derive is true or false.")
    if "dialect" in value:
        _choices([value["dialect"]], SQL_DIALECTS)


@lru_cache(maxsize=256)
def _schema_problem(schema_text: str) -> str:
    # Imported here: it is slow to load, and every command loads this module.
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    schema = json.loads(schema_text)
    if not isinstance(schema.get("$schema", ""), str):
        return "$schema must be text"
    try:
        # Without format checks, since Python cannot compile every pattern that JSON Schema allows.
        dialect: Any = validator_for(schema, default=Draft202012Validator)
        dialect.check_schema(schema, format_checker=None)
    except SchemaError as error:
        return f"at {error.json_path}, {error.message[:200]}"
    except (ValueError, RecursionError):
        return "it cannot be read"
    return ""


def _argument_path(path: Any) -> None:
    if not isinstance(path, str) or not _ARGUMENT_PATH.fullmatch(path):
        raise ValidationError(f"{path!r} is not an argument's path, such as to, message.to or files[].path.")


def _choices(value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, list):
        raise ValidationError(f"Expected a list of: {', '.join(choices)}.")
    for item in value:
        if not isinstance(item, str) or item not in choices:
            raise ValidationError(f"{item!r:.80} is not one of: {', '.join(choices)}.{suggestion(str(item), choices)}")


def _keys(value: Any, *, required: set[str], optional: Collection[str] = ()) -> None:
    known = ", ".join(sorted({*required, *optional}))
    if not isinstance(value, dict):
        raise ValidationError(f"Expected a mapping with: {known}.")
    if unknown := [key for key in value if key not in required and key not in optional]:
        advice = suggestion(str(unknown[0]), [*required, *optional]) or f" The keys are: {known}."
        raise ValidationError(f"Unknown key {unknown[0]!r}.{advice}")
    if missing := sorted(required - value.keys()):
        raise ValidationError(f"The key {missing[0]!r} is missing.")


def _lists_by_kind(value: Any) -> list[list[str]]:
    if not isinstance(value, dict) or not all(isinstance(kind, str) and kind for kind in value):
        raise ValidationError("Expected a mapping of kind to list, such as {path: [...]}.")
    for names in value.values():
        validate_texts(names)
    return list(value.values())
