"""A tool's settings, and its destructive rules."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from registry.spec import values
from registry.spec.base import REQUIRED_IN_FILE, Spec
from registry.spec.places import Places
from registry.spec.values import ArgumentPath, a_list, one_of

SQL_DIALECTS = (
    *("athena", "bigquery", "clickhouse", "databricks", "duckdb", "hive", "mysql", "oracle", "postgres"),
    *("presto", "redshift", "snowflake", "spark", "sqlite", "trino", "tsql"),
)
# `platform` is PowerShell where the call comes from Windows, and bash elsewhere.
SHELL_DIALECTS = ("bash", "powershell", "platform")
# For each kind of `carries`: the keys that it needs, and those that it may have.
CARRIED_KINDS = {
    "dispatch": (("tool", "arguments"), ("server",)),
    "python": (("argument",), ("server", "derive")),
    "shell": (("argument",), ("derive", "folder", "dialect")),
    "patch": (("argument", "derive"), ("folder",)),
    "sql": (("argument",), ("dialect", "derive")),
}


class Override(Spec):
    """Other labels or another reach for the calls that match `when`. None keeps the tool's own."""

    when: values.When
    labels: values.Labels | None = None
    reach: values.Reach | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        given = [getattr(self, key) for key in self.model_fields_set - {"when"}]
        if not given:
            raise ValueError("An override needs labels or reach.")
        if None in given:
            raise ValueError("An override's labels and reach cannot be null. Leave out the one that does not change.")
        return self


class Records(Spec):
    """Where a result holds records, and where each has its id, its parties and its author. "" is not set."""

    kind: values.Text
    at: values.ResultPath = ""
    id: ArgumentPath = ""
    parties: values.ArgumentPaths = ()
    author: ArgumentPath = ""
    links: StrictBool = False
    """The links in a record whose author and parties are all insiders may be fetched."""


class Edits(Spec):
    """The kind of record that a write changes, and the argument that holds its id."""

    kind: values.Text
    id: ArgumentPath
    amount: ArgumentPath = ""
    """A privileged edit that changes only this top-level number may keep the parties of an insider's record."""


class Carries(Spec):
    """The code or the inner call that a call holds. CARRIED_KINDS says which keys a kind has; the others stay ""."""

    kind: str
    argument: ArgumentPath = ""
    tool: ArgumentPath = ""
    arguments: ArgumentPath = ""
    server: values.ServerName = ""
    """The server of the inner calls. Default: the tool's own."""
    derive: values.Derive = False
    folder: ArgumentPath = ""
    dialect: Annotated[str, one_of(SQL_DIALECTS + SHELL_DIALECTS)] = ""

    @model_validator(mode="after")
    def _dialect_fits(self) -> Self:
        if self.dialect:
            values.chosen(self.dialect, SHELL_DIALECTS if self.kind == "shell" else SQL_DIALECTS)
        return self

    @classmethod
    def keys_for(cls, given: Any) -> tuple[Collection[str], Collection[str]]:
        if not isinstance(given, dict) or "kind" not in given:
            raise ValueError(f"Expected a mapping whose kind is one of: {', '.join(CARRIED_KINDS)}.")
        required, optional = CARRIED_KINDS[values.chosen(given["kind"], CARRIED_KINDS)]
        return required, ("kind", *required, *optional)


class CatalogSettings(Spec):
    """The settings that say what a tool does. A catalog entry may give only these, so none may widen who calls it."""

    reach: values.Reach = Field(default="parties", description="Who sees a write, besides the parties that it names.")
    vouches: Literal["no", "yes", "links"] = "no"
    destinations: values.ArgumentPaths = Field(default=(), description="The arguments that say who receives the write.")
    targets: values.Targets = Field(
        default_factory=dict,
        description='The arguments that name what the call touches, by kind: {"path": ["source", "into[]"]}.',
    )
    overrides: Annotated[tuple[Override, ...], a_list("of {when, labels, reach}")] = Field(
        default=(),
        description='Other labels or reach for some calls: [{"when": {"path": "/srv/www/*"}, "reach": "public"}].',
    )
    records: Records | None = Field(
        default=None,
        description='How to read the result: {"at": "items[]", "kind": "doc", "id": "id", "parties": ["owner"]}.',
    )
    edits: Edits | None = Field(
        default=None, description='The record that the write changes: {"kind": "doc", "id": "doc_id"}.'
    )
    places: Places | None = Field(
        default=None,
        description='The places that a call reads and writes: {"writes": [{"kind": "repo", "id": "{owner}/{repo}"}]}.',
    )
    carries: Carries | None = Field(
        default=None, description='The calls that it holds: {"kind": "shell", "argument": "command"}.'
    )
    ignores: values.ArgumentNames = Field(
        default=(),
        description="The arguments that change nothing that a call does. An approval holds however they are reworded.",
    )


class ToolSettings(CatalogSettings):
    """All the settings of a tool, apart from its labels and its destructive rules. Only people set those below."""

    always_active: StrictBool = Field(default=False, description="Every profile has the read level on it.")
    background: StrictBool = Field(default=False, description="It may run detached.")


class RuleSettings(Spec):
    """A destructive rule: which calls of a tool destroy something, and what."""

    when: values.When = Field(
        default_factory=dict,
        description='The arguments that make a call destructive, such as {"purged": true}. Empty: every call.',
    )
    severity: Annotated[Literal["recoverable", "irreversible"], REQUIRED_IN_FILE] = "irreversible"
    says: str = Field(description="What is lost, such as: Purges history {history_id}")
