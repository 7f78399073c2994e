"""Finds grants that can match no call. They only get a warning, since their tools may be added later."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from registry import resources
from registry.models import Grant, Tool
from registry.spec import suggestion

_WILDCARD = re.compile(r"[*?]")
_SEVERAL = re.compile(r",(\s|[/~])")


class GrantChecker:
    """Loads each server's tools once. Suggestions name tools, so they are only for someone who may grant those."""

    def __init__(self, *, suggests: bool = True) -> None:
        self._suggests = suggests
        self._loaded: dict[str, dict[str, set[str]]] = {}

    def warnings(self, grant: Grant) -> list[str]:
        server = grant.tools.partition("/")[0]
        known = self._kinds_by_tool("" if _WILDCARD.search(server) else server)
        granted = [kinds for name, kinds in known.items() if fnmatchcase(name, grant.tools)]
        if not granted and grant.tools != "*":
            if self._suggests and not known:
                known = self._kinds_by_tool("")
            meant = {f"{name.partition('/')[0]}/*" for name in known} if grant.tools.endswith("/*") else set(known)
            return [f"It names no listed tool.{self._suggestion(grant.tools, meant)}"]
        return list(self._scope_warnings(grant, set[str]().union(*granted)))

    def _scope_warnings(self, grant: Grant, declared: set[str]) -> Iterator[str]:
        for kind, entries in grant.scope.items():
            if kind not in declared:
                advice = self._suggestion(kind, declared)
                yield f"None of its tools declares targets of the kind “{kind:.80}”, so it covers no call.{advice}"
            for entry in entries:
                if _SEVERAL.search(entry):
                    yield f"“{entry:.200}” counts as one {kind:.80}. Give each on its own."
                elif kind == "path" and _WILDCARD.search(entry):
                    yield f"“{entry:.200}” is read without wildcards. Name the folder, which covers all that is in it."

    def _suggestion(self, word: str, known: set[str]) -> str:
        return suggestion(word, known) if self._suggests else ""

    def _kinds_by_tool(self, server: str) -> dict[str, set[str]]:
        """The kinds of target of one server's tools, or of every server's."""
        if server not in self._loaded:
            tools = Tool.objects.filter(listed=True, **({"server__name": server} if server else {})).order_by()
            self._loaded[server] = {
                f"{owner}/{name}": set(resources.targets_of(kind, targets))
                for owner, name, kind, targets in tools.values_list("server__name", "name", "kind", "targets")
            }
        return self._loaded[server]
