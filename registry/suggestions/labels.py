"""Which labels a tool seems to need. Where the signs are mixed, the answer is the cautious one."""

from itertools import pairwise

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, url_argument
from registry.suggestions.features import Reading, vocabulary
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Finding

_SHOWS_NO_PAGE = vocabulary("close install resize quit emulate")
_SEARCHES = vocabulary("search query find aggregate grep ask research recall select")
_VAGUE = vocabulary("detail data value result latest recent current full specific single raw")
_BEYOND_FETCHING = vocabulary("body method payload script action save filename webhook")
_TRADES = vocabulary("open close exercise")
_ONLY_NAMES = vocabulary("list count")


def private(tool: Reading, action: Action, setting: Setting) -> Finding:
    if action.effect is Effect.RUNS:
        return Finding(True, "What it runs can read anything that the server can.")
    if action.effect is Effect.FETCHES:
        return Finding(False, "It returns what is at an address that the caller gives.")
    if action.effect is Effect.COMPUTES and not _names_a_record(tool):
        return Finding(False, "It works only on what it is given.")
    if action.effect is Effect.WRITES and not _also_reads(action):
        return Finding(False, "It makes a change, and returns little beyond the outcome.")
    if _is_public(tool, action, setting):
        return Finding(False, "It looks up what is the same for everyone.")
    if setting.is_browser:
        return Finding(True, "It reads from a browser, which may be signed in.")
    return Finding(True, f"It reads {_thing(action)} that the server reaches with the user's access.")


def untrusted(tool: Reading, action: Action, setting: Setting) -> Finding:
    if action.effect is Effect.FETCHES:
        return Finding(True, "It returns web content, which anyone can write.")
    if action.effect is Effect.RUNS:
        return Finding(True, "What it runs can return text that outsiders wrote.")
    if setting.is_browser and action.verb not in _SHOWS_NO_PAGE:
        return Finding(True, "It can return what a web page shows, which the page's author controls.")
    if "untrusted" in tool.all_words:
        return Finding(True, "Its own description calls what it handles untrusted.")
    if action.effect is Effect.COMPUTES and not url_argument(tool):
        return Finding(False, "It works only on what it is given.")
    if action.effect is Effect.WRITES and not _also_reads(action):
        if setting.is_reference and nouns.REFERENCE & tool.all_words:
            return Finding(True, "It gathers public content, which anyone can write.")
        return Finding(False, "It makes a change, and returns little beyond the outcome.")
    return _untrusted_read(tool, action, setting)


def _untrusted_read(tool: Reading, action: Action, setting: Setting) -> Finding:
    subject = [word for word in action.subject if word not in _VAGUE]
    head = subject[-1] if subject else ""
    is_search = action.verb in _SEARCHES or tool.argument(nouns.QUERY_ARGUMENTS) is not None
    outside = next((word for word in (*reversed(subject), action.verb) if word in nouns.OUTSIDE_TEXT), "")
    if _describes_the_server(tool, action):
        return Finding(False, "It returns the server's own reference text.")
    if head in nouns.NAMED_BY_OUTSIDERS and not setting.is_local:
        return Finding(True, f"It returns names that outsiders can choose (“{head}”).")
    if head == "status" and {"crawl", "scrape", "research"}.intersection(tool.name_words):
        return Finding(True, "It returns what a job gathered from the web.")
    if head in nouns.STRUCTURE and not (is_search and (outside or setting.is_shared or setting.is_database)):
        is_one_record = outside and head in ("info", "metadata", "context", "instance", "link")
        if not is_one_record:
            return Finding(False, f"It returns names, numbers or settings (“{head}”), not other people's text.")
    outside = outside or next((word for word in tool.summary_words if word in nouns.OUTSIDE_TEXT), "")
    if outside:
        return Finding(True, f"It returns text that other people can write (“{outside}”).")
    if setting.is_memory:
        return Finding(True, "It returns what earlier conversations stored, and those may have been steered.")
    if setting.is_local and action.verb not in ("read", "show", "open"):
        return Finding(False, "It returns names or notes from the user's own machine.")
    if is_search:
        return Finding(True, "Its results can hold text that other people wrote.")
    if not tool.arguments or (action.verb in _ONLY_NAMES and not setting.is_shared):
        return Finding(False, "Nothing suggests that it returns other people's text.")
    return Finding(True, f"It returns {_thing(action)}, and nothing says that only insiders write there.")


def writes(tool: Reading, action: Action) -> Finding:
    if action.effect not in (Effect.READS, Effect.COMPUTES):
        return Finding(True, action.reason)
    if tool.hints.get("readOnlyHint") is False or tool.hints.get("destructiveHint"):
        return Finding(True, "The server says that it changes things.")
    return Finding(False, action.reason)


def secret(tool: Reading, action: Action) -> Finding:
    words = action.subject
    found = next((word for word in words if word in nouns.SECRETS), "") or next(
        (" ".join(pair) for pair in pairwise(tool.name_words) if pair in nouns.SECRET_PAIRS), ""
    )
    is_returned = action.effect is Effect.READS or _also_reads(action)
    is_public = {"publishable", "public", "anon"}.intersection(tool.name_words)
    holds = bool(found) and is_returned and not is_public and not nouns.ABOUT_SECRETS.intersection(words)
    return Finding(holds, f"It can return credentials (“{found}”).")


def privileged(tool: Reading, action: Action) -> Finding:
    if action.effect is not Effect.WRITES or action.verb in verbs.ERASES | verbs.WITHDRAWS:
        return Finding(False, "")
    head = action.subject[-1] if action.subject else ""
    keys = {each.key for each in tool.top_arguments}
    if head == "key" and not {"ssh", "api", "access", "deploy", "gpg", "public", "signing"}.intersection(
        action.objects
    ):
        head = ""
    # Its description may put it more mildly: "Sends a sharing invitation".
    verb = "share" if "share" in tool.name_words else action.verb
    if verb in nouns.ACCESS_VERBS or head in nouns.ACCESS:
        return Finding(True, f"It can give access (“{head if head in nouns.ACCESS else verb}”).")
    sets_a_password = head == "user" and "password" in keys
    if (
        action.adds_a_user
        or sets_a_password
        or (head == "policy" and {"user", "role", "group", "bucket"}.intersection(action.objects))
    ):
        return Finding(True, "It can give a user access.")
    is_rule = head in ("filter", "rule") and (nouns.MAIL | {"forward"}) & tool.all_words
    is_merge = action.verb == "merge" and {"request", "pr", "mr", "branch"}.intersection(action.objects)
    calls_back = any(each.key in ("webhook_url", "notification_url") for each in tool.arguments) and verb != "send"
    stores_code = head in nouns.STORED_CODE and verb in verbs.CHANGES | {"create"}
    if is_rule or is_merge or calls_back or stores_code or head in nouns.LASTING or verb == "deploy":
        return Finding(True, "What it sets up goes on acting after the conversation.")
    return _payment(tool, action, head, keys)


def _payment(tool: Reading, action: Action, head: str, keys: set[str]) -> Finding:
    if ("amount" in keys and keys & nouns.PAYEES) or ("checkout" in tool.name_words and "cart" in tool.all_words):
        return Finding(True, "It makes a payment.")
    is_priced = any(nouns.PRICES.intersection(each.words) for each in tool.top_arguments)
    if (head in nouns.MONEY | {"subscription"} and is_priced) or (head == "position" and action.verb in _TRADES):
        return Finding(True, f"It can change what is bought or paid (“{head}”).")
    is_spending = action.verb in nouns.SPENDING_VERBS and not nouns.OUTSIDE_TEXT.intersection(action.objects)
    if is_spending or (head in nouns.MONEY and action.verb not in verbs.CHANGES):
        return Finding(True, f"It can spend or move money (“{action.verb if is_spending else head}”).")
    return Finding(False, "")


def only_fetches(tool: Reading, action: Action) -> bool:
    return action.effect is Effect.FETCHES and not any(_BEYOND_FETCHING & {*each.words} for each in tool.top_arguments)


def _also_reads(action: Action) -> bool:
    is_saved_read = action.verb in verbs.READS | {"download", "export", "screenshot", "snapshot"}
    return is_saved_read or bool(action.choices(verbs.READS | {"view", "query"}))


def _names_a_record(tool: Reading) -> bool:
    return any(
        each.words[-1:] in (("id",), ("path",), ("file",)) or "table" in each.words for each in tool.top_arguments
    )


def searches_the_web(tool: Reading, action: Action) -> bool:
    phrases = {*pairwise(tool.summary_words), *pairwise(tool.name_words)}
    is_of_the_web = phrases & {("the", "web"), ("the", "internet"), ("web", "search"), ("search", "web")}
    is_owned = nouns.OWNERSHIP & {*tool.name_words, *tool.summary_words}
    return action.verb in ("search", "research") and bool(is_of_the_web) and not is_owned


def _is_public(tool: Reading, action: Action, setting: Setting) -> bool:
    words = {*tool.name_words, *tool.summary_words}
    if nouns.OWNERSHIP & words:
        return False
    if searches_the_web(tool, action):
        return True
    is_clock = action.subject in (("time",), ("current", "time"), ("current", "date"), ("now",))
    is_manual = "doc" in tool.name_words and "documentation" in words
    # Only what is looked up counts: `list_web_apps` is not about the web.
    is_named_public = nouns.ALWAYS_PUBLIC.intersection(action.subject[-1:]) and not setting.is_browser
    return bool(setting.is_reference or is_clock or is_manual or is_named_public or _describes_the_server(tool, action))


def _describes_the_server(tool: Reading, action: Action) -> bool:
    if nouns.OWNERSHIP.intersection(tool.name_words) or "user" in tool.name_words:
        return False
    if action.subject and action.subject != ("schema",):
        return action.subject[0] in nouns.SELF_DESCRIPTION
    return bool(nouns.SELF_DESCRIPTION.intersection(tool.summary_words[1:]))


def _thing(action: Action) -> str:
    return f"data (“{' '.join(action.subject)}”)" if action.subject else "data"
