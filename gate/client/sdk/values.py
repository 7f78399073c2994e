"""Python's values as the JSON that the gate reads."""

import dataclasses
import json
import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from pydantic import AnyUrl, BaseModel

from gate.client.sdk.errors import ArgumentsError

# Within the gate's own limit. It also ends a cycle.
_DEEPEST = 60
_RESULT_FIELDS = {"content", "structuredContent", "isError", "resultType", "_meta"}


def arguments_as_json(arguments: Mapping[str, object]) -> Any:
    """A copy. A value whose JSON could differ from what the tool sees is refused, never shown by its `repr`."""
    return _converted(arguments, "arguments", 0)


def result_as_json(result: object, *, is_error: bool = False) -> dict[str, Any]:
    """As an MCP CallToolResult, which it may be already."""
    if isinstance(result, BaseModel):
        result = result.model_dump(by_alias=True, exclude_none=True)
    try:
        value = _converted(result, "result", 0)
    except ArgumentsError:
        value = _loosely(result)
    if not _is_tool_result(value):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        value = {"content": [{"type": "text", "text": text}]}
    return {**value, "isError": True} if is_error else dict(value)


def _loosely(result: object) -> str:
    """Keeps the structure where it can, since the gate reads records from it."""

    def shown(value: object) -> object:
        fields = _fields(value)
        return str(value) if fields is None else dict(fields)

    try:
        return json.dumps(result, default=shown, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        return str(result)


def _is_tool_result(value: object) -> bool:
    if not (isinstance(value, dict) and value.keys() <= _RESULT_FIELDS and isinstance(value.get("content"), list)):
        return False
    return all(isinstance(block, dict) and "type" in block for block in value["content"])


def _converted(value: object, path: str, depth: int) -> Any:
    if depth > _DEEPEST:
        raise ArgumentsError(f"The arguments hold themselves, or are nested more than {_DEEPEST} levels deep.")
    if isinstance(value, Enum):
        return _converted(value.value, path, depth + 1)
    if isinstance(value, float) and not math.isfinite(value):
        raise ArgumentsError(f"{path} is not a finite number.")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PurePath | UUID | Decimal | AnyUrl):
        return str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple | set | frozenset):
        items = [_converted(item, f"{path}[]", depth + 1) for item in value]
        # An approval is for exact arguments, so a set must read the same each time.
        return items if isinstance(value, list | tuple) else sorted(items, key=json.dumps)
    fields = _fields(value)
    if fields is None:
        raise ArgumentsError(
            f"{path} is of type {type(value).__name__}, which the gate cannot read. Pass a value that JSON can hold. "
            "If the model has no say in it, name the parameter in the guard's `ignore`."
        )
    if not all(isinstance(name, str) for name in fields):
        raise ArgumentsError(f"{path} has a key that is not text.")
    return {name: _converted(item, f"{path}.{name}", depth + 1) for name, item in fields.items()}


def _fields(value: object) -> Mapping[Any, object] | None:
    if isinstance(value, BaseModel):
        # Not `model_dump`, which can leave out or rewrite a field that the function still reads.
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return value if isinstance(value, Mapping) else None
