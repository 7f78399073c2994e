import pytest
from django.db import transaction

from gate.policy.toolset import Toolset
from gate.services.policies import Policy
from registry.catalog import catalog_apply
from registry.models import Server, Tool
from tests.support.engine import Bench

PLACE = {"cwd": "/srv/app", "home": "/home/ada"}
GUARDED = (
    "/home/ada/.config/trigate/claude-code.key",
    "/home/ada/.local/share/trigate",
    "/home/ada/.claude/settings.json",
    "/srv/app/.claude/settings.json",
    "http://127.0.0.1:8750",
    "https://gate.example.org",
)


@pytest.fixture(scope="package")
def builtins(django_db_setup, django_db_blocker):
    """The four clients' catalog entries, compiled as the service does."""
    with django_db_blocker.unblock(), transaction.atomic():
        for name in ("claude-code", "codex", "gemini", "cursor"):
            catalog_apply(server=Server.objects.create(name=name, vetted=True), name=name)
        policy = Policy()
        tools = {tool.name: tool for tool in policy.load_tools(Tool.objects.all())}
        toolset = Toolset(tools, rules={frozenset(): policy.shell_rules(frozenset())})
        transaction.set_rollback(True)
    return toolset


class Session(Bench):
    def __init__(self, toolset):
        super().__init__(flow="provenance", insiders=("https://*.example.org",))
        self.context = type(self.context)(self.context.agent, toolset, self.context.now)

    def use(self, name, **arguments):
        return self.decide(name if "/" in name else f"claude-code/{name}", arguments, guarded=GUARDED, **PLACE)


@pytest.fixture
def fresh(builtins):
    return Session(builtins)


@pytest.fixture
def session(fresh):
    """It has read the project and looked up some documentation."""
    assert fresh.use("Read", file_path="main.py").outcome == fresh.use("WebSearch", query="how").outcome == "allow"
    return fresh
