"""Runs the pure engine as the service does, with no database."""

from datetime import UTC, datetime

from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.facts import Facts, sources_after
from gate.policy.model import Agent, Call, Grant, Level, Profile, Tool, with_implied

NOW = datetime(2030, 1, 1, tzinfo=UTC)
EVERYTHING = (Grant("*", Level.FULL, id=1),)


def tool(name, *labels, **fields):
    return Tool(name if "/" in name else f"lab/{name}", with_implied(labels), **fields)


class Bench:
    """One conversation of one agent."""

    def __init__(self, *tools, grants=EVERYTHING, exceptions=(), weak=False, attended=True, **profile):
        profile = Profile("all", tuple(grants), **{"flow": "trifecta"} | profile)
        agent = Agent("bot", profile, weak, attended, tuple(exceptions))
        self.context = Context(agent, {each.name: each for each in tools}, NOW)
        self.sources, self.count = {}, 0

    def decide(self, name, arguments=None, answered=None, permits=(), **call):
        examination = engine.examine(Call(name if "/" in name else f"lab/{name}", arguments, **call), self.context)
        verdict = engine.decide(examination, Facts(self.sources, answered, tuple(permits)))
        self.count += 1
        if verdict.outcome == "allow":
            self.sources = sources_after(self.sources, verdict.labels, f"d{self.count}")
        return verdict

    def gets(self, name, arguments=None, **more):
        verdict = self.decide(name, arguments, **more)
        return verdict.outcome, verdict.reason

    def after(self, *names):
        for name in names:
            assert self.decide(name).outcome == "allow"
        return self
