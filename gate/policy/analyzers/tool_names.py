"""Which tool a carried call means, and which arguments it may receive."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gate.policy import strict_json
from gate.policy.arguments import UNKNOWN, OpenObject
from gate.policy.model import Arguments, Tool, Tools
from gate.policy.verdict import Reason, Refusal

ARGUMENT_KEYWORDS = ("params", "arguments", "args", "parameters")

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}")
_CAMEL_CASE = re.compile(r"(?<=[a-z0-9])[A-Z]")
_MAX_NAME_LENGTH = 200
_SEPARATORS = ("__", "_", "/", ".", ":", "-")


@dataclass(frozen=True, slots=True)
class InnerCall:
    name: object
    """As it was written."""
    arguments: object
    beside: Arguments = field(default_factory=dict)
    """Values given next to the arguments, which some servers add to them and others ignore."""
    is_reached: bool = True
    """False in a part of a script that cannot run."""

    def readings(self, tool: Tool | None) -> list[object]:
        """Each set of arguments that the tool may receive."""
        plain, taken = _parsed(self.arguments), parameters_of(tool)
        beside = {key: value for key, value in self.beside.items() if key in taken or not taken}
        if not isinstance(plain, Mapping | None):
            return [plain]
        if isinstance(self.beside, OpenObject):
            return [plain, OpenObject(beside)]
        kind, given = OpenObject if isinstance(plain, OpenObject) else dict, dict(plain or {})
        merged = [kind(given | beside), kind(beside | given)] if beside else []
        return list({repr(each): each for each in [plain, *merged]}.values()) if merged else [plain]


@dataclass
class Toolbox:
    """The tools that a carrier reaches."""

    server: str
    tools: Tools

    @classmethod
    def of(cls, carrier: Tool, tools: Tools) -> "Toolbox":
        carries = carrier.settings.carries
        return cls((carries.server if carries else "") or carrier.server, tools)

    def meanings(self, written: str) -> list[str]:
        """If both `lab_run` and `run` are tools of `lab`, either may be the one that runs, so both are checked."""
        names = [(f"{self.server}/{each}", each) for each in self._spellings(written)]
        return [name for name, each in names if _TOOL_NAME.fullmatch(each) and self.tools.get(name)] or [names[0][0]]

    def functions(self, written: str) -> list[Tool]:
        """The tools that a sandbox would offer as a function of this name."""
        return [tool for each in self._spellings(written) for tool in self._by_function.get(_snake(each), ())]

    def is_namespace(self, name: str) -> bool:
        """Whether a sandbox would keep its functions under this name."""
        return _identifier(name) in (_identifier(self.server), "tools", "mcp", "mcp_tools")

    def _spellings(self, written: str) -> list[str]:
        name = written.strip()
        bare = [name.removeprefix(prefix) for prefix in self._prefixes if name.startswith(prefix)]
        return list(dict.fromkeys([*bare, name]))

    @cached_property
    def _prefixes(self) -> list[str]:
        servers = (self.server, _identifier(self.server))
        forms = ("mcp__{}__", "mcp_{}_", *(f"{{}}{separator}" for separator in _SEPARATORS))
        return [form.format(server) for server in servers for form in forms]

    @cached_property
    def _by_function(self) -> dict[str, list[Tool]]:
        found: dict[str, list[Tool]] = {}
        for tool in filter(None, map(self.tools.get, self.tools.names_on(self.server))):
            found.setdefault(_snake(tool.name.partition("/")[2]), []).append(tool)
        return found


def parameters_of(tool: Tool | None) -> Mapping[str, Any]:
    properties = tool.schema.get("properties") if tool else None
    return properties if isinstance(properties, Mapping) else {}


def required_by(tool: Tool) -> list[str]:
    required = tool.schema.get("required")
    return [key for key in required if isinstance(key, str)] if isinstance(required, list) else []


def _identifier(name: str) -> str:
    return name.replace("-", "_").replace(".", "_")


def _snake(name: str) -> str:
    return _CAMEL_CASE.sub(lambda capital: f"_{capital[0].lower()}", _identifier(name[:_MAX_NAME_LENGTH]))


def _parsed(given: object) -> object:
    if given is UNKNOWN:
        return OpenObject()
    if not isinstance(given, str):
        return given
    try:
        return strict_json.parse(given) if given.strip() else None
    except strict_json.JsonError as error:
        raise Refusal(Reason.INVALID_ARGUMENTS, f"The arguments cannot be read. {error}") from None
