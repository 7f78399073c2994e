"""Which arguments seem to say who receives a write, and what a call touches."""

import re

from registry.suggestions.action import Action, Effect, url_argument
from registry.suggestions.features import Argument, Reading, vocabulary

_RECIPIENT = re.compile(
    r"(?:to|cc|bcc|recipient|attendee|invitee|guest|participant|share_with|payee|reviewer|assignee|collaborator)"
    r"(?:_(?:email|address|email_address|id|number|phone|recipient|list|user|name))?"
    r"|(?:channel|chat|room)(?:_(?:id|name|jid))?|(?:webhook|callback)_url|iban|destination_(?:account|address)"
)
# These name a recipient only in a tool that sends or shares; elsewhere they are data, or the caller's own account.
_CONTACT = re.compile(r"email(?:_address)?|phone(?:_number)?|user(?:_id|name)?|space(?:_id)?|destination|address")
_SENDING = vocabulary("send share invite forward notify grant transfer pay dial call")
_PATH = re.compile(r"(?:\w+_)?(?:path|filepath|dir|directory)|cwd|workdir")
_MAYBE_PATH = re.compile(r"source|destination|src|dst|dest|file|filename|file_name|folder")
_NOT_ON_DISK = vocabulary("json xpath api url field key menu")
_CONTAINER = re.compile(
    r"(project|namespace|database|bucket|table|collection|channel|calendar|workspace|cluster|board|space|repo"
    r"|repository|db)(?:_(?:id|name|key|slug|ref))?"
)
_KINDS = {"repository": "repo", "db": "database"}


def likely_destinations(tool: Reading, action: Action) -> tuple[str, ...]:
    if action.effect is Effect.FETCHES:
        url = url_argument(tool)
        return (url.path,) if url else ()
    if action.effect not in (Effect.WRITES, Effect.RUNS):
        return ()
    is_sending = action.verb in _SENDING or bool({"permission", "member", "collaborator"} & {*action.objects})
    is_moving = action.verb in ("move", "copy", "rename", "convert")
    return tuple(
        each.path
        for each in tool.arguments
        if _is_plain(each) and not is_moving and _names_a_party(each, is_sending=is_sending)
    )


def _names_a_party(argument: Argument, *, is_sending: bool) -> bool:
    if _RECIPIENT.fullmatch(argument.key):
        # Deeper in, a bare "to" is as often the end of a range or of a link.
        return argument.key != "to" or argument.is_top_level or is_sending
    holders = argument.path.replace("[]", "").lower().split(".")[:-1]
    is_held = any(_RECIPIENT.match(holder) for holder in holders if not holder.startswith("to") or holder == "to")
    return bool(_CONTACT.fullmatch(argument.key)) and (is_held or (is_sending and argument.is_top_level))


def likely_targets(tool: Reading) -> dict[str, list[str]]:
    """Kind → arguments or templates, as a tool's `targets` holds them."""
    by_key = {each.key: each.path for each in tool.top_arguments if _is_plain(each)}
    owner, repo = by_key.get("owner"), by_key.get("repo") or by_key.get("repository")
    targets = {"repo": [f"{{{owner}}}/{{{repo}}}"]} if owner and repo else {}
    for each in filter(_is_plain, tool.arguments):
        if _is_a_path(each):
            # A path inside a hosted repository is not one on the server's disk.
            if not repo:
                targets.setdefault("path", []).append(each.path)
        elif each.is_top_level and (match := _CONTAINER.fullmatch(each.key)) and not (owner and each.path == repo):
            targets.setdefault(_KINDS.get(match[1], match[1]), []).append(each.path)
    return targets


def _is_a_path(argument: Argument) -> bool:
    if _PATH.fullmatch(argument.key):
        return argument.is_text and not _NOT_ON_DISK.intersection(argument.words) and argument.key != "sort_dir"
    return bool(_MAYBE_PATH.fullmatch(argument.key)) and (
        "path" in argument.description.lower() or (not argument.description and argument.is_top_level)
    )


def _is_plain(argument: Argument) -> bool:
    return (argument.is_text or bool(argument.types & {"integer", "number"})) and not argument.choices
