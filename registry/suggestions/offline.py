"""The default classifier: rules over names, descriptions, schemas and annotations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from registry.suggestions import files, labels, nouns, results, verbs
from registry.suggestions.action import Action, Effect, action_of, only_draws, url_argument
from registry.suggestions.arguments import likely_destinations, likely_targets
from registry.suggestions.carried import carried_code
from registry.suggestions.destruction import proposed_rules
from registry.suggestions.features import Reading, read
from registry.suggestions.flags import warnings_for
from registry.suggestions.places import likely_place, listing_of_places, mail_recipients
from registry.suggestions.server_kind import Setting, setting_of
from registry.suggestions.suggestion import LEGS, Finding, Proposal, Suggestion

# Raise it with any change to the rules, so that stored suggestions are made again.
VERSION = 4


def suggest_offline(definitions: Sequence[Mapping[str, Any]]) -> list[Suggestion]:
    """A suggestion for each of one server's definitions, in order."""
    readings = [read(definition) for definition in definitions]
    setting = setting_of(readings)
    return [suggest_one(each, reading, setting) for each, reading in zip(definitions, readings, strict=True)]


def suggest_one(definition: Mapping[str, Any], tool: Reading, setting: Setting) -> Suggestion:
    is_marked_destructive = tool.hints.get("destructiveHint")
    if setting.has_default_hints:
        tool = replace(tool, hints={})
    action = action_of(tool, setting)
    secret, warnings = labels.secret(tool, action), warnings_for(definition)
    findings = {
        "private": secret if secret.holds else labels.private(tool, action, setting),
        "untrusted": labels.untrusted(tool, action, setting),
        "writes": labels.writes(tool, action),
        "secret": secret,
        "privileged": labels.privileged(tool, action),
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
    cautious = Suggestion(suggested, rules, destinations, targets, why, warnings)
    # What follows lets more calls pass, so a definition that cannot be believed gets none of it.
    if warnings:
        return cautious
    further = _further(tool, action, setting, cautious)
    if not rules and is_marked_destructive and "carries" not in further:
        further["edit"] = Proposal("Not destructive, though the server marks it so", {"destructive": []})
    is_settled = any("reach" in each.settings for each in further.values())
    placed = further["places"].settings["places"] if "places" in further else {}
    ids = [each["id"] for key in ("reads", "writes") for each in placed.get(key, ())]
    # A channel is a destination, but who is in it is the curator's to say.
    is_placed = bool(ids) and "privileged" not in suggested and all(f"{{{each}}}" in ids[0] for each in destinations)
    needs_audience = is_placed or (not is_settled and _needs_audience(tool, action, setting, cautious))
    return replace(cautious, further=further, needs_audience=needs_audience)


def _further(tool: Reading, action: Action, setting: Setting, cautious: Suggestion) -> dict[str, Proposal]:
    if carried := carried_code(tool, action, setting):
        return {"carries": carried}
    is_ordinary = not cautious.destinations and "privileged" not in cautious.labels
    if is_ordinary and files.stays_on_disk(tool, action, setting):
        found = {"reach": files.local_write(tool, cautious.targets)}
        if cautious.rules and action.verb in verbs.REPLACES_TEXT and not any(rule.when for rule in cautious.rules):
            found["edit"] = Proposal("Writing over a file is an ordinary edit, and does not ask", {"destructive": []})
        return found
    if is_ordinary and action.effect is Effect.WRITES and only_draws(tool, action):
        return {"reach": Proposal("Only the user sees what it draws", {"reach": "self"})}
    place = listing_of_places(tool, action) or likely_place(tool, action, setting)
    unnamed = None if place else results.unnamed_readers(tool, action, cautious.destinations)
    proposed = {
        "keys": files.key_files(tool, action),
        "vouches": results.vouching(tool, action, setting),
        "records": results.records(tool, action, setting) or unnamed,
        "places": place or mail_recipients(tool, setting, cautious.destinations),
    }
    return {key: proposal for key, proposal in proposed.items() if proposal}


def _needs_audience(tool: Reading, action: Action, setting: Setting, cautious: Suggestion) -> bool:
    """No one answer holds for a write that chooses its recipients, as an event in a calendar does."""
    if cautious.destinations or "privileged" in cautious.labels or verbs.ADDRESSES.intersection(tool.name_words):
        return False
    if nouns.WITH_GUESTS & {*tool.name_words, *tool.summary_words} or setting.is_browser or url_argument(tool):
        return False
    if action.effect is Effect.RUNS:
        return tool.argument(nouns.QUERY_ARGUMENTS) is not None
    return "writes" in cautious.labels
