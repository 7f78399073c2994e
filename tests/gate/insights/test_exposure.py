import json
import random
from dataclasses import replace
from itertools import combinations

from django.utils import timezone
from guardian.shortcuts import assign_perm

from gate.insights.exposure import exposures_of
from gate.insights.inventory import LEGS
from gate.policy import engine
from gate.policy.admission import Context
from gate.policy.model import Agent, Call
from gate.policy.toolset import Toolset
from gate.services.policies import Policy
from registry.models import Profile
from tests.support.registry import make_profile, make_tool


def test_the_legs_and_the_fewest_grants_agree_with_the_engine_and_with_brute_force(db):
    dice, policy, now = random.Random(8), Policy(), timezone.now()
    tools = [
        make_tool("a/notes", "private", targets={"path": ["path"]}),
        make_tool("a/web", "untrusted"),
        make_tool("a/fetch", "untrusted", "fetches"),
        make_tool("b/vault", "secret"),
        make_tool("b/purge", "writes", destructive=[{"says": "Purges"}]),
        make_tool("b/api", overrides=[{"when": {"post": True}, "labels": ["writes", "private"]}]),
        make_tool("b/off", "private", "untrusted", "writes", active=False),
    ]
    globs = ["*", "a/*", "b/*", *(tool.full_name for tool in tools)]
    limits = [{}, {}, {}, {"expires": now}, {"scope": {"path": ["/w"]}}]
    for number in range(40):
        grants = [
            {"tools": dice.choice(globs), "level": dice.choice(["read", "write", "full"]), **dice.choice(limits)}
            for _ in range(5)
        ]
        make_profile(f"p{number}", grants, assume=dice.choice([[], [], ["untrusted"]]))

    def legs(profile, without=()):
        kept = replace(profile, grants=tuple(grant for grant in profile.grants if grant not in without))
        compiled = Toolset({tool.full_name: policy.get(tool.full_name) for tool in tools})
        context = Context(Agent("a", kept), compiled, timezone.now())
        calls = [Call(tool.full_name, {"path": "/w/x", "post": post}) for tool in tools for post in (True, False)]
        steps = [step for call in calls for step in engine.examine(call, context).steps]
        return profile.assume.union(*(step.labels for step in steps)) & set(LEGS)

    exposures = exposures_of(Profile.objects.all())

    assert {each.is_complete for each in exposures} == {True, False}
    for each in exposures:
        assert legs(each.profile) == set(LEGS) - set(each.missing)
        if each.is_complete:
            cut = each.cuts[0]
            assert cut.leg not in legs(each.profile, cut.grants)
            assert all(
                len(legs(each.profile, few)) == 3 for few in combinations(each.profile.grants, len(cut.grants) - 1)
            )


def test_the_command_exits_1_only_while_a_profile_holds_all_three_legs(trigate, clean):
    Profile.objects.update(monitor=True, insiders=["*@gmail.com", "*@example.org"])
    status, printed, _ = trigate("exposure", "--json")
    [profile] = json.loads(printed)["profiles"]

    assert (status, profile["state"]) == (1, "open")
    openings = {each["kind"]: each["parties"] + each["tools"] for each in profile["openings"]}
    assert openings["shared_insiders"] == ["*@gmail.com"]
    assert openings["vouching_tools"] == ["lab/staff"]
    assert "remove full on *." in trigate("exposure")[1]
    clean.agent.profile.grants.update(level="read")
    assert trigate("exposure")[0] == 0
    assert "no profile named nobody" in trigate("exposure", "nobody")[2]


def test_a_leg_from_an_always_active_tool_cannot_be_cut(db):
    make_tool("a/inbox", "private", "untrusted", always_active=True)
    make_tool("a/send", "writes")
    make_profile()

    assert [cut.leg for cut in exposures_of(Profile.objects.all())[0].cuts] == ["writes"]


def test_the_pages_show_only_profiles_and_tools_that_the_person_may_see(client, clean, outsider, administrator):
    address = f"/admin/exposure/{clean.agent.profile_id}/"
    client.force_login(outsider)
    assert (client.get("/admin/exposure/").status_code, client.get(address).status_code) == (403, 404)

    assign_perm("view_profile", outsider, clean.agent.profile)
    assert address in client.get("/admin/exposure/").text
    assert "servers that you may not see" in client.get(address).text
    assert "lab/" not in client.get(address).text
    client.force_login(administrator)
    assert "lab/staff" in client.get(address).text
