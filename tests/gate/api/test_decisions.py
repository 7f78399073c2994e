from datetime import timedelta
from unittest import mock

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.db import OperationalError
from django.utils import timezone

from gate.models import Conversation, Decision
from gate.models.decisions import AppendOnlyError
from gate.policy.model import Call
from gate.services.callers import caller_for_key
from gate.services.conversations import conversation_reset
from gate.services.decisions import DecisionRequest, decision_make
from registry.models import Tool
from registry.services.credentials import agent_key_issue, credential_revoke
from registry.services.curation import tool_accept_definition, tool_deactivate
from tests.support.agents import AgentClient, ApiClient
from tests.support.registry import make_agent, make_profile

PURGE = {"id": "h1", "purged": True}


def change(row, **fields):
    for name, value in fields.items():
        setattr(row, name, value)
    row.save()


def test_a_held_call_has_the_documented_shape(bot):
    held = bot.decide("lab/history", PURGE)

    assert list(held) == ["id", "outcome", "reason", "message", "findings", "destructive", "approval"]
    assert held["destructive"] == {"severity": "irreversible", "summary": "Purges history h1"}
    assert held["message"] == (
        "Held: purges history h1 (it cannot be undone). "
        f"Ask the user to answer at {held['approval']['url']} and then repeat this exact call."
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "tool"),
        (b"{", "line 1, column 2"),
        (b"[]", "must be a JSON object"),
        (b"\xff\xfe", "UTF-8"),
        (b'{"tool": "a/b", "arguments": {"x": 1, "x": 2}}', 'repeats the key "x"'),
        (b'{"tool": "a/b", "arguments": {"x": NaN}}', "finite"),
        (b'{"tool": "a/b", "arguments": {"x": 1e999}}', "finite"),
        (b'{"tool": "a/b", "arguments": ' + b"[" * 64 + b"]" * 64 + b"}", "64 levels"),
        (b'{"tool": 7}', "tool: Expected text"),
        (b'{"tool": "a/b", "args": {}}', "args: Unknown field"),
        (b'{"tool": "a/b", "attended": "false"}', "attended: Expected true or false"),
        (b'{"tool": "a/b", "model_tier": "small"}', "model_tier"),
        (b'{"tool": "a/b", "conversation": "a\\u0000"}', "conversation"),
        (b'{"tool": "a/b", "wait": -1}', "wait"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_bad_request_names_its_cause_and_is_not_logged(bot, body, cause):
    response = bot.post("decisions", body)

    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not Decision.objects.exists()


def test_a_call_may_be_64_levels_deep_and_start_with_a_byte_order_mark(bot):
    body = b'\xef\xbb\xbf{"tool": "lab/notes", "arguments": {"a": ' + b"[" * 62 + b"]" * 62 + b', "b": []}}'

    assert bot.post("decisions", body).json()["outcome"] == "allow"


def test_the_log_keeps_any_arguments_exactly(bot):
    arguments = {"z": "nul \0 lone \ud800 日本語", "a": [1.5, 10**30]}

    decision = bot.decide("lab/no\0tes\ud800", arguments)

    logged = bot.get(f"decisions/{decision['id']}").json()

    assert list(logged["arguments"].items()) == list(arguments.items())


def test_only_a_key_in_force_may_ask(bot, ada, client):
    def status(caller):
        return caller.post("decisions", {"tool": "lab/notes"}).status_code

    expired = ApiClient(agent_key_issue(agent=bot.agent, expires_at=timezone.now() - timedelta(seconds=1)))
    assert (status(bot), status(ada), status(expired), status(ApiClient("wrong"))) == (200, 403, 401, 401)
    assert client.post("/api/v1/decisions").status_code == 401

    change(ada.user, is_active=False)
    assert status(bot) == 401
    change(ada.user, is_active=True)
    change(bot.agent, retired=True)
    assert status(bot) == 401
    change(bot.agent, retired=False)
    assert status(bot) == 200
    credential_revoke(credential=bot.agent.keys.get(expires_at=None))
    assert status(bot) == 401


def test_an_agent_inherits_nothing_from_a_superuser(lab, administrator):
    agent = AgentClient(make_agent(owner=administrator, profile=make_profile("none", grants=[])))

    assert agent.gets("lab/notes") == ("deny", "not_granted")
    assert agent.get("exceptions").status_code == 403


def test_a_policy_change_holds_for_the_next_request(bot, lab):
    assert bot.gets("lab/notes") == ("allow", "granted")
    tool_deactivate(tool=lab["notes"])
    assert bot.gets("lab/notes") == ("deny", "not_granted")

    assert bot.gets("lab/web") == ("allow", "granted")
    bot.agent.profile.grants.all().delete()
    assert bot.gets("lab/web") == ("deny", "not_granted")


def test_a_change_in_the_middle_of_a_request_is_seen_whole(bot):
    caller = caller_for_key(agent_key_issue(agent=bot.agent))
    assert caller.agent.profile.grants
    bot.agent.profile.grants.all().delete()

    assert decision_make(caller=caller, request=DecisionRequest(Call("lab/notes"), "api")).reason == "not_granted"


def test_a_changed_definition_is_refused_until_it_is_accepted(bot, lab):
    notes = lab["notes"]
    notes.observe(notes.definition | {"annotations": {"destructiveHint": True}})
    notes.save()
    assert bot.gets("lab/notes") == ("deny", "definition_changed")

    tool_accept_definition(tool=notes, fingerprint=notes.fingerprint)
    assert bot.gets("lab/notes") == ("ask", "destructive")

    change(Tool.objects.get(pk=notes.pk), follows_destructive_hint=False)
    assert bot.gets("lab/notes") == ("allow", "granted")


def test_people_see_what_led_to_a_decision_and_the_agent_does_not(bot, lab, ada, ben):
    reads = [bot.decide(name)["id"] for name in ("lab/notes", "lab/web")]
    path = f"decisions/{bot.decide('lab/history', PURGE)['id']}"

    assert ada.get(path).json()["basis"] == {
        "grants": [bot.agent.profile.grants.get().pk],
        "rules": [lab["history"].destructive_rules.get().pk],
        "earlier": reads,
    }
    assert "basis" not in bot.get(path).json()
    assert ben.get(path).status_code == AgentClient(make_agent("twin")).get(path).status_code == 404
    ben.user.user_permissions.add(Permission.objects.get(codename="view_decision"))
    assert ben.get(path).json()["arguments"] == PURGE


def test_the_log_is_append_only(bot):
    bot.decide("lab/notes")
    row = Decision.objects.get()

    for rewrite in (row.save, row.delete, Decision.objects.all().delete, lambda: Decision.objects.update(reason="x")):
        with pytest.raises(AppendOnlyError):
            rewrite()


def test_a_call_id_repeats_only_the_same_allowed_call(bot, lab):
    first = bot.decide("lab/notes", {"n": 1}, call_id="c")

    assert bot.decide("lab/notes", {"n": 1}, call_id="c") == first
    assert bot.decide("lab/notes", {"n": 2}, call_id="c")["id"] != first["id"]
    assert bot.decide("lab/notes", {"n": 1}, call_id="c", conversation="other")["id"] != first["id"]
    tool_deactivate(tool=lab["notes"])
    assert bot.gets("lab/notes", {"n": 1}, call_id="c") == ("deny", "not_granted")


def test_an_agent_past_its_rate_is_told_when_to_retry_and_slows_nobody_else(lab):
    profile = make_profile("slow", calls_per_minute=3)
    fast, other = (AgentClient(make_agent(name, profile=profile)) for name in ("fast", "other"))

    responses = [fast.post("decisions", {"tool": "lab/notes"}) for _ in range(5)]

    assert [response.status_code for response in responses] == [200, 200, 200, 429, 429]
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 20
    assert other.gets("lab/notes") == ("allow", "granted")
    with mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(seconds=21)):
        assert fast.gets("lab/notes") == ("allow", "granted")


def test_without_a_database_nothing_is_allowed_and_no_label_is_added(bot):
    with mock.patch("gate.sql.decision_append", side_effect=OperationalError("disk is full")):
        response = bot.post("decisions", {"tool": "lab/notes"})

    assert response.status_code == 503
    assert not Conversation.objects.exists()


def test_only_the_default_conversation_ends_when_idle(bot):
    for conversation in ("", "named"):
        bot.decide("lab/notes", conversation=conversation)
        bot.decide("lab/web", conversation=conversation)

    Conversation.objects.update(active_at=timezone.now() - timedelta(hours=11))
    assert bot.gets("lab/save", conversation=None) == ("ask", "trifecta")
    Conversation.objects.update(active_at=timezone.now() - timedelta(hours=13))
    assert bot.gets("lab/save", conversation=None) == ("allow", "granted")
    assert bot.gets("lab/save", conversation="named") == ("ask", "trifecta")


def test_only_its_owner_resets_a_conversation(tainted, owner, outsider):
    held = tainted.decide("lab/save")
    conversation = Conversation.objects.get()

    with pytest.raises(PermissionDenied):
        conversation_reset(conversation=conversation, user=outsider)
    conversation_reset(conversation=conversation, user=owner)

    assert tainted.get(f"approvals/{held['approval']['id']}").json()["state"] == "expired"
    assert tainted.gets("lab/save") == ("allow", "granted")


def test_the_description_is_valid_and_the_reference_needs_no_outside_host(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "openapi.yaml")
    page = client.get("/api/docs").content.decode()

    assert "/api/v1/approvals/{id}/answer" in client.get("/api/openapi.json").json()["paths"]
    assert "/static/drf_spectacular_sidecar/" in page
    assert "https://" not in page


def test_an_unknown_route_answers_in_json(bot):
    assert "trailing slash" in bot.post("decisions/", {}).json()["detail"]
