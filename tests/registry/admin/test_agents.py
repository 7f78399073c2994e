"""Profiles, grants, agents, their keys, exceptions and the log."""

import uuid

import pytest
from django.contrib.sessions.models import Session
from guardian.shortcuts import assign_perm, remove_perm

from gate.models import Approval, Decision
from registry import access
from registry.models import Agent, FlowException, Grant, PersonToken, Profile
from registry.services.credentials import digest_of, person_for_token
from registry.services.curation import tool_label
from tests.registry.admin.world import errors, submit, url


@pytest.mark.parametrize("tools", ["zulu/*", "*", "a*/send", "alph?/send"])
def test_a_curator_grants_only_their_own_servers_tools(curator, ours, theirs, tools):
    assert "may grant only" in errors(submit(curator, url(Grant, "add"), profile=ours.profile.pk, tools=tools))
    assert "may grant only" in errors(submit(curator, url(ours.profile), **{"grants-0-tools": tools}))


def test_a_grant_that_someone_else_wrote_may_stay_or_go_but_not_grow(curator, ours, theirs):
    ours.profile.grants.create(tools="zulu/*", scope={"path": ["/srv"]})
    page = url(ours.profile)

    assert submit(curator, page, insiders="*@example.org\r\n", **{"grants-0-scope": "path: /a"}).status_code == 302
    assert Profile.objects.get(pk=ours.profile.pk).insiders == ["*@example.org"]
    assert [grant.scope for grant in ours.profile.grants.all()] == [{"path": ["/a"]}, {"path": ["/srv"]}]
    assert "may grant only" in errors(submit(curator, page, **{"grants-1-scope": ""}))
    submit(curator, page, **{"grants-1-DELETE": "on"})
    assert ours.profile.grants.count() == 1


def test_only_a_superuser_names_approvers(client, administrator, ours):
    for person, approvers in ((ours.user, []), (administrator, [ours.user])):
        client.force_login(person)
        submit(client, url(ours.profile), approvers=["alpha-person"])
        assert access.holders(ours.profile, access.APPROVER_PERMISSION) == approvers


def test_an_agent_takes_only_a_profile_that_the_person_may_change(curator, ours, theirs):
    assign_perm("view_profile", ours.user, theirs.profile)
    assign_perm("change_agent", ours.user, theirs.agent)

    assert "valid choice" in errors(submit(curator, url(ours.agent), profile=theirs.profile.pk))
    assert submit(curator, url(theirs.agent), owner=ours.user.pk).status_code == 302
    assert Agent.objects.get(pk=theirs.agent.pk).owner == theirs.user


def test_a_key_is_shown_once_and_kept_nowhere(curator, ours):
    curator.get(url(ours.agent, "key"))
    assert ours.agent.keys.count() == 1

    response = curator.post(url(ours.agent, "key"), {"days": 7})

    key = response.context["secret"]
    assert ours.agent.keys.get(digest=digest_of(key)).expires_at
    assert key in response.text
    assert "no-store" in response["Cache-Control"]
    elsewhere = [curator.cookies, Session.objects.get().get_decoded(), curator.get(url(ours.agent)).text]
    assert key not in str(elsewhere)


def test_viewing_an_agent_gives_no_key(curator, ours, theirs):
    assert curator.post(url(theirs.agent, "key")).status_code == 404
    assign_perm("view_agent", ours.user, theirs.agent)
    assert curator.post(url(theirs.agent, "key")).status_code == 403


def test_a_token_is_always_ones_own(curator, ours, theirs):
    response = curator.post(url(PersonToken, "add"), {"user": theirs.user.pk})

    assert person_for_token(response.context["secret"]) == ours.user


def test_an_exception_has_an_author_lapses_and_can_be_renewed(curator, ours, theirs):
    add, fields = url(FlowException, "add"), {"tool": ours.tool.pk, "parties": "a@example.org"}
    assert "valid choice" in errors(submit(curator, add, agent=theirs.agent.pk, **fields))
    assert "either a profile or an agent" in errors(submit(curator, add, **fields))
    assert "never tool-wide" in errors(submit(curator, add, agent=ours.agent.pk, tool=ours.tool.pk))

    submit(curator, add, agent=ours.agent.pk, **fields)
    exception = ours.agent.exceptions.get()
    assert (exception.author, exception.parties) == (ours.user, ["a@example.org"])

    tool_label(tool=ours.tool, labels=["privileged"])
    assert 'data-word="lapsed"' in curator.get(url(exception)).text
    submit(curator, url(exception))
    assert not ours.agent.exceptions.get().has_lapsed


def test_a_decision_shows_what_led_to_it_as_far_as_the_reader_may_see(curator, ours, theirs):
    basis = {"cause": "why\u200b", "grants": [ours.grant.pk, theirs.grant.pk], "earlier": [str(ours.decision.id)]}
    basis |= {"rules": [0], "approvals": [str(ours.approval.pk)], "exceptions": [ours.flowexception.pk]}
    decision = Decision.objects.create(
        id=uuid.uuid4(),
        at=ours.decision.at,
        agent=ours.agent,
        conversation=ours.conversation,
        tool="<script>x",
        arguments={"<img src=x>": "\ud800\u202e"},
        basis=basis,
    )

    page = curator.get(url(decision)).text

    assert all(url(row) in page for row in (ours.grant, ours.decision, ours.approval, ours.flowexception))
    assert all(text in page for text in ("why⟨U+200B⟩", "⟨U+202E⟩", "not yours to see"))
    assert not any(text in page for text in ("zulu", "<script>x", "<img src=x>"))


def test_a_conversation_links_to_its_calls(curator, ours):
    every_call = f"{url(Decision, 'changelist')}?conversation={ours.conversation.pk}"

    assert every_call in curator.get(url(ours.conversation)).text
    assert list(curator.get(every_call).context["cl"].result_list) == [ours.decision]


def test_an_owner_cannot_widen_their_own_agent(curator, ours):
    remove_perm("change_agent", ours.user, ours.agent)

    assert curator.post(url(ours.agent), {"attended": "on"}).status_code == 403


def test_a_new_profile_needs_only_a_name(root):
    submit(root, url(Profile, "add"), name="plain")

    assert Profile.objects.get().answers == Profile().answers


def test_an_owner_cannot_lift_the_refusal_of_a_named_approver(client, outsider, ours):
    Agent.objects.filter(pk=ours.agent.pk).update(owner=outsider)
    assign_perm(access.APPROVER_PERMISSION, ours.user, ours.profile)
    allowed, refused = (
        ours.agent.exceptions.create(tool=ours.tool, effect=effect, sources=[]) for effect in ("allow", "refuse")
    )
    client.force_login(outsider)

    assert "No named recipient, or in public" in client.get(url(refused)).text
    assert client.post(url(refused, "revoke")).status_code == 403
    assert client.post(url(allowed, "revoke")).status_code == 302
    remove_perm(access.APPROVER_PERMISSION, ours.user, ours.profile)
    assert client.post(url(refused, "revoke")).status_code == 302
    assert not ours.agent.exceptions.filter(revoked_at=None).exists()


def test_no_page_of_the_log_carries_an_agents_markup_or_invisible_characters(curator, ours):
    typed = "<i>x\u202e"
    talk = ours.agent.conversations.create(
        name=typed, started_at=ours.decision.at, active_at=ours.decision.at, sources={"private": {typed: ""}}
    )
    call = {"agent": ours.agent, "conversation": talk, "tool": typed, "arguments": {typed: typed}}
    call |= {"findings": [{"reason": "trifecta", "message": typed}]}
    call |= {"destructive": {"severity": "recoverable", "summary": typed}}
    approval = Approval.objects.create(**call, expires_at=ours.approval.expires_at)
    decision = Decision.objects.create(**call, id=uuid.uuid4(), at=ours.decision.at, message=typed, call_id=typed)

    for row in (talk, approval, decision):
        for page in (url(row), url(row, "history"), url(type(row), "changelist")):
            text = curator.get(page).text
            assert "U+202E" in text, page
            assert "\u202e" not in text, page
            assert "<i>x" not in text, page
