"""Works out what a tool does: its verb, what the verb acts on, and whether it changes anything."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from registry.suggestions import nouns, verbs
from registry.suggestions.features import Argument, Reading, vocabulary, words_of
from registry.suggestions.server_kind import Setting

_JOINERS = vocabulary("and or then")
_PREPOSITIONS = vocabulary("by for from in of on to with as at into")
_BEFORE_A_VERB = vocabulary("to tool will you this that function batch bulk can")
_FILLER = vocabulary("a an the all api batch bulk many multiple one and or v")
_ONLY_READS = re.compile(
    r"\bread[- ]?only (?:\w+ ){0,2}(?:quer|sql|statement|transaction|command|operation)|\bselect (?:quer|statement)"
    r"|\bonly (?:select|read)\b|\bselect[- ]only",
    re.IGNORECASE,
)
_ALSO_WRITES = re.compile(r"\b(?:insert|update|delete|drop|ddl|dml|mutations?|write)\b", re.IGNORECASE)
_QUOTED = re.compile(r"""["'`]([A-Za-z_-]{3,40})["'`]""")
_SAVES_TO = re.compile(
    r"(?:output|save|dest|destination|download|out)_(?:to_)?(?:path|file|dir|directory|filename)|save_(?:to|as)"
)
_WEB_VERBS = vocabulary("fetch scrape crawl extract navigate visit browse goto open map download read")
_RETRIEVALS = vocabulary("search report query lookup find aggregation analysis")


class Effect(Enum):
    COMPUTES = auto()
    READS = auto()
    FETCHES = auto()
    WRITES = auto()
    # It runs whatever code, statement or request the caller gives it.
    RUNS = auto()


@dataclass(frozen=True)
class Action:
    effect: Effect
    reason: str
    verb: str
    # The other words of its name.
    objects: tuple[str, ...]
    # The argument that chooses among operations, and each of its choices.
    operations: tuple[tuple[str, str], ...]

    @property
    def subject(self) -> tuple[str, ...]:
        """What is acted on: "comment" in get_comments_by_user."""
        end = next((index for index, word in enumerate(self.objects) if index and word in _PREPOSITIONS), None)
        return tuple(word for word in self.objects[:end] if word not in _PREPOSITIONS)

    @property
    def adds_a_user(self) -> bool:
        return self.verb in ("add", "attach") and self.subject[:1] == ("user",)

    def choices(self, among: frozenset[str]) -> list[tuple[str, str]]:
        return [(path, choice) for path, choice in self.operations if verb_in(words_of(choice)) in among]


def action_of(tool: Reading, setting: Setting) -> Action:
    words = tool.name_words
    if len(words) > 1 and words[0] == setting.prefix:
        words = words[1:]
    named = verb_in(tuple(word for word in words if word not in tool.name_plurals & verbs.WRITES))
    described = _opening_verb(tool)
    verb = described if _is_overruled(named, described, words) else named
    source = f"Its name says “{verb}”" if verb == named else f"Its description says “{verb}”"
    objects = tuple(word for word in words if word != verb and word not in _FILLER)
    operations = tuple(
        (each.path, choice)
        for each in tool.arguments
        if each.key in nouns.ACTION_ARGUMENTS
        for choice in _choices(tool, each)
    )
    effect, reason = _effect(tool, setting, Action(Effect.READS, source, verb, objects, operations))
    return Action(effect, reason, verb, objects, operations)


def _is_overruled(named: str, described: str, words: tuple[str, ...]) -> bool:
    """Whether to go by the description: "Shows the commit log" settles that `commit_log` does not commit."""
    if not named or named in verbs.STRONG | verbs.RUNS:
        return not named
    # Names made from an HTTP API say "post" for queries too.
    if named == "post" and described in verbs.WEAK_READS:
        return described in words
    opens_with_a_read = named in verbs.WEAK_READS and words[0] == named and len(words) > 1
    return described in verbs.STRONG or (opens_with_a_read and described in verbs.WEAK_WRITES - {*words, "use"})


def verb_in(words: tuple[str, ...]) -> str:
    """The word that says what is done, wherever it stands: list_runs, run_list, find_and_replace."""
    for index, word in enumerate(words[1:], start=1):
        is_joined = words[index - 1] in _JOINERS or (word == "replace" and words[index - 1] in verbs.READS)
        if is_joined and word in verbs.STRONG_WRITES | verbs.RUNS:
            return words[0] if words[0] in verbs.ERASES else word
    if words and words[0] in verbs.RUNS and words[-1] not in ("get", "list", "delete", "cancel"):
        return words[0]
    for group in (verbs.STRONG, verbs.RUNS, verbs.ALL):
        if verb := next((word for word in words if word in group), ""):
            return verb
    return ""


def _opening_verb(tool: Reading) -> str:
    """The verb that the description opens with, past words such as "Use this tool to"."""
    for before, word in pairwise(("to", *tool.summary_words[:8])):
        if word in verbs.ALL and word != "use" and (before in _BEFORE_A_VERB or before.endswith("ly")):
            return word
    return ""


def _choices(tool: Reading, argument: Argument) -> tuple[str, ...]:
    if argument.choices:
        return argument.choices
    if argument.key in ("command", "mode") or not argument.is_text:
        return ()
    # Without a list in the schema, the choices stand in the argument's description or the tool's.
    text = argument.description or tool.description
    listed = [word for word in re.findall(r"[A-Za-z_]+", text) if word in verbs.STRONG or word == "DELETE"]
    return tuple(dict.fromkeys(_QUOTED.findall(text) + listed))


def _effect(tool: Reading, setting: Setting, action: Action) -> tuple[Effect, str]:
    if tool.is_passive:
        return Effect.READS, "It can only be read."
    verb, is_read_only = action.verb, tool.hints.get("readOnlyHint")
    if found := _running(tool, setting, action):
        return found
    if (url := _fetched_url(tool, setting, action)) is not None:
        return Effect.FETCHES, f"It requests the address in {url.path}, and an address can carry data out."
    if _is_arithmetic(tool, action):
        return Effect.COMPUTES, "It only works out a value."
    if setting.is_browser and verb == "select" and not is_read_only:
        return Effect.WRITES, "It acts on a web page."
    if verb in verbs.STRONG_WRITES and not (is_read_only and _is_harmless(tool, setting, verb)):
        return Effect.WRITES, f"{action.reason}."
    if is_read_only and only_draws(tool, action):
        return Effect.COMPUTES, "It only draws what it is given."
    if is_read_only:
        return _passive(verb), "The server marks it read-only, and nothing in its name says otherwise."
    if changing := action.choices(verbs.STRONG_WRITES):
        return Effect.WRITES, f"Its {changing[0][0]} can be “{changing[0][1]}”."
    if saved := saved_to(tool):
        return Effect.WRITES, f"It saves to the place named in {saved.path}."
    return _by_weaker_signs(tool, action)


def _by_weaker_signs(tool: Reading, action: Action) -> tuple[Effect, str]:
    verb = action.verb
    if verb in verbs.RUNS and _RETRIEVALS.intersection(action.objects):
        return Effect.READS, "It runs a search or a report, which changes nothing."
    if verb in verbs.WRITES:
        return Effect.WRITES, f"{action.reason}."
    if verb == "resolve" and (nouns.OUTSIDE_TEXT | {"alert"}).intersection(action.objects):
        return Effect.WRITES, f"{action.reason}."
    if tool.hints.get("readOnlyHint") is False and verb not in verbs.READS:
        return Effect.WRITES, "The server says that it is not read-only."
    if verb:
        return _passive(verb), f"{action.reason}, which changes nothing."
    if not tool.arguments or any(each.key in ("query", "q", "limit", "cursor") for each in tool.top_arguments):
        return Effect.READS, "It names no action, and its arguments are those of a look-up."
    if len(tool.summary_words) > 2 and verbs.WRITES.isdisjoint(tool.summary_words):
        return Effect.READS, "Neither its name nor its description speaks of a change."
    return Effect.WRITES, "Nothing says what it does, so it counts as a write."


def _is_arithmetic(tool: Reading, action: Action) -> bool:
    if action.verb == "add":
        return not action.objects and "number" in tool.summary_words
    return action.verb == "get" and action.objects in (("sum",), ("hash",), ("random", "number"))


def only_draws(tool: Reading, action: Action) -> bool:
    """Whether it makes a picture from its arguments for the caller, and keeps it nowhere that they name."""
    is_kept = any(each.names_a_record or each.is_path for each in tool.top_arguments) or url_argument(tool)
    return action.verb in verbs.DRAWS and not nouns.PICTURES.isdisjoint(action.objects) and not is_kept


def _passive(verb: str) -> Effect:
    return Effect.COMPUTES if verb in verbs.COMPUTES else Effect.READS


def _is_harmless(tool: Reading, setting: Setting, verb: str) -> bool:
    """Whether to believe a read-only hint against the name: `add` may add numbers, but a click is never a read."""
    if verb not in verbs.ADDS or setting.is_browser:
        return False
    return _opening_verb(tool) in verbs.READS | verbs.COMPUTES


def _running(tool: Reading, setting: Setting, action: Action) -> tuple[Effect, str] | None:
    verb, words = action.verb, {*tool.name_words, *tool.summary_words}
    is_run = verb in verbs.RUNS or _opening_verb(tool) in verbs.RUNS
    query = tool.argument(nouns.QUERY_ARGUMENTS)
    is_statement = query and (query.key != "query" or nouns.DATABASE & {*words, *words_of(query.description)})
    if query and (is_statement or (setting.is_database and is_run)):
        return _querying(tool, action, query)
    if verb in verbs.READS:
        return None
    code = tool.argument(nouns.CODE_ARGUMENTS)
    is_command = code and code.key in ("command", "cmd") and nouns.CODE & words and (code.required or verb != "create")
    if code and not code.choices and (is_run or not verb or is_command):
        if code.key == "expression" and not setting.is_browser and not nouns.CODE & words:
            return Effect.COMPUTES, "It works out an expression, which changes nothing."
        return Effect.RUNS, f"It runs whatever is given in {code.path}."
    if is_run and nouns.CODE.intersection(action.objects):
        return Effect.RUNS, "It runs code or commands that the caller chooses."
    keys = {each.key for each in tool.top_arguments}
    if keys & {"input", "key", "text"} and {"process", "terminal", "shell", "tmux", "repl"}.intersection(
        tool.name_words
    ):
        return Effect.RUNS, "It types into a running program, which may be a shell."
    # A description may give only examples of the methods.
    method = tool.argument(frozenset({"method", "http_method"}))
    is_request = method and keys & {"url", "path", "endpoint"} and not (method.choices or action.choices(verbs.ERASES))
    if is_request or (is_run and keys & {"tool", "tool_name", "tool_slug", "operation_id", "endpoint"}):
        return Effect.RUNS, "It passes on whatever request the caller makes."
    return None


def _querying(tool: Reading, action: Action, query: Argument) -> tuple[Effect, str] | None:
    if action.verb in verbs.READS | verbs.COMPUTES or action.verb in ("create", "save"):
        return None
    text = f"{tool.description} {query.description}"
    is_promised = tool.hints.get("readOnlyHint") or {"select", "readonly"}.intersection(tool.name_words)
    if is_promised or _ONLY_READS.search(tool.summary) or (_ONLY_READS.search(text) and not _ALSO_WRITES.search(text)):
        return Effect.READS, "It says that it runs only queries that read."
    if action.verb in verbs.STRONG_WRITES:
        return Effect.WRITES, f"It runs the statement in {query.path}."
    if action.verb in verbs.RUNS or {"query", "sql"}.intersection(tool.name_words):
        return Effect.RUNS, f"It runs whatever statement is given in {query.path}."
    return None


def saved_to(tool: Reading) -> Argument | None:
    return next((each for each in tool.top_arguments if _SAVES_TO.fullmatch(each.key)), None)


def url_argument(tool: Reading) -> Argument | None:
    return next((each for each in tool.top_arguments if each.is_text and nouns.URL_WORDS & {*each.words[-1:]}), None)


def host_arguments(tool: Reading) -> list[Argument]:
    return [each for each in tool.top_arguments if each.is_plain and nouns.HOST_ARGUMENT.fullmatch(each.key)]


def _fetched_url(tool: Reading, setting: Setting, action: Action) -> Argument | None:
    url = url_argument(tool)
    if url is None or action.choices(verbs.STRONG_WRITES):
        return None
    if action.verb in ("navigate", "go") or (setting.is_browser and action.verb in ("new", "open")):
        return url
    if action.verb in verbs.WRITES:
        return None
    # Elsewhere a URL is often just how one of the server's own records is named.
    is_of_the_web = setting.is_reference or {"web", "webpage", "website", "internet", "http"} & tool.all_words
    is_plain = url.key in ("url", "uri") and (action.verb in _WEB_VERBS or "url" in tool.name_words)
    return url if is_plain or (is_of_the_web and url.key in ("url", "start_url", "target_url", "page_url")) else None
