from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from guardian.shortcuts import assign_perm

from gate.services.answers import approval_answer
from tests.gate.pages.test_approval_pages import state, words
from tests.support.agents import AgentClient, PersonClient
from tests.support.registry import make_agent


@pytest.fixture
def own(owner, bot, hold):
    agent, script = AgentClient(bot), PersonClient(owner)
    exception = approval_answer(approval=hold(), user=owner, answer="always").exceptions.get()
    addresses = {
        "agent": f"/agents/{bot.pk}/retire/",
        "key": f"/agents/keys/{bot.keys.get().pk}/revoke/",
        "token": f"/agents/tokens/{owner.tokens.get().pk}/revoke/",
        "exception": f"/agents/exceptions/{exception.pk}/revoke/",
    }
    return SimpleNamespace(agent=agent, script=script, addresses=addresses)


def test_a_person_sees_and_revokes_their_key_token_and_exception(ada, own):
    assert "bot may use mail/send to reach eve@example.com." in words(ada.get("/agents/"))

    for name in ("key", "token", "exception"):
        assert own.addresses[name] in ada.get("/agents/").text
        assert ada.get(own.addresses[name]).status_code == 405
        assert own.addresses[name] not in ada.post(own.addresses[name], follow=True).text

    assert own.agent.post("decisions", {"tool": "mail/send"}).status_code == 401
    assert own.script.get("approvals").status_code == 401


def test_retiring_an_agent_ends_its_keys_and_its_held_calls(ada, own, bot, hold):
    call = hold()

    assert "Retired" in ada.post(own.addresses["agent"], follow=True).text

    assert state(call) == "expired"
    assert bot.keys.get().revoked_at


def test_nobody_else_sees_or_revokes_them(ben, own):
    assert "You own no agent" in ben.get("/agents/").text
    assert "eve@" not in ben.get("/agents/").text
    assert {ben.post(address).status_code for address in own.addresses.values()} == {404}


def test_an_owner_cannot_lift_an_approvers_refusal(ada, outsider, bot, hold):
    assign_perm("approve_profile", outsider, bot.profile)
    refusal = approval_answer(approval=hold(), user=outsider, answer="never").exceptions.get()

    assert "only an approver can revoke it" in ada.get("/agents/").text
    assert ada.post(f"/agents/exceptions/{refusal.pk}/revoke/").status_code == 404


def test_the_page_takes_a_fixed_number_of_queries(ada, own, owner, hold):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            ada.get("/agents/")
        return len(captured)

    before = queries()
    for name in "abc":
        approval_answer(approval=hold(AgentClient(make_agent(name, owner)).agent), user=owner, answer="always")

    assert queries() == before
