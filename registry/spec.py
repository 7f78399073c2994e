"""The settings of tools, profiles and grants: their keys, types, defaults, help and validation.

Values are spelled as the database stores them. This module imports neither Django nor anything else of ours, so
the engine can use it.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

RESERVED_SERVER_NAMES = frozenset({"trigate"})
SERVER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_ARGUMENT_PATH = re.compile(r"[^.\[\]{}]+(\[\])*(\.[^.\[\]{}]+(\[\])*)*")


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A sentence to append that names the near word, or nothing."""
    near = get_close_matches(word.lower()[:128], list(known), n=1, cutoff=cutoff)
    return f" Did you mean {near[0]}?" if near else ""


def _one_of(choices: Collection[str]) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"{value!r:.80} is not one of: {', '.join(choices)}.{suggestion(str(value), choices)}")
        return value

    return BeforeValidator(check)


def _argument_path(path: Any) -> Any:
    if not isinstance(path, str) or not _ARGUMENT_PATH.fullmatch(path):
        raise ValueError(f"{path!r} is not an argument's path, such as to, message.to or files[].path.")
    return path


def _result_path(path: Any) -> Any:
    if path not in ("", "[]"):
        _argument_path(path.removeprefix("[].") if isinstance(path, str) else path)
    return path


def _text(text: Any) -> Any:
    if not isinstance(text, str) or not text.strip():
        raise ValueError("Expected a list of texts, none of them empty.")
    return text


def _argument_name(name: str) -> str:
    if set(name) & set(".[]{},*"):
        raise ValueError(f"{name!r:.80} is not the name of one top-level argument, such as description.")
    return name


def _target(name: str) -> str:
    if set(PLACEHOLDER.sub("", name)) & set("{}"):
        raise ValueError(f"{name!r} has a brace without its partner.")
    for path in PLACEHOLDER.findall(name) or [name]:
        _argument_path(path)
    return name


def _when(when: Any) -> Any:
    if not isinstance(when, Mapping):
        raise ValueError("Expected a mapping of argument to value, such as {purged: true}.")
    for path, wanted in when.items():
        _argument_path(path)
        options = wanted if isinstance(wanted, list) else [wanted]
        if not options or not all(isinstance(option, str | int | float) for option in options):
            raise ValueError(f"{path}: expected text, a number, true, false, or a list of these.")
    return when


def server_name(name: str) -> str:
    if not SERVER_NAME.fullmatch(name):
        raise ValueError("Use up to 32 lower-case letters, digits, - and _, starting with a letter.")
    if name in RESERVED_SERVER_NAMES:
        raise ValueError(f"The name {name} is reserved for the gate's own tools.")
    return name


_Label = Literal["private", "untrusted", "writes", "secret", "privileged", "fetches"]
_Reach = Literal["self", "organization", "parties", "public"]
LABELS: tuple[str, ...] = get_args(_Label)
REACHES: tuple[str, ...] = get_args(_Reach)
SQL_DIALECTS = (
    *("athena", "bigquery", "clickhouse", "databricks", "duckdb", "hive", "mysql", "oracle", "postgres"),
    *("presto", "redshift", "snowflake", "spark", "sqlite", "trino", "tsql"),
)
# For each kind of `carries`: the keys that it needs, and those that it may have.
CARRIED_KINDS = {
    "dispatch": (("tool", "arguments"), ("server",)),
    "python": (("argument",), ("server",)),
    "shell": (("argument",), ("derive", "folder")),
    "patch": (("argument", "derive"), ("folder",)),
    "sql": (("argument",), ("dialect",)),
}

Label = Annotated[_Label, _one_of(LABELS)]
Reach = Annotated[_Reach, _one_of(REACHES)]
Text = Annotated[str, BeforeValidator(_text)]
ArgumentPath = Annotated[str, BeforeValidator(_argument_path)]
When = Annotated[Mapping[str, Any], BeforeValidator(_when)]


class Spec(BaseModel):
    # Validators are built at first use, since every command imports this module.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Override(Spec):
    """Other labels or another reach for the calls that match `when`. None keeps the tool's own."""

    when: When
    labels: tuple[Label, ...] | None = None
    reach: Reach | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.labels is None and self.reach is None:
            raise ValueError("An override needs labels or reach.")
        return self


class Records(Spec):
    """Where a result holds records, and where each has its id, its parties and its author. "" is not set."""

    kind: Text
    at: Annotated[str, BeforeValidator(_result_path)] = ""
    id: ArgumentPath = ""
    parties: tuple[ArgumentPath, ...] = ()
    author: ArgumentPath = ""


class Edits(Spec):
    """The kind of record that a write changes, and the argument that holds its id."""

    kind: Text
    id: ArgumentPath


class Carries(Spec):
    """The code or the inner call that a call holds. CARRIED_KINDS says which keys a kind has; the others stay ""."""

    kind: Annotated[str, _one_of(CARRIED_KINDS)]
    argument: ArgumentPath = ""
    tool: ArgumentPath = ""
    arguments: ArgumentPath = ""
    server: Annotated[Text, AfterValidator(server_name)] = ""
    """The server of the inner calls. Default: the tool's own."""
    derive: StrictBool = False
    folder: ArgumentPath = ""
    dialect: Annotated[str, _one_of(SQL_DIALECTS)] = ""


class ToolSettings(Spec):
    """What people decide about a tool, apart from its labels and its destructive rules."""

    reach: Reach = Field("parties", description="Who sees a write, besides the parties that it names.")
    vouches: Literal["no", "yes", "links"] = "no"
    destinations: tuple[ArgumentPath, ...] = Field((), description="The arguments that say who receives the write.")
    targets: Mapping[str, tuple[Annotated[Text, AfterValidator(_target)], ...]] = Field(
        default_factory=dict,
        description='The arguments that name what the call touches, by kind: {"path": ["source", "into[]"]}.',
    )
    overrides: tuple[Override, ...] = Field(
        (), description='Other labels or reach for some calls: [{"when": {"path": "/srv/www/*"}, "reach": "public"}].'
    )
    records: Records | None = Field(
        None, description='How to read the result: {"at": "items[]", "kind": "doc", "id": "id", "parties": ["owner"]}.'
    )
    edits: Edits | None = Field(None, description='The record that the write changes: {"kind": "doc", "id": "doc_id"}.')
    carries: Carries | None = Field(
        None, description='The calls that it holds: {"kind": "shell", "argument": "command"}.'
    )
    ignores: tuple[Annotated[Text, AfterValidator(_argument_name)], ...] = Field(
        (),
        description="The arguments that change nothing that a call does. An approval holds however they are reworded.",
    )
    always_active: StrictBool = Field(False, description="Every profile has the read level on it.")
    background: StrictBool = Field(False, description="It may run detached.")
