from datetime import timedelta
from unittest import mock

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from guardian.shortcuts import assign_perm

from gate.models import Approval
from registry.models import Change, FlowException
from registry.services.curation import tool_label
from tests.support.agents import AgentClient
from tests.support.registry import make_agent

KIM = {"to": "kim@example.com", "text": "hi"}
PURGE = {"id": "h1", "purged": True}
READS = ("lab/notes", "lab/web")


def later(**delay):
    return mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**delay))


def state(client, decision):
    return client.get(f"approvals/{decision['approval']['id']}").json()["state"]


def test_once_lets_the_exact_call_through_one_time(tainted, ada):
    held = tainted.decide("lab/send", KIM)
    assert tainted.decide("lab/send", dict(reversed(KIM.items())))["approval"] == held["approval"]

    assert (ada.answer(held, "once"), ada.answer(held, "deny"), state(tainted, held)) == (200, 409, "approved")
    assert tainted.gets("lab/send", KIM | {"text": "other"}) == ("ask", "trifecta")
    assert tainted.gets("lab/send", KIM) == ("allow", "approved")
    assert state(tainted, held) == "spent"
    assert tainted.gets("lab/send", KIM) == ("ask", "trifecta")


def test_an_approval_is_for_one_conversation_and_one_agent(bot, ada):
    ada.answer(bot.decide("lab/history", PURGE), "once")
    twin = AgentClient(make_agent("twin"))

    assert bot.gets("lab/history", PURGE, conversation="other") == ("ask", "destructive")
    assert twin.gets("lab/history", PURGE, conversation=bot.conversation) == ("ask", "destructive")


def test_an_approval_expires_after_an_hour(tainted, ada):
    unanswered, approved = tainted.decide("lab/save"), tainted.decide("lab/send", KIM)
    ada.answer(approved, "once")

    with later(minutes=61):
        assert (state(ada, unanswered), state(ada, approved)) == ("expired", "expired")
        assert ada.answer(unanswered, "once") == 409
        assert tainted.gets("lab/send", KIM) == ("ask", "trifecta")
        assert tainted.decide("lab/save")["approval"]["id"] != unanswered["approval"]["id"]


def test_conversation_covers_the_same_parties_there(tainted, ada):
    ada.answer(tainted.decide("lab/send", KIM), "conversation")

    with later(hours=5):
        assert tainted.gets("lab/send", KIM | {"text": "more"}) == ("allow", "approved")
    assert tainted.gets("lab/send", {"to": "lee@example.com"}) == ("ask", "trifecta")
    assert tainted.new_conversation(*READS).gets("lab/send", KIM) == ("ask", "trifecta")


def test_conversation_lasts_an_hour_in_the_default_one(bot, ada):
    bot.conversation = None
    ada.answer([bot.decide(name, KIM) for name in (*READS, "lab/send")][-1], "conversation")

    assert bot.gets("lab/send", KIM) == ("allow", "approved")
    with later(minutes=61):
        assert bot.gets("lab/send", KIM) == ("ask", "trifecta")


def test_always_makes_an_exception_that_is_counted_listed_and_revocable(tainted, ada, ben):
    ada.answer(tainted.decide("lab/send", KIM), "always")
    assert tainted.new_conversation(*READS).gets("lab/send", KIM) == ("allow", "exception")

    (listed,) = ada.get("exceptions").json()["results"]
    assert (listed["tool"], listed["parties"], listed["sources"]) == ("lab/send", ["kim@example.com"], None)
    assert (listed["agent"], listed["author"], listed["use_count"], listed["lapsed"]) == ("bot", "ada", 1, False)
    assert ben.get("exceptions").json() == {"results": [], "next": None}
    assert ben.delete(f"exceptions/{listed['id']}").status_code == 404

    assert ada.delete(f"exceptions/{listed['id']}").status_code == 204
    assert tainted.gets("lab/send", KIM) == ("ask", "trifecta")
    assert ada.get("exceptions").json()["results"] == []
    assert list(Change.objects.filter(model="flowexception").values_list("actor", "via")) == [
        ("ada", "api"),
        ("ada", "approval"),
    ]


def test_always_ends_after_its_days_or_when_the_labels_change(tainted, lab, ada):
    ada.answer(tainted.decide("lab/send", KIM), "always")

    with later(days=91):
        assert tainted.gets("lab/send", KIM | {"n": 1}) == ("ask", "trifecta")
    assert tainted.gets("lab/send", KIM) == ("allow", "exception")
    tool_label(tool=lab["send"], labels=["privileged"])
    assert tainted.gets("lab/send", KIM) == ("ask", "trifecta")


def test_always_without_a_party_binds_only_the_sources_that_were_shown(tainted, ada):
    held = tainted.decide("lab/save")
    tainted.decide("lab/payroll")
    ada.answer(held, "always")

    assert FlowException.objects.get().sources == list(READS)
    assert tainted.gets("lab/save") == ("ask", "trifecta")
    assert tainted.new_conversation(*READS).gets("lab/save") == ("allow", "exception")


def test_a_call_held_again_after_more_reads_shares_its_approval_and_shows_them(tainted, ada):
    held = tainted.decide("lab/save")
    tainted.decide("lab/payroll")

    assert tainted.decide("lab/save")["approval"] == held["approval"]
    assert "lab/payroll" in ada.get("approvals").json()["results"][0]["findings"][0]["message"]


def test_deny_refuses_the_call_here_and_never_refuses_the_flow_everywhere(tainted, ada):
    ada.answer(tainted.decide("lab/send", KIM), "deny")
    assert tainted.gets("lab/send", KIM) == ("deny", "refused")

    assert ada.answer(tainted.new_conversation(*READS).decide("lab/send", KIM), "never") == 200
    assert tainted.new_conversation(*READS).gets("lab/send", KIM | {"text": "reworded"}) == ("deny", "refused")


@pytest.mark.parametrize("answer", ["conversation", "always", "never", "yes", None])
def test_a_destructive_call_takes_only_once_or_deny(bot, ada, answer):
    held = bot.decide("lab/history", PURGE)

    assert (ada.answer(held, answer), state(ada, held)) == (400, "pending")


def test_named_approvers_replace_the_owner_who_can_still_look(bot, ada, ben):
    held = bot.decide("lab/history", PURGE)
    assert ben.answer(held, "once") == 404

    lab = Group.objects.create(name="lab")
    ben.user.groups.add(lab)
    assign_perm("approve_profile", lab, bot.agent.profile)

    assert (state(ada, held), ada.answer(held, "once"), ben.answer(held, "once")) == ("pending", 403, 200)


def test_an_agent_can_answer_nothing(bot):
    held = bot.decide("lab/history", PURGE)

    assert bot.post(f"approvals/{held['approval']['id']}/answer", {"answer": "once"}).status_code == 403
    assert Approval.objects.get().state == "pending"


def test_approvals_are_paged_and_filtered(bot, ada, ben):
    held = [bot.decide("lab/history", {"id": n, "purged": True}) for n in range(52)]
    ada.answer(held[0], "deny")

    first = ada.get("approvals?state=pending").json()
    second = ada.http.get(first["next"]).json()

    assert [each["arguments"]["id"] for each in first["results"] + second["results"]] == list(range(51, 0, -1))
    assert second["next"] is None
    assert ben.get("approvals").json()["results"] == []
    assert ada.get("approvals?state=open").status_code == 400
