"""Proposes destructive rules, as narrow as the schema allows, so that an ordinary call is not held."""

import re
from collections.abc import Sequence

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, verb_in
from registry.suggestions.features import Argument, Reading, vocabulary, words_of
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import ProposedRule

IRREVERSIBLE, RECOVERABLE = "irreversible", "recoverable"
Rules = tuple[tuple[ProposedRule, ...], str]

_LOSING = verbs.ERASES | verbs.WITHDRAWS
_FLAGS = {
    **dict.fromkeys(
        vocabulary("delete purge purged remove prune clear overwrite wipe drop truncate destroy hard permanent"),
        IRREVERSIBLE,
    ),
    **dict.fromkeys(vocabulary("deleted trash trashed archived force"), RECOVERABLE),
}
# With one of these, a flag chooses what is shown or how the call behaves, not what is lost.
_NOT_LOSSES = vocabulary("include show skip no ignore exclude only cache refresh duplicate can allow permission")
_CAN_BE_UNDONE = re.compile(
    r"soft[- ]delet|(?:to|in) (?:the )?(?:trash|recycle bin)|can be (?:restored|recovered|undone)|deactivat", re.I
)
_FOR_GOOD = re.compile(r"permanent(?:ly)? (?:delet|remov|eras)|irreversibl|can(?:not|'t) be undone", re.I)
_DESCRIBED_LOSS = re.compile(
    r"\b(?:overwrit(?:e|es|ing|ten)|delet(?:e|es|ing)|eras(?:e|es)|destroys?|purges?|discards?|wipes?|trash"
    r"|data loss|(?:will be|are|is) lost|replaces? (?:the |all |any )?(?:entire|whole|existing|all)"
    r"(?! (?:attendee|guest|recipient|label|tag)))\b",
    re.I,
)
_DENIAL = re.compile(r"\b(?:not|never|without|no|cannot|nor|instead|use|fails?)\b|n't", re.I)
_UNDOING = re.compile(r"\b(?:restor|recover|und[oe]|prevent|protect)", re.I)
_CLAUSE_END = re.compile(r"[.;\n]")
_WHOLE_CONTENT = vocabulary("file object blob content value range cell sheet row data")
_DEFINITIONS = vocabulary("manifest yaml resource migration")
_REPLACING = vocabulary("write put replace rebase")
_EARLIER_STATES = vocabulary("backup snapshot checkpoint dump")
_MILD = verbs.ADDS | vocabulary("post comment draft label tag type select handle download copy")
# On one of these a hint says only that it is not purely additive, which holds for every edit.
_ORDINARY = _MILD | vocabulary("update edit modify patch change upsert transition")


def proposed_rules(tool: Reading, action: Action, setting: Setting) -> Rules:
    if action.effect is Effect.RUNS:
        says = f"Runs {tool.name}, which can delete or overwrite whatever it reaches"
        return (ProposedRule({}, IRREVERSIBLE, says),), f"{action.reason} That can delete or overwrite."
    if action.effect is not Effect.WRITES:
        return _by_hint(tool, action, setting) or ((), "It changes nothing that is stored.")
    if setting.is_browser and action.verb not in ("delete", "clear", "uninstall"):
        return (), "It acts on a page, and its definition cannot say what the page then does."
    return (
        _by_verb(tool, action)
        or _by_arguments(tool, action)
        or _by_description(tool, action)
        or _by_hint(tool, action, setting)
        or ((), "Nothing suggests that it deletes or overwrites.")
    )


def _by_verb(tool: Reading, action: Action) -> Rules | None:
    verb, head = action.verb, "".join(action.subject[-1:])
    if verb not in _LOSING:
        return None
    if _is_put_back(verb, action.subject):
        return (), f"What it takes away (“{head}”) is easily put back."
    is_mild = verb in verbs.WITHDRAWS or _CAN_BE_UNDONE.search(tool.description)
    severity = RECOVERABLE if is_mild and not _FOR_GOOD.search(tool.description) else IRREVERSIBLE
    rules = [ProposedRule({}, severity, _says(verb, tool, action))]
    if severity == RECOVERABLE:
        rules += [rule for rule in _flag_rules(tool, action) if rule.severity == IRREVERSIBLE]
    return tuple(rules), action.reason if "“" in action.reason else f"Its name says “{verb}”."


def _is_put_back(verb: str, subject: Sequence[str]) -> bool:
    if verb in ("stop", "disable", "deactivate", "suspend"):
        return bool(subject) and not nouns.IN_SERVICE.intersection(subject)
    head = set(subject[-1:])
    is_detached = verb in ("remove", "unlink") and head & nouns.CONNECTIONS
    is_taken_out = verb == "remove" and {"cart", "basket"}.intersection(subject)
    return bool(head & nouns.TRIFLES or is_detached or is_taken_out or (verb == "archive" and head & nouns.FILED))


def _by_arguments(tool: Reading, action: Action) -> Rules | None:
    rules = []
    for path, choice in action.choices(_LOSING | {"replace"})[:12]:
        verb, *rest = sorted(words_of(choice), key=lambda word: word != verb_in(words_of(choice)))
        if not _is_put_back(verb, rest or action.subject):
            severity = RECOVERABLE if verb in verbs.WITHDRAWS else IRREVERSIBLE
            rules.append(ProposedRule({path: choice}, severity, _says(verb, tool, action, " ".join(rest))))
    rules += _flag_rules(tool, action)
    if not rules:
        return None
    ((path, value),) = rules[0].when.items()
    condition = {"True": "is true", "*": "is given"}.get(str(value), f"is “{value}”")
    return tuple(rules), f"Something is lost when {path} {condition}."


def _flag_rules(tool: Reading, action: Action) -> list[ProposedRule]:
    rules = []
    for each in tool.arguments:
        word = next((word for word in each.words if word in _FLAGS), "")
        if not word or _NOT_LOSSES.intersection(words_of(each.path)) or not _is_a_loss(each, word, action):
            continue
        says = f"Runs {tool.name} with {each.path.replace('[]', '')}, which removes or overwrites data"
        rules.append(ProposedRule({each.path: True if "boolean" in each.types else "*"}, _FLAGS[word], says))
    return rules[:12]


def _is_a_loss(argument: Argument, word: str, action: Action) -> bool:
    if "boolean" not in argument.types:
        return argument.words[0] in ("delete", "purge", "drop") and not nouns.TRIFLES.intersection(argument.words)
    if word == "force":
        return action.verb in ("push", "checkout", "switch", "apply", "move", "copy", "sync")
    # What is made in the trash was never anywhere else.
    return action.verb != "create" or _FLAGS[word] == IRREVERSIBLE


def _by_description(tool: Reading, action: Action) -> Rules | None:
    verb, always = action.verb, _always(tool)
    if tool.hints.get("destructiveHint") is False:
        return None
    for clause in _CLAUSE_END.split(tool.description):
        loss = _DESCRIBED_LOSS.search(clause) or _FOR_GOOD.search(clause)
        if not loss or _DENIAL.search(clause[: loss.start()]) or _UNDOING.search(clause[: loss.start()]):
            continue
        if verb not in _MILD or ("overwrit" in loss[0].lower() and verb != "download"):
            return always, f"Its description says “{loss[0]}”."
    if verb in verbs.STRONG_WRITES and verb != "create" and tool.argument(nouns.QUERY_ARGUMENTS - {"query"}):
        return always, "The statement that it runs can delete or overwrite."
    replaced = _DEFINITIONS | nouns.QUERIES | (_WHOLE_CONTENT if verb in _REPLACING else frozenset())
    if verb in _REPLACING | {"apply"} and replaced.intersection(action.objects or ("resource",)):
        return always, f"It replaces what was there (“{verb}”)."
    if verb in verbs.CHANGES and any(each.key in ("filter", "where") for each in tool.top_arguments):
        return always, "It overwrites everything that matches a filter."
    if verb in verbs.CHANGES and any(_is_any_request(each, tool) for each in tool.top_arguments):
        return always, "It takes requests of any kind, and some of them delete."
    if verb == "recreate" or (verb in ("restore", "revert") and _EARLIER_STATES & tool.all_words):
        return always, "It puts another state in the place of the present one."
    return None


def _is_any_request(argument: Argument, tool: Reading) -> bool:
    is_spelled_out = any(each.path.startswith(f"{argument.path}.") and each.choices for each in tool.arguments)
    return argument.key in ("request", "operation") and argument.path.endswith("[]") and not is_spelled_out


def _by_hint(tool: Reading, action: Action, setting: Setting) -> Rules | None:
    if tool.hints.get("destructiveHint") and not setting.marks_every_write and action.verb not in _ORDINARY - {"set"}:
        return _always(tool), "The server marks it destructive."
    return None


def _always(tool: Reading) -> tuple[ProposedRule, ...]:
    return (ProposedRule({}, IRREVERSIBLE, f"Runs {tool.name}{_named(tool)}, which can overwrite or delete data"),)


def _says(verb: str, tool: Reading, action: Action, what: str = "") -> str:
    spelled = {"rm": "remove", "del": "delete", "cleanup": "clean"}.get(verb, verb)
    ending = "es" if spelled.endswith(("sh", "ch")) else "s"
    spelled = "empties" if spelled == "empty" else spelled + ending
    return f"{spelled.capitalize()} {what or ' '.join(action.subject) or 'data'}"[:200] + _named(tool)


def _named(tool: Reading) -> str:
    """A placeholder for the argument most likely to say which things are meant."""
    endings = ("id", "name", "path", "key", "number", "uuid")
    naming = [each for each in tool.top_arguments if each.words and each.words[-1].removesuffix("s") in endings]
    best = max(naming, key=lambda each: (len({*each.words} & {*tool.name_words}), len(each.words) == 1), default=None)
    return f" {{{best.path}}}" if best else ""
