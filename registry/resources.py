"""Resources, resource templates, prompts and a server's instructions, as rows that are reviewed like tools.

The row's name starts with the kind and `--`, which no real tool's may. Its definition has a tool's `name`,
`description` and `inputSchema`, and under the kind's own key the entry as the server listed it.
"""

import hashlib
import re
from functools import lru_cache
from typing import Any

TOOL, RESOURCE, TEMPLATE, PROMPT = "tool", "resource", "template", "prompt"
INSTRUCTIONS, INSTRUCTIONS_NAME = "instructions", "instructions--server"
# The field by which a client asks for each.
KEYS = {RESOURCE: "uri", TEMPLATE: "uriTemplate", PROMPT: "name"}
URI_TARGET = {"uri": ["uri"]}

_PLAIN = re.compile(r"[A-Za-z0-9_.-]{1,100}")
_SLUG_LENGTH = 80
_EXPRESSION = re.compile(r"\{([+#./;?&]?)([^{}]*)\}")
_WILDCARD = re.compile(r"\{\+[^{}]*\}|\{/[^{}*]*\*\}")
_MAX_WILDCARDS = 4


def kind_of(name: str) -> str:
    kind, mark, _ = name.partition("--")
    return kind if (mark and kind in KEYS) or name == INSTRUCTIONS_NAME else TOOL


def targets_of(kind: str, declared: dict[str, list[str]]) -> dict[str, list[str]]:
    """A read of a resource touches its URI without anyone saying so."""
    return URI_TARGET | declared if kind in (RESOURCE, TEMPLATE) else declared


def name_of(kind: str, key: str) -> str:
    """The row's name for a prompt's name, a resource's URI or a template. It depends on nothing else."""
    if kind == PROMPT and _PLAIN.fullmatch(key):
        return f"{kind}--{key}"
    slug = re.sub(r"[^A-Za-z0-9_.]+", "-", key)[-_SLUG_LENGTH:].strip("-")
    # Long enough that whoever can name a file cannot make it take another's row.
    digest = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()[:16]
    return f"{kind}--{slug}-{digest}"


def definition_of(kind: str, entry: dict[str, Any]) -> dict[str, Any]:
    """For an entry that is valid MCP. Raises ValueError if its template cannot be read."""
    described = {"description": entry["description"]} if entry.get("description") else {}
    name = name_of(kind, entry[KEYS[kind]])
    return {"name": name, **described, "inputSchema": _schema(kind, entry), kind: _steady(entry)}


def instructions_definition(text: str) -> dict[str, Any]:
    return {"name": INSTRUCTIONS_NAME, "description": text, "inputSchema": {"type": "object"}}


def template_arguments(template: str, uri: str) -> dict[str, Any] | None:
    """What a read of this URI is decided on, or None if the template does not match it."""
    variables = next((found for each in _readings(template) if (found := each.match(uri)) is not None), None)
    return None if variables is None else {**variables, "uri": uri}


@lru_cache(maxsize=1024)
def _readings(template: str) -> list[Any]:
    """The SDK matches one wildcard in a template. So each in turn spans folders, while the others match one part."""
    import mcp  # noqa: F401
    from mcp.shared.uri_template import UriTemplate

    def narrowed(text: str) -> str:
        return _WILDCARD.sub(lambda found: found[0].replace("+", "").replace("*", ""), text)

    text = _EXPRESSION.sub(_matchable, template)
    wildcards = list(_WILDCARD.finditer(text))[:_MAX_WILDCARDS]
    readings = [narrowed(text[: each.start()]) + each[0] + narrowed(text[each.end() :]) for each in wildcards]
    return [UriTemplate.parse(reading) for reading in readings or [text]]


def _matchable(expression: re.Match[str]) -> str:
    """Respells what servers use and the SDK cannot match: `{path*}`, `{?tags*}`, `{id:3}` and `{user-id}`."""
    operator, names = expression[1], re.sub(r":\d+", "", expression[2]).replace("-", "_")
    if "*" in names and operator not in ("/", ".", ";"):
        operator, names = operator or "+", names.replace("*", "")
    return f"{{{operator}{names}}}"


def _schema(kind: str, entry: dict[str, Any]) -> dict[str, Any]:
    properties: dict[str, Any]
    if kind == PROMPT:
        arguments = entry.get("arguments") or []
        properties = {
            each["name"]: {"type": "string"} | ({"description": each["description"]} if each.get("description") else {})
            for each in arguments
        }
        required = list(dict.fromkeys(each["name"] for each in arguments if each.get("required")))
    elif kind == TEMPLATE:
        names = _readings(entry["uriTemplate"])[0].variable_names
        variables = {name: {"type": ["string", "array"]} for name in names}
        properties, required = {**variables, "uri": {"type": "string"}}, ["uri"]
    else:
        properties, required = {"uri": {"type": "string", "const": entry["uri"]}}, ["uri"]
    return {"type": "object", "properties": properties, "required": required}


def _steady(entry: dict[str, Any]) -> dict[str, Any]:
    """Without what changes whenever the content does, which would break the pin each time."""
    steady = {key: value for key, value in entry.items() if key != "size"}
    if isinstance(annotations := steady.get("annotations"), dict):
        steady["annotations"] = {key: value for key, value in annotations.items() if key != "lastModified"}
    return steady
