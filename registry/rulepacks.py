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


def _extended(pack: Mapping[str, Any], addition: Mapping[str, Any]) -> dict[str, Any]:
    """Lists grow and mappings merge. A rule takes the place of the one with its id."""
    merged = dict(pack)
    for key, value in addition.items():
        if key == "rules":
            merged[key] = list({rule["id"]: rule for rule in [*pack.get(key, []), *value]}.values())
        elif isinstance(value, dict):
            merged[key] = _extended(pack.get(key, {}), value)
        elif key in pack and key != "description" and not isinstance(value, bool):
            merged[key] = [*_as_list(pack[key]), *_as_list(value)]
        else:
            merged[key] = value
    return merged


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
