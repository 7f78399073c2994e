"""Reads the JSON Schemas that servers really send, which mix drafts with OpenAPI and refer to parts that they lack."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.jsonschema import DRAFT202012, specification_with

Schema = dict[str, Any]

# These keywords hold values, or schemas under names that are not keywords.
_VALUES = frozenset({"const", "default", "dependentRequired", "enum", "example", "examples"})
_BY_NAME = frozenset({"properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas"})
_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
# Servers in Go and Java write null for one of these that they mean to leave out.
_MAY_BE_NULL = ("required", "properties", "items", "enum", "title", "description")


def parts_of(schema: object) -> Iterator[Schema]:
    """The schema and every schema inside it. A part may be changed before the next one is taken."""
    if isinstance(schema, list):
        for each in schema:
            yield from parts_of(each)
    elif isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword not in _VALUES:
                yield from parts_of(list(value.values()) if keyword in _BY_NAME and isinstance(value, dict) else value)


def draft_of(schema: Mapping[str, Any]) -> Any:
    is_named = isinstance(schema.get("$schema"), str)
    return validator_for(schema, default=Draft202012Validator) if is_named else Draft202012Validator


def repaired(schema: Mapping[str, Any]) -> Schema:
    """A copy that is valid in its own draft, with the same meaning. A reference that leads nowhere allows anything."""
    copy = _copied(schema)
    draft = draft_of(copy)
    for part in parts_of(copy):
        for keyword in _MAY_BE_NULL:
            if keyword in part and part[keyword] is None:
                del part[keyword]
        if "required" in draft.VALIDATORS:
            _renew_required(part)
        if "exclusiveMinimum" in draft.VALIDATORS:
            _renew_bounds(part)
        elif part.get("required") == []:
            del part["required"]
        if "prefixItems" in draft.VALIDATORS and isinstance(part.get("items"), list):
            part["prefixItems"], part["items"] = part["items"], part.pop("additionalItems", True)
    _drop_dangling(copy)
    return copy


def problem_with(schema: Mapping[str, Any]) -> str:
    """Why it is no JSON Schema even once repaired, or nothing."""
    try:
        # No format checks: they would hold patterns to Python's syntax, where JSON Schema uses JavaScript's.
        draft_of(schema).check_schema(repaired(schema), format_checker=None)
    except SchemaError as error:
        return f"at {error.json_path}: {error.message[:200]}"
    except (ValueError, RecursionError):
        return "as it cannot be read"
    return ""


def in_order(definition: Mapping[str, Any]) -> Schema:
    """A tool's definition with each `required` and `enum` sorted, since some servers list them in any order."""
    copy = _copied(definition)
    for part in parts_of([copy.get("inputSchema"), copy.get("outputSchema")]):
        for keyword in ("required", "enum"):
            if isinstance(part.get(keyword), list):
                part[keyword].sort(key=lambda value: json.dumps(value, sort_keys=True))
    return copy


def _copied(value: Mapping[str, Any]) -> Schema:
    # This is several times quicker than `deepcopy`.
    copy: Schema = json.loads(json.dumps(value))
    return copy


def _renew_bounds(part: Schema) -> None:
    """Draft 4 and OpenAPI write `minimum: 0, exclusiveMinimum: true` for `exclusiveMinimum: 0`."""
    for exclusive, bound in _BOUNDS.items():
        if isinstance(part.get(exclusive), bool) and part.pop(exclusive) and bound in part:
            part[exclusive] = part.pop(bound)


def _renew_required(part: Schema) -> None:
    """Draft 3 and Swagger write `required: true` in the property itself. A name may also stand in the list twice."""
    if isinstance(part.get("required"), bool):
        del part["required"]
    listed, properties = part.get("required", []), part.get("properties")
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        return
    inner = properties.items() if isinstance(properties, dict) else ()
    if names := [*listed, *(name for name, each in inner if isinstance(each, dict) and each.get("required") is True)]:
        part["required"] = list(dict.fromkeys(names))


def _drop_dangling(schema: Schema) -> None:
    parts = list(parts_of(schema))
    references = {part["$ref"] for part in parts if isinstance(part.get("$ref"), str)}
    if not references:
        return
    # Inside a part with an id of its own, a reference starts from that part.
    roots = [schema, *(part for part in parts[1:] if isinstance(part.get("$id"), str))]
    specification = specification_with(str(schema.get("$schema")), default=DRAFT202012)
    resolvers = [Registry[Any]().resolver_with_root(specification.create_resource(root)) for root in roots[:100]]
    dangling = {each for each in references if not any(_resolves(each, resolver) for resolver in resolvers)}
    for part in parts if dangling else ():
        if isinstance(part.get("$ref"), str) and part["$ref"] in dangling:
            del part["$ref"]
        # Two alternatives that allow anything would now both match.
        if "oneOf" in part and "anyOf" not in part:
            part["anyOf"] = part.pop("oneOf")


def _resolves(reference: str, resolver: Any) -> bool:
    try:
        return isinstance(resolver.lookup(reference).contents, dict | bool)
    except Exception:  # A pointer into the wrong kind of value raises more than the library's own errors.
        return False
