"""The part of a tool that a catalog sets, as plain data in the policy file's words."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from registry.documents import values
from registry.documents.entries import rows_replace, written
from registry.documents.tool_keys import RULE_KEYS, SETTING_KEYS
from registry.models import DestructiveRule, Tool, TrifectaLabel
from registry.services.curation import tool_label
from registry.spec import CatalogSettings

Settings = dict[str, Any]

KEYS = tuple(key for key in SETTING_KEYS if key.name in CatalogSettings.settings())


def settings_from(tool: Tool, labels: Iterable[str], rules: Iterable[DestructiveRule] | None) -> Settings:
    """Every key is present. `rules` of None stands for the server's own hint."""
    destructive = None if rules is None else [written(rule, RULE_KEYS) for rule in rules]
    return {"labels": sorted(set(labels)), **written(tool, KEYS, defaults=True), "destructive": destructive}


def settings_of(tool: Tool) -> Settings:
    if tool.pk is None:
        return settings_from(tool, (), None)
    rules = list(tool.destructive_rules.all())
    follows_hint = tool.follows_destructive_hint and not rules
    return settings_from(tool, (label.name for label in tool.labels.all()), None if follows_hint else rules)


def default_settings() -> Settings:
    return settings_from(Tool(), (), None)


_DEFAULTS = default_settings()


def differing(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """The keys of the first whose values the second does not share. Settings from an earlier release lack some."""
    other = _DEFAULTS | dict(other)
    return [key for key, value in one.items() if values.canonical(value) != values.canonical(other.get(key))]


def merged(tool: Tool, offered: Settings) -> Settings:
    """The offer, with each value that a person set: one that differs from the catalog's last, or from the default."""
    current, former = settings_of(tool), tool.from_catalog or default_settings()
    sources = {label.name: label.source for label in (tool.labels.all() if tool.pk else ()) if not is_guess(label)}
    had = set(former["labels"])
    added = {name for name, source in sources.items() if name not in had or source != TrifectaLabel.Source.CATALOG}
    labels = (set(offered["labels"]) - (had - sources.keys())) | added
    return offered | {key: current[key] for key in differing(current, former)} | {"labels": sorted(labels)}


def is_guess(label: TrifectaLabel) -> bool:
    return label.source == TrifectaLabel.Source.CLASSIFIER and label.confirmed_by_id is None


def settings_store(tool: Tool, settings: Mapping[str, Any]) -> None:
    """Saves the tool with these keys set. The labels that it gains are the catalog's."""
    for key in KEYS:
        if key.name in settings:
            setattr(tool, key.attribute, key.read(deepcopy(settings[key.name])))
    if "destructive" in settings:
        tool.follows_destructive_hint = settings["destructive"] is None
    tool.save()
    if "destructive" in settings:
        wanted = [DestructiveRule(tool=tool, **deepcopy(rule)) for rule in settings["destructive"] or ()]
        rows_replace(tool.destructive_rules.all(), wanted, RULE_KEYS)
    if "labels" in settings:
        tool_label(tool=tool, labels=settings["labels"], source=TrifectaLabel.Source.CATALOG)
