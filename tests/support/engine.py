"""Runs the pure engine as the service does, with no database."""

from dataclasses import asdict
from datetime import UTC, datetime

from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.facts import Facts, sources_after
from gate.policy.model import Agent, Call, Grant, Level, Profile, Reach, Tool, with_implied
from registry.spec import ToolSettings

NOW = datetime(2030, 1, 1, tzinfo=UTC)
EVERYTHING = (Grant("*", Level.FULL, id=1),)


def tool(name, *labels, targets=(), **fields):
    """Takes settings and other fields side by side. Targets are not validated, so a test can break them."""
    settings = {key: fields.pop(key) for key in ToolSettings.model_fields if key in fields}
    settings["overrides"] = [_as_stored(asdict(each)) for each in settings.get("overrides", ())]
    name = name if "/" in name else f"lab/{name}"
    made = Tool(name, with_implied(labels), settings=ToolSettings(**_as_stored(settings)), **fields)
    return made.with_settings(targets=dict(targets))


def _as_stored(values):
    given = {key: sorted(value) if key == "labels" else value for key, value in values.items() if value is not None}
    return {key: value.name.lower() if isinstance(value, Reach) else value for key, value in given.items()}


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
