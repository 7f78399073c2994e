"""A pack's rules as a person reads them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from registry.packs import builtin_packs
from registry.packs.in_force import as_list

_PLACEHOLDER = re.compile(r"\{([^{}|:]*)[^{}]*\}")
_CONDITIONS = {"flags": "with", "unless": "without", "operands": "on", "except": "not on", "reads": "in code from"}


@dataclass(frozen=True)
class ShownRule:
    id: str
    origin: str
    """Empty for a rule that is as its pack came."""
    matches: list[str]
    conditions: list[tuple[str, str]]
    effect: str
    says: list[tuple[str, str]]
    """Each run of text, and the name of the value that follows it."""
    source: str


def shown_rules(name: str, pack: Mapping[str, Any]) -> Iterator[ShownRule]:
    built_in = {rule["id"]: rule for rule in builtin_packs().get(name, {}).get("rules", [])}
    for rule in pack["rules"]:
        is_changed = built_in and built_in.get(rule["id"]) != rule
        origin = ("replaced" if rule["id"] in built_in else "added") if is_changed else ""
        source = as_yaml({"rules": [rule]})
        yield ShownRule(rule["id"], origin, _matches(rule), _conditions(rule), _effect(rule), _says(rule), source)


def as_yaml(definition: Mapping[str, Any]) -> str:
    from registry.policyfile import policy_text  # Slow to import, and most commands never show a pack.

    return policy_text(dict(definition))


def _matches(rule: Mapping[str, Any]) -> list[str]:
    if "command" in rule:
        return as_list(rule["command"])
    http = rule["http"]
    methods, hosts = ("|".join(as_list(http.get(key, []))) for key in ("method", "host"))
    return [f"{methods} {hosts}{path}" for path in as_list(http["path"])]


def _conditions(rule: Mapping[str, Any]) -> list[tuple[str, str]]:
    fields = rule.get("http", {}).get("when", {})
    found = [("with", f"{field}={'true' if test is True else test}") for field, test in fields.items()]
    return found + [(words, " ".join(as_list(rule[key]))) for key, words in _CONDITIONS.items() if key in rule]


def _effect(rule: Mapping[str, Any]) -> str:
    if rule.get("severity") == "none":
        return "passes"
    if "says" not in rule:
        return "read as SQL" if "sql" in rule else "read as shell"
    return str(rule.get("severity", "irreversible"))


def _says(rule: Mapping[str, Any]) -> list[tuple[str, str]]:
    parts = _PLACEHOLDER.split(rule.get("says", ""))
    return list(zip(parts[::2], [*parts[1::2], ""], strict=True))
