"""Rule packs: which commands and HTTP requests lose data. docs/rule-packs.md describes the format."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from registry.packs.format import validate_pack

__all__ = ["builtin_packs", "validate_pack"]


@cache
def builtin_packs() -> dict[str, dict[str, Any]]:
    """The packs that ship with Trigate, by name. Callers share the result, so they must not change it."""
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=lambda f: f.name)
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in found}
