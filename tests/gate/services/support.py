from registry.models import Agent
from tests.support.agents import AgentClient

WIPES = [{"severity": "irreversible", "says": "Wipes it"}]
DISPATCH = {"kind": "dispatch", "tool": "tool", "arguments": "args", "server": "lab"}
LAB = [
    {"name": "notes", "labels": ["private"]},
    {"name": "web", "labels": ["untrusted"]},
    {"name": "send", "labels": ["writes"], "destinations": ["to"]},
    {"name": "wipe", "labels": ["writes"], "destructive": WIPES},
]
HUB = [
    {"name": "call", "labels": [], "carries": DISPATCH},
    {"name": "wipe", "labels": ["writes"], "destructive": WIPES},
]
GRANTS = [{"tools": "*", "level": "full"}]
POLICY = {
    "users": [{"name": "ada", "active": True}, {"name": "ben"}],
    "servers": [
        {"name": name, "vetted": True, "retired": False, "tools": [tool | {"active": True} for tool in tools]}
        for name, tools in (("lab", LAB), ("hub", HUB))
    ],
    "profiles": [{"name": name, "retired": False, "grants": GRANTS} for name in ("all", "other")],
    "agents": [
        {"name": "bot", "owner": "ada", "profile": "all", "retired": False},
        {"name": "twin", "owner": "ben", "profile": "other"},
    ],
}
FROZEN, GRANTED = ("deny", "frozen"), ("allow", "granted")
COVERING = [("all", ""), ("server", "lab"), ("tool", "lab/notes"), ("profile", "all"), ("agent", "bot")]


def agent_named(name):
    return AgentClient(Agent.objects.get(name=name))


def key_works(agent):
    return agent.post("decisions", {"tool": "lab/notes"}).status_code == 200
