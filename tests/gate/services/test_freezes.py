import pytest

from registry.models import Agent, Change, Freeze, Server
from registry.services.freezes import freeze_set, freeze_thaw
from tests.gate.services.support import COVERING, FROZEN, GRANTED, GRANTS, POLICY, agent_named
from tests.registry.policyfile.support import apply, exported
from tests.support.registry import make_tool

every_kind = pytest.mark.parametrize(("kind", "name"), COVERING)


@every_kind
def test_a_freeze_denies_what_it_covers_until_it_is_thawed(bot, kind, name):
    freeze_set(kind=kind, name=name, why="Ticket 7")

    denied = bot.decide("lab/notes")
    assert (denied["outcome"], denied["reason"]) == FROZEN
    assert "Ticket 7" not in str(denied)
    assert bot.gets("hub/call", {"tool": "notes"}) == FROZEN
    assert agent_named("twin").gets("hub/wipe")[0] == ("deny" if kind == "all" else "ask")
    assert freeze_thaw(kind=kind, name=name)
    assert bot.gets("lab/notes") == GRANTED
    assert [change.action for change in Change.objects.filter(model="freeze")] == ["deleted", "created"]


@every_kind
def test_an_allowed_call_id_is_not_replayed(bot, kind, name):
    assert bot.gets("hub/call", {"tool": "notes"}, call_id="c1") == GRANTED
    freeze_set(kind=kind, name=name)

    assert bot.gets("hub/call", {"tool": "notes"}, call_id="c1") == FROZEN


@every_kind
def test_no_policy_file_lifts_it(bot, kind, name):
    before = exported(defaults=True)
    freeze_set(kind=kind, name=name)

    apply({"servers": [], "profiles": [], "agents": []}, prune=True)
    apply(before, prune=True)

    assert bot.gets("lab/notes") == FROZEN


@pytest.mark.parametrize(("kind", "name"), COVERING[1:3])
def test_deleting_it_and_adding_it_again_does_not_lift_it(bot, kind, name):
    freeze_set(kind=kind, name=name)

    Server.objects.get(name="lab").delete()
    apply(POLICY)

    assert bot.gets("lab/notes") == FROZEN


def test_thawing_one_freeze_leaves_another(bot):
    freeze_set(kind="all")
    freeze_set(kind="server", name="lab")

    assert not freeze_thaw(kind="tool", name="lab/notes")
    freeze_thaw(kind="all")

    assert bot.gets("lab/notes") == FROZEN


def test_a_script_that_could_call_anything_meets_a_frozen_tool(bot):
    make_tool("lab/script", "writes", carries={"kind": "python", "argument": "code"})
    freeze_set(kind="tool", name="lab/wipe")

    assert bot.gets("lab/script", {"code": "exec(input())"}) == FROZEN


def test_it_follows_an_agent_to_a_renamed_profile(bot):
    freeze_set(kind="profile", name="all")

    apply({"profiles": [{"name": "new", "grants": GRANTS}], "agents": [{"name": "bot", "profile": "new"}]})

    assert bot.gets("lab/notes") == FROZEN
    freeze_thaw(kind="profile", name="all")
    assert bot.gets("lab/notes") == GRANTED


@pytest.mark.parametrize(("kind", "suffix"), [("server", ""), ("tool", "/read")])
def test_it_follows_a_server_that_a_policy_file_renames(db, kind, suffix):
    def server(name, command="true"):
        return {"name": name, "command": [command]}

    apply({"servers": [server("old"), server("sibling")]})
    freeze_set(kind=kind, name=f"old{suffix}")

    apply({"servers": [server("new"), server("sibling"), server("unrelated", "false")]}, prune=True)

    assert [each.name for each in Freeze.objects.all()] == [f"old{suffix}", f"new{suffix}"]
    freeze_thaw(kind=kind, name=f"old{suffix}")
    assert not Freeze.objects.exists()


def test_it_follows_a_row_that_a_program_renames(bot):
    freeze_set(kind="agent", name="bot")
    agent = Agent.objects.get(name="bot")

    agent.name = "robot"
    agent.save()

    assert bot.gets("lab/notes") == FROZEN
