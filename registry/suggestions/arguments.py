"""Which arguments seem to say who receives a write, and what a call touches."""

import re

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, url_argument
from registry.suggestions.features import Argument, Reading, vocabulary, words_of

_RECIPIENT = re.compile(
    r"(?:(?:optional|required|additional|extra|add)_)?"
    r"(?:to|cc|bcc|recipient|attendee|invitee|guest|participant|share_with|payee|reviewer|assignee|collaborator)"
    r"(?:_(?:email|address|email_address|id|number|phone|recipient|list|user|name))?"
    r"|(?:channel|chat|room)(?:_(?:id|name|jid))?|(?:webhook|callback|notification)_url|webhook_id|iban"
    r"|destination_(?:account|address)"
)
# These name a recipient only in a tool that sends or shares; elsewhere they are data, or the caller's own account.
_CONTACT = re.compile(
    r"email(?:_address)?|phone(?:_number)?|user(?:_id|name)?|space(?:_id)?|destination|address"
    r"|new_owner(?:_(?:id|name|username))?"
)
_SENDING = vocabulary("send share invite forward notify grant transfer pay dial call")
_ADDRESS = re.compile(r"(?:\w+_)?(?:email(?:_address)?|phone(?:_number)?|iban|account_number)")
_GIVEN_ACCESS = vocabulary("permission member collaborator")
_OWN = vocabulary("from sender my google account reply")
_PAGE_ACTIONS = vocabulary("post submit fill input send")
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
    is_sending = action.verb in _SENDING or action.adds_a_user or bool(_GIVEN_ACCESS & {*action.objects})
    is_moving = action.verb in ("move", "copy", "rename", "convert")
    if is_moving:
        return ()
    parties = [each for each in tool.arguments if each.is_plain and _names_a_party(each, is_sending=is_sending)]
    parties = [each for each in parties if not _is_display_name(each, parties)]
    url = url_argument(tool)
    is_of_a_page = nouns.WEB_PAGES & {*tool.name_words} and _PAGE_ACTIONS & {*tool.name_words, *tool.summary_words}
    # A download requests its address as a fetch does, and a form is sent to its page.
    is_requested = url and url.key == "url" and not parties and (is_of_a_page or action.verb in verbs.SAVES)
    return tuple(each.path for each in ([url] if url and is_requested else parties))


def _is_display_name(argument: Argument, parties: list[Argument]) -> bool:
    """Whether a required address of the same person stands beside it, as user_email does beside user."""
    person = argument.key.removesuffix("_name")
    return any(each.required and each.key.startswith(f"{person}_") and _ADDRESS.fullmatch(each.key) for each in parties)


def _names_a_party(argument: Argument, *, is_sending: bool) -> bool:
    if _RECIPIENT.fullmatch(argument.key):
        # Deeper in, a bare "to" is as often the end of a range or of a link.
        return argument.key != "to" or argument.is_top_level or is_sending
    holders = ("_".join(words_of(holder)) for holder in argument.path.split(".")[:-1])
    is_held = any(map(_RECIPIENT.fullmatch, holders))
    is_contact = _CONTACT.fullmatch(argument.key) or (_ADDRESS.fullmatch(argument.key) and not _OWN & {*argument.words})
    return bool(is_contact) and (is_held or (is_sending and argument.is_top_level))


def likely_targets(tool: Reading) -> dict[str, list[str]]:
    """Kind → arguments or templates, as a tool's `targets` holds them."""
    by_key = {each.key: each.path for each in tool.top_arguments if each.is_plain}
    owner, repo = by_key.get("owner"), by_key.get("repo") or by_key.get("repository")
    targets = {"repo": [f"{{{owner}}}/{{{repo}}}"]} if owner and repo else {}
    for each in (each for each in tool.arguments if each.is_plain):
        if each.is_path:
            # A path inside a hosted repository is not one on the server's disk.
            if not repo:
                targets.setdefault("path", []).append(each.path)
        elif each.is_top_level and (match := _CONTAINER.fullmatch(each.key)) and not (owner and each.path == repo):
            targets.setdefault(_KINDS.get(match[1], match[1]), []).append(each.path)
    return targets
