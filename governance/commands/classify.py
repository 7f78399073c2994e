"""Suggest labels for a tool listing, without the catalog or a database.

With --model, exits with 1 if the model gave no answer for some tool; that tool gets the offline suggestion.
"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING, Any

from governance.cli import CommandError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from registry.suggestions import Suggestion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help='a {"tools": [...]} listing, or - for standard input')
    parser.add_argument("--json", action="store_true", help="print JSON, keyed by tool name")
    parser.add_argument("--model", action="store_true", help="also ask the language model that TRIGATE_MODEL names")


def run(options: argparse.Namespace) -> int:
    import json

    from registry.suggestions import suggest_offline
    from registry.suggestions.listing_file import ListingError, listing_load

    try:
        definitions = listing_load(options.file)
    except ListingError as error:
        raise CommandError(str(error)) from None
    suggestions = suggest_offline(definitions)
    if options.model:
        suggestions = _with_model(definitions, suggestions)
    named = {definition["name"]: each for definition, each in zip(definitions, suggestions, strict=True)}
    if options.json:
        print(json.dumps({name: _as_json(each) for name, each in named.items()}, indent=2))
    else:
        text = "\n".join(line for name, each in named.items() for line in _lines(name, each))
        encoding = sys.stdout.encoding or "utf-8"
        print((text or "The listing has no tools.").encode(encoding, "backslashreplace").decode(encoding))
    if failures := [each.fallback for each in suggestions if each.fallback]:
        print(f"trigate: {len(failures)} of {len(suggestions)} tools: {failures[0]}", file=sys.stderr)
    return int(bool(failures))


def _with_model(definitions: list[dict[str, Any]], offline: list[Suggestion]) -> list[Suggestion]:
    from contextlib import closing

    from registry.suggestions import model
    from registry.suggestions.endpoint import Endpoint, ModelClient, ModelError

    try:
        if (endpoint := Endpoint.configured()) is None:
            raise CommandError("--model needs TRIGATE_MODEL, and TRIGATE_MODEL_URL or TRIGATE_MODEL_KEY.")
        client = ModelClient(endpoint)
    except ModelError as error:
        raise CommandError(str(error)) from None
    outcomes: list[model.Answer | ModelError] = []
    with closing(client):
        while left := definitions[len(outcomes) :]:
            batch = model.outcomes_for(client, left[: model.AT_ONCE])
            outage = model.outage_among(batch)
            outcomes += [outage] * len(left) if outage else batch
    return [
        model.with_failure(suggestion, str(outcome))
        if isinstance(outcome, ModelError)
        else model.with_answer(suggestion, outcome, model=endpoint.model, tool=definition["name"])
        for definition, suggestion, outcome in zip(definitions, offline, outcomes, strict=True)
    ]


def _as_json(suggestion: Suggestion) -> dict[str, Any]:
    legs = {leg: leg in suggestion.labels for leg in ("private", "untrusted", "writes")}
    details = {key: value for key, value in suggestion.as_json().items() if key not in ("pending", "further")}
    return legs | {"destructive": suggestion.destructive} | details | {"settings": suggestion.settings()}


def _lines(name: str, suggestion: Suggestion) -> Iterator[str]:
    import json

    from registry.suggestions.flags import shown

    found = [*suggestion.labels, *(["destructive"] if suggestion.destructive else [])]
    yield f"{shown(name, 128)}: {', '.join(found) or 'no labels'}"
    rows = [(key, suggestion.why[key]) for key in found]
    for rule in suggestion.rules:
        when = f"when {json.dumps(rule.when)}" if rule.when else "always"
        rows.append(("rule", f"{rule.says} ({rule.severity}; {when})"))
    rows += [(key, suggestion.why[key]) for key in ("destinations", "targets") if key in suggestion.why]
    rows += [(key, f"{proposal.says}.") for key, proposal in suggestion.further.items()]
    rows += [("WARNING", warning) for warning in suggestion.warnings]
    rows += [("fallback", suggestion.fallback)] if suggestion.fallback else []
    yield from (f"  {key:13} {shown(text, 500)}" for key, text in rows)
