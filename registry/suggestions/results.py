"""Proposes what a result may vouch for, and which records it holds."""

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect
from registry.suggestions.features import Reading
from registry.suggestions.labels import searches_the_web
from registry.suggestions.records import record_shape
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Proposal


def vouching(tool: Reading, action: Action, setting: Setting) -> Proposal | None:
    if action.effect is not Effect.READS or tool.is_passive:
        return None
    if searches_the_web(tool, action):
        return Proposal("The links that it finds may be fetched", {"vouches": "links"})
    if setting.has_closed_directory and nouns.DIRECTORY.intersection(action.subject[-1:]):
        return Proposal("The people that it returns may be written to", {"vouches": True})
    return None


def records(tool: Reading, action: Action, setting: Setting) -> Proposal | None:
    """An author is never proposed, since no definition says whether the server authenticates one."""
    if shape := record_shape(tool):
        says = f"Its result says who is in each {shape['kind']}"
        return Proposal(says, {"records": shape}) if action.effect is Effect.READS else None
    if action.verb not in verbs.CHANGES | {"reschedule", "append"}:
        return None
    for kind in setting.record_kinds:
        if (given := tool.argument(frozenset({f"{kind}_id"}))) and given.required and action.subject[-1:] == (kind,):
            says = f"The change reaches the people in the {kind} that {given.path} names"
            return Proposal(says, {"edits": {"kind": kind, "id": given.path}})
    return None
