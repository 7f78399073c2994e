"""Applies HTTP rules to a request."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gate.policy.conditions import Match
from gate.policy.model import Severity
from gate.policy.shell.marks import is_known
from gate.policy.shell.requests import Request
from gate.policy.shell.rules import HttpRule, Rules
from gate.policy.shell.wording import filled
from gate.policy.verdict import Loss

_FALSE = frozenset({"false", "f", "no", "n", "off", "0", "0.0", "null", "none", ""})


def request_losses(request: Request, rules: Rules) -> Iterator[Loss]:
    segments = list(filter(None, request.path.split("/")))
    # An address that is all variables could be any. Asking about each such POST or PUT would be too noisy.
    unplaced = not is_known(request.host) and not any(map(is_known, segments))
    if unplaced and request.method != "DELETE":
        return
    for pack in rules.http_by_method.get(request.method, ()) if is_known(request.method) else rules.http:
        for rule in pack:
            if rule.keywords and not unplaced and rule.keywords.isdisjoint(segments):
                continue
            names = {} if unplaced else _addressed(rule, request, segments)
            if names is None or (holds := _conditions(rule, request)) is Match.NO:
                continue
            if rule.outcome.severity is not None:
                sure = holds is Match.YES and is_known(request.method)
                severity = Severity.IRREVERSIBLE if unplaced else rule.outcome.severity
                yield Loss(severity, _summary(rule, request, names, sure, unplaced), rule.outcome.id)
            elif holds is not Match.YES or unplaced:
                continue
            break


def _summary(rule: HttpRule, request: Request, names: dict[str, str], sure: bool, unplaced: bool) -> str:
    if unplaced:
        return filled(
            "Sends a DELETE request to an address that is not known until it runs: {}", lambda _: [request.host]
        )
    values = {"host": request.host, "path": request.path, **names}
    summary = filled(rule.outcome.says, lambda name: [values.get(name, "")])
    return summary if sure else f"{summary}, depending on a part of the request that is not known until it runs"


def _addressed(rule: HttpRule, request: Request, segments: list[str]) -> dict[str, str] | None:
    """The rule's placeholders, if the path ends as one of the rule's does. A service may be served under a prefix."""
    if rule.host and is_known(request.host) and not rule.host.match(re.sub(r":\d+$", "", request.host)):
        return None
    for path in rule.paths:
        hidden = len(path) - len(segments)
        # A variable that starts the address may hold the first segments too, but one fixed segment has to show.
        if hidden > 0 and (is_known(request.host) or all(part[:1] in "{*" for part in path[hidden:])):
            continue
        names = {}
        for part, segment in zip(reversed(path), reversed(segments), strict=False):
            if part.startswith("{"):
                names[part.strip("{}")] = segment
            elif part != segment and not fnmatchcase(segment, part):
                break
        else:
            return names
    return None


def _conditions(rule: HttpRule, request: Request) -> Match:
    result = Match.YES
    for name, glob in rule.when.items():
        is_in_doubt = request.open_ended
        for value in request.fields.get(name, ()):
            if not is_known(value):
                is_in_doubt = True
            elif glob.match(value) if glob else value.strip().lower() not in _FALSE:
                break
        else:
            if not is_in_doubt:
                return Match.NO
            result = Match.DOUBT
    return result
