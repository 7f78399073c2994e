from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.analyzers.shell import compile_packs
from gate.policy.facts import Facts
from gate.policy.model import Agent, Call, Grant, Level, Profile, Rule, Severity
from registry.packs import builtin_packs
from tests.support.engine import NOW, tool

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
    tool("lab/update", "writes", rules=RULES, targets={"history": ["id"]}),
    tool("lab/list"),
    tool("lab/notes", "private"),
    tool("lab/mail", "writes", schema=MAIL_SCHEMA, destinations=("to",)),
    tool("lab/script", carries={"kind": "python", "argument": "code"}),
    tool("lab/call", carries={"kind": "dispatch", "tool": "tool", "arguments": "args"}),
    tool("lab/batch", carries={"kind": "dispatch", "tool": "calls[].tool", "arguments": "calls[].args"}),
    tool("lab/sql", "writes", carries={"kind": "sql", "argument": "sql"}),
    tool("lab/bash", "writes", carries={"kind": "shell", "argument": "command"}),
]


class Registry(dict):
    def names_on(self, server):
        return [name for name, each in self.items() if each.server == server]

    def shell_rules(self, packs_off):
        return compile_packs(builtin_packs())


def decide(name, arguments, *, grants=None, more=(), background=False):
    agent = Agent("a", Profile("p", tuple(grants or [Grant("*", Level.FULL)]), flow="trifecta"))
    context = Context(agent, Registry({each.name: each for each in [*TOOLS, *more]}), NOW)
    return engine.decide(engine.examine(Call(f"lab/{name}", arguments, background), context), Facts())


def severity(verdict):
    assert verdict.outcome == ("ask" if verdict.loss else "allow"), verdict
    return verdict.loss.severity if verdict.loss else "none"
