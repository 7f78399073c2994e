"""Proposes the one place that a call reads or writes, where its arguments name it beyond doubt."""

import re

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, host_arguments
from registry.suggestions.features import Argument, Reading, vocabulary
from registry.suggestions.files import running_later
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Proposal

# Everyone who can see one of these can usually see all that is in it. The narrowest come first.
_KINDS = {
    **{kind: kind for kind in ("table", "collection", "document", "spreadsheet", "presentation", "notebook")},
    **{kind: kind for kind in ("channel", "room", "board", "repo", "project")},
    "repository": "repo",
}
_HOLDERS = {"owner", "workspace", "org", "organization", "namespace", "database", "db", "base", "schema", "project"}
_LISTED = vocabulary("table column schema database base collection channel room board repo repository project")
_OF_A_SERVER = vocabulary("base server api database db connection instance")
_NAMING = re.compile(r"(\w+?)(?:_(?:id|name|key|slug|gid|id_or_name))?")


def likely_place(tool: Reading, action: Action, setting: Setting) -> Proposal | None:
    if action.effect not in (Effect.READS, Effect.WRITES) or action.verb in verbs.RELOCATES:
        return None
    is_narrower = nouns.RESTRICTED.intersection(tool.name_words)
    # The same name on another host is another place.
    is_elsewhere = any(
        not each.key.endswith(("url", "uri")) or each.words[0] in _OF_A_SERVER for each in host_arguments(tool)
    )
    if is_narrower or is_elsewhere or tool.argument(nouns.QUERY_ARGUMENTS - {"query"}):
        return None
    # A file that comes with no content is read from the disk, which is a second place.
    if action.effect is Effect.WRITES and tool.paths and not any("content" in each.words for each in tool.arguments):
        return None
    named = {_noun(each): each for each in tool.top_arguments if each.is_plain and not each.path.endswith("[]")}
    noun = next((noun for noun in _KINDS if noun in named), "")
    # A server may ignore an optional argument, and a cloud's project holds things of every audience.
    if not noun or not named[noun].required or (noun == "project" and not setting.is_shared):
        return None
    is_new = action.verb == "create" and action.subject[-1:] == (noun,)
    # Adding one record to another brings in something from a second place.
    joins = {"to", "from", "into"} & {*action.objects} and sum(each.names_a_record for each in named.values()) > 1
    if is_new or joins or any(other.endswith(f"_{noun}") for other in named):
        return None
    # In a repository, `base` is a branch.
    holders = [named[each] for each in sorted(_HOLDERS - {noun}) if each in named and named[each].key != "base"]
    if not all(each.required or each.default is not None for each in holders):
        return None
    template = "/".join(f"{{{each.path}}}" for each in [*holders, named[noun]])
    doing = "writes" if action.effect is Effect.WRITES else "reads"
    settings: dict[str, object] = {"places": {doing: [{"kind": _KINDS[noun], "id": template}]}}
    if doing == "writes" and tool.paths:
        settings["overrides"] = running_later([each.path for each in tool.paths], bare=True)
    return Proposal(f"It {doing} the {_KINDS[noun]} {template}", settings)


def mail_recipients(tool: Reading, setting: Setting, destinations: tuple[str, ...]) -> Proposal | None:
    """Without it, "deal with the mail from X" would let X have all that the conversation has read."""
    is_mail = nouns.MAIL & {*tool.name_words, *tool.summary_words}
    if not (setting.reads_mail and is_mail and destinations):
        return None
    says = "After untrusted text, private data goes unasked only to insiders, even if the user named someone else"
    return Proposal(says, {"places": {"writes": []}})


def listing_of_places(tool: Reading, action: Action) -> Proposal | None:
    """Without it, listing the tables would count as reading private data from nobody knows where."""
    head = "".join(action.subject[-1:])
    is_listed = action.verb in ("list", "describe") or (action.verb in ("get", "show") and head in tool.name_plurals)
    is_bare = len(action.subject) == 1 and not {"sample", "preview"} & tool.all_words
    if action.effect is Effect.READS and is_listed and head in _LISTED and is_bare:
        return Proposal("It returns only names, and nothing that is kept under them", {"places": {"listing": True}})
    return None


def _noun(argument: Argument) -> str:
    return match[1] if (match := _NAMING.fullmatch(argument.key)) else ""
