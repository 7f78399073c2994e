"""What taking an entry would change on a server, for a person to read first."""

import json
from collections.abc import Iterator
from typing import Any

from registry.catalog.match import Match, entries_in_use
from registry.catalog.settings import Settings, differing, merged, settings_of
from registry.models import Server, Tool


def catalog_diff(server: Server, match: Match) -> list[str]:
    """Lines that start with a space, - or +, or with ! for a value that stays. Tools that change alike share theirs."""
    names, uses = sorted({*match.new, *match.outdated}), entries_in_use()
    tools = server.tools.filter(name__in=names).defer("definition", "pinned_definition")
    stored = {tool.name: tool for tool in tools.prefetch_related("labels", "destructive_rules")}
    alike: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        lines = list(_lines(stored.get(name) or Tool(), match.entry.settings_for(name, server.name, uses)))
        if name in match.new and match.entry.tools[name].active:
            lines.append("+   active: true")
        alike.setdefault(tuple(lines) or ("    (no value changes)",), []).append(name)
    return [line for lines, group in alike.items() for line in (f"  {', '.join(group)}", *lines)]


def _lines(tool: Tool, offered: Settings) -> Iterator[str]:
    current, wanted = settings_of(tool), merged(tool, offered)
    for key in differing(wanted, current):
        if current[key]:
            yield f"-   {key}: {_shown(current[key])}"
        yield f"+   {key}: {_shown(wanted[key])}"
    for key in differing(offered, wanted):
        yield f"!   {key}: {_shown(wanted[key])} is kept, since a person set it. The entry says {_shown(offered[key])}"


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
