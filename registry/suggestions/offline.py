"""The default classifier: rules over names, descriptions, schemas and annotations."""

from collections.abc import Mapping, Sequence
from typing import Any

from registry.suggestions import labels, verbs
from registry.suggestions.action import Effect, action_of
from registry.suggestions.arguments import likely_destinations, likely_targets
from registry.suggestions.destruction import proposed_rules
from registry.suggestions.features import Reading, read
from registry.suggestions.flags import warnings_for
from registry.suggestions.server_kind import Setting, setting_of
from registry.suggestions.suggestion import LEGS, Finding, Suggestion

# Raise it with any change to the rules, so that stored suggestions are made again.
VERSION = 2


def suggest_offline(definitions: Sequence[Mapping[str, Any]]) -> list[Suggestion]:
    """A suggestion for each of one server's definitions, in order."""
    readings = [read(definition) for definition in definitions]
    setting = setting_of(readings)
    return [suggest_one(each, reading, setting) for each, reading in zip(definitions, readings, strict=True)]


def suggest_one(definition: Mapping[str, Any], tool: Reading, setting: Setting) -> Suggestion:
    action = action_of(tool, setting)
    secret, warnings = labels.secret(tool, action), warnings_for(definition)
    findings = {
        "private": secret if secret.holds else labels.private(tool, action, setting),
        "untrusted": labels.untrusted(tool, action, setting),
        "writes": Finding(action.effect not in (Effect.READS, Effect.COMPUTES), action.reason),
        "secret": secret,
        "privileged": labels.privileged(action),
        # This label lets some calls pass that a plain write would hold, so any doubt withholds it.
        "fetches": Finding(labels.only_fetches(tool, action) and not warnings, "All it does is request an address."),
    }
    if tool.hints.get("readOnlyHint") and action.effect is Effect.WRITES and action.verb in verbs.STRONG_WRITES:
        warnings += (f"The server marks it read-only, though it says “{action.verb}”.",)
    why = {name: finding.reason for name, finding in findings.items() if finding.holds or name in LEGS}
    rules, why["destructive"] = proposed_rules(tool, action, setting)
    if destinations := likely_destinations(tool, action):
        why["destinations"] = f"Who receives it seems to be named in {', '.join(destinations)}."
    if targets := likely_targets(tool):
        places = "; ".join(f"the {kind} in {', '.join(names)}" for kind, names in targets.items())
        why["targets"] = f"It seems to touch {places}."
    suggested = tuple(name for name, finding in findings.items() if finding.holds)
    return Suggestion(suggested, rules, destinations, targets, why, warnings)
