"""A part of the policy, compiled all at once, so that it outlives the transaction in which it was read."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import Q, QuerySet

from gate.policy import model
from gate.services.compiler import agent_with, compile_exception, compile_profile, compile_tool
from registry.models import Agent, FlowException, Profile, Tool
from registry.packs.in_force import packs_in_force
from registry.policyfile.pins import PENDING

if TYPE_CHECKING:
    from gate.policy.analyzers.shell import Rules


class Snapshot:
    """These agents and tools, and every tool that those can carry a call to. Using it reads no database."""

    def __init__(self, agent_ids: Collection[int], tool_names: Collection[str]) -> None:
        self.undefined: set[str] = set()
        """The tools whose definition only their server could tell."""
        self.answered_at: dict[int | str, datetime] = {}
        """When each agent's own exception was given."""
        self._tools: dict[str, model.Tool] = {}
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._shell_rules: dict[frozenset[str], Rules] = {}
        self._packs = packs_in_force()
        self._load_tools(tool_names)
        self.agents = self._load_agents(agent_ids)

    def with_tool_reloaded(self, name: str) -> "Snapshot":
        changed = copy(self)
        changed._tools, changed._listed, changed.undefined = dict(self._tools), defaultdict(list), set(self.undefined)
        changed._load_tools([name])
        return changed

    def with_agents_reloaded(self) -> "Snapshot":
        changed = copy(self)
        changed.answered_at = {}
        changed.agents = changed._load_agents(list(self.agents))
        return changed

    def get(self, name: str, /) -> model.Tool | None:
        return self._tools.get(name)

    def names_on(self, server: str, /) -> list[str]:
        return self._listed[server]

    def shell_rules(self, packs_off: frozenset[str], /) -> "Rules":
        if packs_off not in self._shell_rules:
            from gate.policy.analyzers.shell import compile_packs

            packs = {name: pack for name, pack in self._packs.items() if name not in packs_off}
            self._shell_rules[packs_off] = compile_packs(packs)
        return self._shell_rules[packs_off]

    def _load_tools(self, names: Collection[str]) -> None:
        wanted = set(names)
        every = Tool.objects.order_by().filter(server__name__in={name.partition("/")[0] for name in wanted})
        ids = [
            pk for pk, server, name in every.values_list("pk", "server__name", "name") if f"{server}/{name}" in wanted
        ]
        self._compile(Tool.objects.filter(pk__in=ids))
        opened: set[str] = set()
        while called := self._servers_called() - opened:
            opened |= called
            for row in self._compile(Tool.objects.filter(server__name__in=called)):
                if row.listed and row.kind == Tool.Kind.TOOL:
                    self._listed[row.server.name].append(row.full_name)

    def _servers_called(self) -> set[str]:
        carriers = ((tool, tool.carries) for tool in self._tools.values() if tool.carries)
        return {how.get("server", tool.server) for tool, how in carriers if how["kind"] in ("dispatch", "python")}

    def _compile(self, tools: QuerySet[Tool]) -> list[Tool]:
        loaded = list(
            tools.defer("definition", "from_catalog")
            .select_related("server")
            .prefetch_related("labels", "destructive_rules")
        )
        self._tools |= {row.full_name: compile_tool(row) for row in loaded}
        self.undefined |= {row.full_name for row in loaded if row.pin == PENDING}
        return loaded

    def _load_agents(self, ids: Collection[int]) -> dict[int, model.Agent]:
        agents = list(Agent.objects.filter(pk__in=ids).select_related("owner"))
        used = Profile.objects.filter(pk__in={agent.profile_id for agent in agents})
        profiles = {row.pk: compile_profile(row) for row in used.prefetch_related("grants")}
        held: dict[tuple[int | None, int | None], list[model.Permit]] = defaultdict(list)
        exceptions = FlowException.objects.standing().filter(Q(agent__in=ids) | Q(profile__in=profiles))
        terms = ("effect", "parties", "sources", "targets", "privileged", "tool_stamp", "expires")
        read = ("agent", "profile", "created_at", *terms)
        for row in exceptions.select_related("tool__server").only(*read, "tool__name", "tool__server__name"):
            held[row.agent_id, row.profile_id].append(compile_exception(row))
            if row.agent_id:
                self.answered_at[row.pk] = row.created_at
        compiled = {}
        for agent in agents:
            profile = profiles[agent.profile_id]
            if agent.retired or not agent.owner.is_active:
                # Its key no longer works, so none of its calls would run.
                profile = replace(profile, retired=True)
            compiled[agent.pk] = agent_with(agent, profile, [*held[agent.pk, None], *held[None, agent.profile_id]])
        return compiled
