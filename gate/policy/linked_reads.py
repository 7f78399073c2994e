"""Reads of resources that no list holds: a link in a tool's result, and the page that a tool names as its app.

Each is decided as a tool of its own, `server/link--TOOL` or `server/page--TOOL`, which is granted and frozen with TOOL.
"""

import re

from gate.policy.model import PRIVATE, SECRET, UNTRUSTED, Tool
from registry.spec import ToolSettings

LINK, PAGE = "link", "page"

_NAME = re.compile(rf"(?P<server>[^/]+)/(?P<kind>{LINK}|{PAGE})--(?P<tool>.+)")
_SCHEMA = {"type": "object", "properties": {"uri": {"type": "string"}}, "required": ["uri"]}


def name_of(kind: str, origin: str) -> str:
    return origin.replace("/", f"/{kind}--", 1)


def origin_of(name: str) -> str:
    """The tool that a linked read comes from. Any other name stays as it is."""
    return f"{found['server']}/{found['tool']}" if (found := _NAME.fullmatch(name)) else name


def linked_read(name: str, origin: Tool) -> Tool:
    possible = origin.labels.union(*(override.labels or () for override in origin.overrides))
    # Nobody has labelled what stands behind a link, so it counts as the worst that a read can be.
    unknown = {PRIVATE, UNTRUSTED} if name == name_of(LINK, origin.name) else set()
    return Tool(
        name,
        labels=possible & {PRIVATE, UNTRUSTED, SECRET} | unknown,
        schema=_SCHEMA,
        unavailable=origin.unavailable,
        has_changed=origin.has_changed,
        settings=ToolSettings(always_active=origin.settings.always_active),
        stamp=origin.stamp,
    ).with_settings(targets={"uri": ("uri",)})
