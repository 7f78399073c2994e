"""Models often send a number or a list as text. Where the schema wants that type, the gateway reads it so."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from decimal import Decimal
from functools import reduce
from operator import getitem
from typing import Any

from jsonschema import ValidationError

from gate.policy import schemas, strict_json
from gate.policy.arguments import texts_in
from gate.policy.model import Tool

_MAY_BE_JSON = re.compile(r"\s*[\[{]|(?:-?\d[\d.eE+-]{0,40}|true|false)\Z")
_TYPES = {
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"integer", "number"},
    list: {"array"},
    dict: {"object"},
}
# A list that came as text may hold numbers as text.
_MAX_ROUNDS = 3


def as_read(tool: Tool, arguments: Any) -> Any:
    """The arguments as the schema has to read them. They come back as they are if they fit, or if no reading does."""
    if not isinstance(arguments, dict) or not any(map(_MAY_BE_JSON.match, texts_in(arguments))):
        return arguments
    read = arguments
    for _ in range(_MAX_ROUNDS):
        if not (readings := dict(_readings(schemas.errors(tool, read), read))):
            break
        read = deepcopy(read)
        for (*path, key), value in readings.items():
            reduce(getitem, path, read)[key] = value
    return arguments if read is arguments or schemas.mismatch(tool, read) else read


def _readings(errors: Iterable[ValidationError], arguments: Any) -> Iterator[tuple[tuple[Any, ...], object]]:
    for error in errors:
        yield from _readings(error.context or (), arguments)
        text, path = error.instance, tuple(error.absolute_path)
        # An error about a property's name has the path of the whole object, and a name stays text.
        if not isinstance(text, str) or reduce(getitem, path, arguments) != text:
            continue
        if _MAY_BE_JSON.match(text) and (value := _parsed(text)) is not None and _wants(error, value):
            yield path, value


def _wants(error: ValidationError, value: object) -> bool:
    wanted: Any = error.validator_value
    if error.validator == "type":
        return not _TYPES[type(value)].isdisjoint(wanted if isinstance(wanted, list) else [wanted])
    return value in wanted if error.validator == "enum" else error.validator == "const" and value == wanted


def _parsed(text: str) -> object:
    """None unless the text is JSON, and a number in it keeps all its digits."""
    try:
        value = strict_json.parse(text)
    except strict_json.JsonError:
        return None
    return None if isinstance(value, float) and Decimal(repr(value)) != Decimal(text) else value
