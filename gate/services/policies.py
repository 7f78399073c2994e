"""The compiled policy, cached in each process under the version that every change replaces."""

from typing import TYPE_CHECKING

from django.db.models import QuerySet

from gate.policy import model
from gate.services.compiler import compile_agent, compile_profile, compile_tool
from registry.models import Agent, PolicyVersion, Tool
from registry.packs.in_force import packs_in_force

if TYPE_CHECKING:
    from gate.policy.analyzers.shell import Rules


class Policy:
    """Compiles each agent and tool when it is first needed, so neither a change nor a large registry stalls a call.

    It may therefore load rows newer than its version. A decision checks the version again before it commits.
    """

    def __init__(self, version: int | None = None) -> None:
        self.version = version
        self._tools: dict[str, model.Tool] = {}
        self._listed: dict[str, list[str]] = {}
        self._shell_rules: dict[frozenset[str], Rules] = {}
        self._profiles: dict[int, model.Profile] = {}
        self._agents: dict[int, model.Agent] = {}

    def get(self, name: str, /) -> model.Tool | None:
        """The tool named `server/tool`. Unknown names are not kept: an agent can make up any number."""
        # A database raises an error for a NUL or a lone surrogate.
        if name not in self._tools and name.isprintable():
            server, _, tool = name.partition("/")
            self.load_tools(Tool.objects.filter(server__name=server, name=tool))
        return self._tools.get(name)

    def cached(self, name: str) -> model.Tool | None:
        """The tool if it is loaded already; safe on the event loop."""
        return self._tools.get(name)

    def names_on(self, server: str, /) -> list[str]:
        if server not in self._listed:
            listed = Tool.objects.filter(server__name=server, listed=True, kind=Tool.Kind.TOOL)
            self._listed[server] = [tool.name for tool in self.load_tools(listed)]
        return self._listed[server]

    def shell_rules(self, packs_off: frozenset[str], /) -> "Rules":
        if packs_off not in self._shell_rules:
            # Imported here: a policy that carries no commands never loads the shell's parser.
            from gate.policy.analyzers.shell import compile_packs

            packs = {name: pack for name, pack in packs_in_force().items() if name not in packs_off}
            self._shell_rules[packs_off] = compile_packs(packs)
        return self._shell_rules[packs_off]

    def load_tools(self, rows: QuerySet[Tool]) -> list[model.Tool]:
        loaded = rows.select_related("server").defer("definition").prefetch_related("labels", "destructive_rules")
        return [self._tools.setdefault(row.full_name, compile_tool(row)) for row in loaded]

    def agent(self, agent_id: int) -> model.Agent:
        if agent_id not in self._agents:
            row = Agent.objects.select_related("profile").get(pk=agent_id)
            if row.profile_id not in self._profiles:
                self._profiles[row.profile_id] = compile_profile(row.profile)
            self._agents[agent_id] = compile_agent(row, self._profiles[row.profile_id])
        return self._agents[agent_id]


_cached = Policy()


def policy_at(version: int | None) -> Policy:
    global _cached
    policy = _cached
    if policy.version != version or version is None:
        policy = _cached = Policy(version)
    return policy


def current_policy() -> Policy:
    return policy_at(PolicyVersion.objects.values_list("version", flat=True).first())
