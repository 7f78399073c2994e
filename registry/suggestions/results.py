"""Proposes what a result may vouch for, and which records it holds."""

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect
from registry.suggestions.features import Reading, vocabulary, words_of
from registry.suggestions.labels import searches_the_web
from registry.suggestions.records import record_shape
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Proposal

# These people are told of a record, but far more can see it.
_TOLD = vocabulary("assignee reviewer")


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


def unnamed_readers(tool: Reading, action: Action, destinations: tuple[str, ...]) -> Proposal | None:
    """Without it, copying in an insider would let a reply go to whoever wrote first."""
    ids = [each for each in tool.top_arguments if each.required and each.names_a_record]
    if not destinations or not ids or any(each.path in destinations for each in ids):
        return None
    only_tells = all(_TOLD.intersection(words_of(path)) for path in destinations)
    if not (only_tells or "reply" in tool.name_words or action.verb in verbs.CHANGES):
        return None
    kind = "_".join(ids[-1].words[:-1]) or "record"
    says = f"It also reaches whoever can see the {kind} that {ids[-1].path} names"
    return Proposal(says, {"edits": {"kind": kind, "id": ids[-1].path}})
