from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from gate.insights.learning import offers_for
from gate.insights.unused import stale_exceptions, unused_grants
from registry.models import FlowException, Tool
from registry.services.curation import exception_save, tool_label
from tests.support.registry import make_tool


@pytest.fixture
def allow(chat, ada):
    def allow(parties, tool="send", argument="to", answer="once"):
        for number, party in enumerate(parties):
            assert ada.answer(chat.call(tool, **{argument: party}, text=f"{answer} {number}"), answer) == 200

    return allow


def proposed(user):
    return [
        (each.proposal.pattern or each.proposal.route.parties, len(each.proposal.saves)) for each in offers_for(user)
    ]


def test_a_repeated_approval_becomes_an_exception_for_that_agent_and_party_alone(chat, allow, client, owner, outsider):
    allow(["bob@partner.test"] * 3)
    choice = {"proposal": offers_for(owner)[0].proposal.key}
    client.force_login(outsider)
    assert "partner.test" not in client.post("/admin/learning/apply/", choice, follow=True).text
    outsider.user_permissions.add(Permission.objects.get(codename="view_decision"))
    assert client.post("/admin/learning/apply/", choice).status_code == 403

    client.force_login(owner)
    assert "bob@partner.test" in client.get("/admin/learning/").text
    client.post("/admin/learning/apply/", choice)
    client.post("/admin/learning/apply/", choice)

    assert (FlowException.objects.get().agent, FlowException.objects.get().author) == (chat.agent, owner)
    assert [chat.outcome("send", to=f"{name}@partner.test") for name in ("bob", "eve")] == ["allow", "ask"]
    assert proposed(owner) == []


def test_monitored_calls_to_one_domain_become_an_insider_pattern(chat, root, administrator):
    profile = chat.agent.profile
    profile.monitor = True
    profile.save()
    for name in "abc":
        chat.call("send", to=f"{name}@partner.test")
        chat.call("send", to=f"{name}@gmail.com")

    assert proposed(administrator) == [("*@partner.test", 3)]
    root.post("/admin/learning/apply/", {"proposal": offers_for(administrator)[0].proposal.key})
    assert chat.call("send", to="d@partner.test")["findings"] == []


def test_a_shared_host_a_refused_party_and_a_destructive_call_are_never_proposed(allow, administrator):
    make_tool("lab/wipe", "writes", destinations=["to"], destructive=[{"says": "Wipes"}])
    allow([f"https://gist.github.com/{name}" for name in "abc"], "fetch", "url")
    allow(["bob@other.test"] * 3, "wipe")
    allow(["a@partner.test"] * 3 + ["b@partner.test", "c@partner.test", "d@partner.test"])
    allow(["a@partner.test"], answer="deny")

    assert proposed(administrator) == []


def test_stale_exceptions_and_unused_grants_are_listed(chat, root, administrator):
    def excepting(name, **fields):
        tool = Tool.objects.get(name=name)
        return exception_save(exception=FlowException(agent=chat.agent, tool=tool, parties=["x"], **fields))

    excepting("send")
    expired = excepting("send", expires=timezone.now())
    excepting("send", last_used_at=timezone.now() - timedelta(days=40))
    tool_label(tool=excepting("share").tool, labels=["writes"])
    idle = chat.agent.profile.grants.create(tools="lab/send")

    assert sorted(each.state for each in stale_exceptions(administrator)) == ["expired", "lapsed", "unused"]
    assert [each.row for each in unused_grants(administrator)] == [idle]
    assert "Revoked" in root.post(f"/admin/learning/revoke/{expired.pk}/", follow=True).text
    assert len(stale_exceptions(administrator)) == 2


def test_the_pages_take_no_more_queries_with_over_a_thousand_exceptions(
    chat, allow, root, django_assert_max_num_queries
):
    allow(["bob@partner.test"] * 3)
    send = Tool.objects.get(name="send")
    for expires in (None, timezone.now()):
        exception_save(exception=FlowException(agent=chat.agent, tool=send, parties=["x"], expires=expires))
    pages = ["learning/", "exposure/", f"exposure/{chat.agent.profile_id}/", "what-if/"]
    with django_assert_max_num_queries(200) as few:
        assert [root.get(f"/admin/{each}").status_code for each in pages] == [200] * 4
    count = len(few)

    tools = Tool.objects.bulk_create(Tool(server=send.server, name=f"t{n}") for n in range(1100))
    FlowException.objects.bulk_create(FlowException(agent=chat.agent, tool=tool, parties=["x"]) for tool in tools)

    with django_assert_max_num_queries(count):
        assert [root.get(f"/admin/{each}").status_code for each in pages] == [200] * 4
