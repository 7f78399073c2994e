from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.analyzers.shell import compile_packs
from gate.policy.facts import Facts
from gate.policy.model import Agent, Call, Grant, Level, Profile, Rule, Severity, Tool
from registry.packs import builtin_packs
from tests.support.engine import NOW

WRITES = frozenset({"writes"})
RULES = (
    Rule("Purges history {id}", Severity.IRREVERSIBLE, {"purged": True}),
    Rule("Deletes history {id}", Severity.RECOVERABLE, {"deleted": True}),
)
MAIL_SCHEMA = {
    "type": "object",
    "properties": {"to": {"type": "string"}, "copies": {"oneOf": [{"type": "integer"}, {"type": "null"}]}},
    "required": ["to"],
    "additionalProperties": False,
}
TOOLS = [
    Tool("lab/update", WRITES, rules=RULES, targets={"history": ["id"]}),
    Tool("lab/list"),
    Tool("lab/notes", frozenset({"private"})),
    Tool("lab/mail", WRITES, MAIL_SCHEMA, destinations=("to",)),
    Tool("lab/script", carries={"kind": "python", "argument": "code"}),
    Tool("lab/call", carries={"kind": "dispatch", "tool": "tool", "arguments": "args"}),
    Tool("lab/batch", carries={"kind": "dispatch", "tool": "calls[].tool", "arguments": "calls[].args"}),
    Tool("lab/sql", WRITES, carries={"kind": "sql", "argument": "sql"}),
    Tool("lab/bash", WRITES, carries={"kind": "shell", "argument": "command"}),
]


class Registry(dict):
    def names_on(self, server):
        return [name for name, tool in self.items() if tool.server == server]

    def shell_rules(self, packs_off):
        return compile_packs(builtin_packs())


def decide(tool, arguments, *, grants=None, more=(), background=False):
    agent = Agent("a", Profile("p", tuple(grants or [Grant("*", Level.FULL)]), flow="trifecta"))
    context = Context(agent, Registry({each.name: each for each in [*TOOLS, *more]}), NOW)
    return engine.decide(engine.examine(Call(f"lab/{tool}", arguments, background), context), Facts())


def severity(verdict):
    assert verdict.outcome == ("ask" if verdict.loss else "allow"), verdict
    return verdict.loss.severity if verdict.loss else "none"
