import pytest
from django.utils import timezone

from gate.insights.inventory import Inventory
from gate.insights.snapshots import Snapshot
from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.facts import Facts
from gate.policy.model import Call
from gate.services.policies import Policy
from registry.models import Freeze, Tool
from tests.support.registry import make_agent, make_profile, make_tool

DISPATCH = {"kind": "dispatch", "tool": "tool", "arguments": "args"}
NESTED = Call("hub/call", {"tool": "relay", "args": {"tool": "bash", "args": {"command": "rm -rf /srv/data"}}})


@pytest.fixture
def bot(db):
    make_tool("hub/call", carries=DISPATCH | {"server": "middle"})
    make_tool("middle/relay", carries=DISPATCH | {"server": "lab"})
    make_tool("lab/bash", "writes", carries={"kind": "shell", "argument": "command"})
    make_tool("lab/notes", "private")
    make_tool("far/notes", "private")
    return make_agent(profile=make_profile("all", [{"tools": "*", "level": "full"}]))


def test_a_plain_call_loads_only_its_tool(bot):
    policy = Policy()

    tools = policy.examine(bot.pk, Call("lab/notes"), timezone.now()).context.tools

    assert (list(tools.tools), tools.rules, policy.cached("lab/bash")) == (["lab/notes"], {}, None)


def test_the_engine_follows_carried_calls_with_no_query(bot, django_assert_num_queries):
    policy, snapshot = Policy(), Snapshot([bot.pk], [NESTED.tool])
    context = Context(policy.agent(bot.pk), policy.toolset(NESTED.tool, frozenset()), timezone.now())

    with django_assert_num_queries(0):
        examinations = [
            engine.examine(NESTED, context),
            policy.examine(bot.pk, NESTED, context.now),
            engine.examine(NESTED, Context(context.agent, snapshot.toolset(NESTED.tool, frozenset()), context.now)),
        ]
        verdicts = [engine.decide(each, Facts()) for each in examinations]

    assert {(each.reason, *each.basis["carried"]) for each in verdicts} == {("destructive", "middle/relay", "lab/bash")}
    assert policy.cached("far/notes") is None


def test_a_policy_that_cannot_be_loaded_denies_and_a_freeze_still_comes_first(bot, monkeypatch):
    monkeypatch.setattr("gate.services.policies.packs_in_force", lambda: 1 / 0)

    def decided():
        verdict = engine.decide(Policy().examine(bot.pk, NESTED, timezone.now()), Facts())
        return verdict.outcome, verdict.reason

    assert decided() == ("deny", "internal_error")
    Freeze.objects.create(kind="all", name="")
    assert decided() == ("deny", "frozen")


def verdict_on(bot, call):
    return engine.decide(Policy().examine(bot.pk, call, timezone.now()), Facts())


@pytest.mark.parametrize(("key", "value"), [("carries", {"kind": "perl"}), ("reach", "far"), ("destinations", "to")])
def test_a_stored_setting_that_is_not_valid_denies_only_its_own_tool(bot, key, value):
    Tool.objects.filter(server__name="lab", name="notes").update(**{key: value})

    direct = verdict_on(bot, Call("lab/notes"))
    carried = verdict_on(bot, Call("middle/relay", {"tool": "notes"}))

    assert (direct.outcome, direct.basis["cause"]) == ("deny", f"The tool's {key} setting is not valid.")
    assert (carried.outcome, carried.reason) == ("deny", "not_granted")
    assert verdict_on(bot, NESTED).reason == "destructive"
    assert Snapshot([bot.pk], [NESTED.tool]).get("lab/bash").settings.carries.kind == "shell"
    assert "lab/bash" in [item.name for item in Inventory().items if item.carries]


@pytest.mark.parametrize("key", ["carries", "records", "edits", "destinations", "overrides", "ignores"])
def test_an_empty_mapping_is_a_setting_that_is_not_set(bot, key):
    Tool.objects.filter(name="notes").update(**{key: {}})

    assert verdict_on(bot, Call("lab/notes")).outcome == "allow"
    assert "lab/notes" in [item.name for item in Inventory().items]
