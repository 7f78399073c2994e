"""A tool's schemas as clients get them. One schema that a client cannot compile may cost it every server's tools."""

from typing import Any

from regress import Regex, RegressError

from gate.proxy.rpc import Json
from registry.spec.json_schema import parts_of, repaired


def for_clients(definition: Json, *, is_modern: bool) -> Json:
    """An output schema is optional, so a doubtful one is left out."""
    offered = {key: value for key, value in definition.items() if key != "outputSchema"}
    if "inputSchema" in definition:
        schema = repaired(definition["inputSchema"])
        offered["inputSchema"] = without_invalid_headers(schema) if is_modern else schema
    output = definition.get("outputSchema")
    # A legacy client takes only an object's schema.
    if isinstance(output, dict) and (is_modern or output.get("type") == "object") and _compiles(output):
        offered["outputSchema"] = output
    return offered


def without_invalid_headers(schema: Json) -> Json:
    """A modern client must drop a tool with an invalid `x-mcp-header`. The tool works without any."""
    import mcp  # noqa: F401
    from mcp.shared.inbound import find_invalid_x_mcp_header

    def stripped(value: Any, *, are_names: bool = False) -> Any:
        if isinstance(value, dict):
            kept = {key: each for key, each in value.items() if are_names or key != "x-mcp-header"}
            return {key: stripped(each, are_names=key == "properties" and not are_names) for key, each in kept.items()}
        return [stripped(each) for each in value] if isinstance(value, list) else value

    return stripped(schema) if find_invalid_x_mcp_header(schema) else schema


def _compiles(schema: Json) -> bool:
    """Whether Ajv surely compiles it. The TypeScript SDK gives it every output schema as it lists the tools."""
    return repaired(schema) == schema and all(map(_part_compiles, parts_of(schema)))


def _part_compiles(part: Json) -> bool:
    is_draft_4 = "id" in part or any(type(part.get(key)) is bool for key in ("exclusiveMinimum", "exclusiveMaximum"))
    if is_draft_4 or ("nullable" in part and "type" not in part) or part.get("enum") == []:
        return False
    try:
        for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
            Regex(pattern, "u")
    except (RegressError, TypeError):
        return False
    return True
