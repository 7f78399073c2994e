"""The registry's admin pages, one module a model."""

from registry.admin import (
    agents,
    changes,
    credentials,
    exceptions,
    grants,
    labels,
    packs,
    people,
    profiles,
    rules,
    servers,
    tools,
)

__all__ = [
    "agents",
    "changes",
    "credentials",
    "exceptions",
    "grants",
    "labels",
    "packs",
    "people",
    "profiles",
    "rules",
    "servers",
    "tools",
]
