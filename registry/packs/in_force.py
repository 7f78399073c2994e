"""The rule packs in force: the built-in ones, and what administrators added to them."""

from collections.abc import Mapping
from typing import Any

from registry.models import RulePack
from registry.packs import builtin_packs


def packs_in_force() -> dict[str, dict[str, Any]]:
    packs = dict(builtin_packs())
    for row in RulePack.objects.filter(retired=False):
        packs[row.name] = _extended(packs.get(row.name, {}), row.definition)
    return packs


def pack_names() -> list[str]:
    return sorted({*builtin_packs(), *RulePack.objects.values_list("name", flat=True)})


def completed(name: str, definition: dict[str, Any]) -> dict[str, Any]:
    """What extends a built-in pack needs no rules of its own."""
    return definition | {"rules": []} if name in builtin_packs() and "rules" not in definition else definition


def _extended(pack: Mapping[str, Any], addition: Mapping[str, Any]) -> dict[str, Any]:
    """Lists grow and mappings merge."""
    merged = dict(pack)
    for key, value in addition.items():
        if key == "rules":
            merged[key] = _merged_rules(pack.get(key, []), value)
        elif isinstance(value, dict):
            merged[key] = _extended(pack.get(key, {}), value)
        elif key in pack and key != "description" and not isinstance(value, bool):
            merged[key] = [*as_list(pack[key]), *as_list(value)]
        else:
            merged[key] = value
    return merged


def _merged_rules(rules: list[Any], added: list[Any]) -> list[Any]:
    """A rule takes the place of the one with its id. New ones go first, or a general rule would hide them."""
    known = {rule["id"] for rule in rules}
    new = [rule for rule in added if rule["id"] not in known]
    return list({rule["id"]: rule for rule in [*new, *rules, *added]}.values())


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
