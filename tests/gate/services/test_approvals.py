import pytest
from django.contrib.auth.models import Group, User

from gate.models import Approval
from registry.models import Profile, Server, Tool
from registry.services.freezes import freeze_set, freeze_thaw
from tests.gate.services.support import LAB, POLICY, agent_named, key_works
from tests.registry.policyfile.support import apply, assert_round_trips, exported
from tests.support.agents import PersonClient


def wipe_off():
    tools = [tool | {"active": tool["name"] != "wipe"} for tool in LAB]
    apply({"servers": [{"name": "lab", "tools": tools}]})


def frozen(kind, name):
    return lambda: (freeze_set(kind=kind, name=name), freeze_thaw(kind=kind, name=name))


STOPS = {
    "deactivate": wipe_off,
    "unvet": lambda: apply({"servers": [{"name": "lab", "vetted": False}]}),
    "retire server": lambda: apply({"servers": [{"name": "lab", "retired": True}]}),
    "prune server": lambda: apply(POLICY | {"servers": POLICY["servers"][1:]}, prune=True),
    "delete tool": lambda: Tool.objects.get(server__name="lab", name="wipe").delete(),
    "delete server": lambda: Server.objects.get(name="lab").delete(),
    "retire profile": lambda: apply({"profiles": [{"name": "all", "retired": True}]}),
    "retire agent": lambda: apply({"agents": [{"name": "bot", "retired": True}]}),
    "deactivate owner": lambda: apply({"users": [{"name": "ada", "active": False}]}),
    "hand over": lambda: apply({"agents": [{"name": "bot", "owner": "ben"}]}),
    "freeze tool": frozen("tool", "lab/wipe"),
    "freeze server": frozen("server", "lab"),
    "freeze profile": frozen("profile", "all"),
    "freeze agent": frozen("agent", "bot"),
}


def state(decision):
    return Approval.objects.get(pk=decision["approval"]["id"]).current_state


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("call", [("lab/wipe", {}), ("hub/call", {"tool": "wipe"})], ids=["direct", "carried"])
def test_a_stop_ends_its_open_approvals_and_no_others(bot, ada, stop, call):
    pending, unrelated = bot.decide(*call), agent_named("twin").decide("hub/wipe")
    assert ada.answer(bot.new_conversation().decide(*call), "once") == 200

    STOPS[stop]()
    assert state(pending) == "expired"
    apply(POLICY)

    assert ada.answer(pending, "once") == 409
    assert bot.gets(*call) == ("ask", "destructive")
    assert state(unrelated) == "pending"


def test_a_stop_ends_an_unspent_answer_for_the_conversation(bot, ada):
    call = "lab/send", {"to": "eve@out.example"}
    assert ada.answer(bot.new_conversation("lab/notes", "lab/web").decide(*call), "conversation") == 200

    STOPS["unvet"]()
    apply(POLICY)

    assert bot.gets(*call)[0] == "ask"


def test_what_stops_nothing_that_the_call_uses_ends_nothing(bot):
    pending = bot.decide("hub/call", {"tool": "wipe"})

    apply({"servers": [{"name": "lab", "vetted": False}]}, dry_run=True)
    apply({"servers": [{"name": "lab", "description": "Ours"}]})
    apply(POLICY)
    freeze_set(kind="tool", name="lab/notes")

    assert state(pending) == "pending"


def test_an_approver_who_leaves_takes_their_unspent_approvals_along(bot, outsider):
    apply({"profiles": [{"name": "all", "approvers": ["ben"]}]})
    assert PersonClient(outsider).answer(bot.decide("lab/wipe"), "once") == 200

    apply({"users": [{"name": "ben", "active": False}]})

    assert bot.gets("lab/wipe") == ("ask", "destructive")


LEAVES, HANDED_OVER = {"users": [{"name": "ada", "active": False}]}, {"agents": [{"name": "bot", "owner": "ben"}]}


@pytest.mark.parametrize("files", [[LEAVES, HANDED_OVER], [HANDED_OVER, LEAVES], [LEAVES | HANDED_OVER]])
def test_a_leavers_key_stays_dead_under_a_new_owner(bot, files):
    for each in files:
        apply(each)

    assert not key_works(bot)
    assert key_works(agent_named("bot"))
    apply(POLICY)
    assert not key_works(bot)


def test_a_handover_keeps_the_key_until_the_former_owner_is_deleted(bot, owner):
    apply(HANDED_OVER)
    newer = agent_named("bot")
    assert key_works(bot)

    owner.delete()

    assert (key_works(bot), key_works(newer)) == (False, True)


@pytest.mark.parametrize(
    ("approver", "delete"),
    [
        ("group:reviewers", lambda: Group.objects.all().delete()),
        ("group:reviewers", lambda: Group.objects.get().delete()),
        ("cy", lambda: User.objects.get(username="cy").delete()),
    ],
)
def test_deleting_the_last_approver_does_not_make_the_owner_one(bot, ada, administrator, approver, delete):
    people = {"users": [{"name": "cy"}], "groups": [{"name": "reviewers"}]}
    apply(people | {"profiles": [{"name": "all", "approvers": [approver]}]})
    held = bot.decide("lab/wipe")

    delete()
    notes = apply({"profiles": [{"name": "all", "approvers": []}]}).notes
    apply(exported(defaults=True))

    assert "The profile all has no approver." in notes[0]
    assert ada.answer(held, "once") in (403, 404)
    assert PersonClient(administrator).answer(held, "deny") == 200
    apply({"profiles": [{"name": "all", "owners_answer": True}]})
    assert ada.answer(bot.new_conversation().decide("lab/wipe"), "once") == 200


def test_emptying_the_list_of_approvers_gives_the_calls_to_the_owner(bot, ada):
    apply({"users": [{"name": "cy"}], "profiles": [{"name": "all", "approvers": ["ben", "cy"]}]})
    User.objects.get(username="cy").delete()

    apply({"profiles": [{"name": "all", "approvers": []}]})

    assert ada.answer(bot.decide("lab/wipe"), "once") == 200


def test_a_profile_without_approvers_is_exported_closed(db):
    apply({"profiles": [{"name": "closed", "owners_answer": False}]})

    assert_round_trips()

    assert not Profile.objects.get().owners_answer
