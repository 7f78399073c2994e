from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from guardian.shortcuts import assign_perm

from registry.models import Agent, Change, FlowException, Grant, PolicyVersion, Profile, Server, Tool
from registry.policyfile import policy_export, policy_preview
from registry.services.curation import exception_revoke, exception_save
from tests.registry.policyfile.support import apply, assert_round_trips, document, exported, lab, lines, mistakes, tool

pytestmark = pytest.mark.django_db

SEND = {
    "name": "send",
    "labels": ["private", "writes"],
    "reach": "public",
    "vouches": "links",
    "destinations": ["to"],
    "targets": {"repo": ["{owner}/{repo}"]},
    "overrides": [{"when": {"draft": True}, "reach": "self"}],
    "records": {"at": "items[]", "kind": "doc", "id": "id", "parties": ["shared"], "author": "by"},
    "edits": {"kind": "doc", "id": "doc"},
    "always_active": True,
    "background": True,
    "destructive": [{"when": {"purge": True}, "severity": "irreversible", "says": "Purges {id}"}],
    "input_schema": {"type": "object", "properties": {"on": {"enum": ["yes", "no"], "pattern": r"\p{L}"}}},
    "description": "Sends",
}
EXCEPTION = {"tool": "lab/send", "parties": ["a@example.com"], "expires": "2099-01-01T00:00:00Z"}
EVERYTHING = {
    "groups": [{"name": "auditors", "permissions": ["registry.view_change"]}],
    "users": [{"name": "ada", "email": "ada@example.org", "groups": ["lab"]}, {"name": "ben"}],
    "servers": [
        {"name": "lab", "description": "Ours", "vetted": True, "curators": ["ben", "group:lab"], "tools": [SEND]},
        {
            "name": "web",
            "transport": "sse",
            "url": "http://127.0.0.1:9/mcp",
            "timeout_seconds": 5,
            "env": {"KEY": "${TOKEN}"},
            "headers": {"Authorization": "Bearer ${TOKEN}"},
        },
    ],
    "profiles": [
        {
            "name": "all",
            "flow": "trifecta",
            "assume": ["untrusted"],
            "monitor": True,
            "insiders": ["*@example.org"],
            "answers": ["once", "deny"],
            "exception_days": 7,
            "destructive": "deny",
            "hold_seconds": 5,
            "calls_per_minute": 10,
            "idle_hours": 0.5,
            "grants": [
                {"tools": "lab/*", "level": "full", "scope": {"repo": ["a/*"]}, "expires": "2099-01-01T00:00:00Z"}
            ],
            "curators": ["ada"],
            "approvers": ["group:lab"],
            "exceptions": [EXCEPTION],
        }
    ],
    "agents": [{"name": "bot", "owner": "ada", "profile": "all", "model_tier": "weak", "attended": False}],
}


@pytest.fixture
def applied():
    return apply(EVERYTHING, {"TOKEN": "t0ken"})


def with_exceptions(*exceptions):
    return {"profiles": [{"name": "all", "exceptions": list(exceptions)}]}


def test_every_key_is_stored_and_exported_as_it_was_given(applied):
    assert policy_export() == {"version": 1} | EVERYTHING
    assert Tool.objects.get().active
    assert User.objects.get(username="ada").has_perm("registry.change_server", Server.objects.get(name="lab"))
    assert not User.objects.get(username="ada").has_usable_password()
    assert Grant.objects.get().expires == datetime(2099, 1, 1, tzinfo=UTC)


def test_an_export_round_trips(applied):
    apply(lab(tool("off", active=False, destructive=[]), tool("staff", vouches=True)))
    apply({"groups": [{"name": "empty"}], "users": [{"name": "root", "superuser": True}]})
    assert_round_trips({"TOKEN": "t0ken"})


def test_a_second_apply_changes_and_records_nothing(applied):
    before = Change.objects.count(), PolicyVersion.objects.get().version
    assert lines(apply(EVERYTHING, {"TOKEN": "t0ken"}, prune=True)) == []
    assert (Change.objects.count(), PolicyVersion.objects.get().version) == before


def test_a_dry_run_says_what_an_apply_does_and_changes_nothing():
    planned = lines(apply(EVERYTHING, {"TOKEN": "t"}, dry_run=True))
    assert (policy_export(), Change.objects.count()) == ({"version": 1}, 0)
    assert planned == lines(apply(EVERYTHING, {"TOKEN": "t"}))
    assert {"+ agent bot", "+ label lab/send: writes", "+ permission lab: ben may change_server"} <= set(planned)


def test_a_preview_is_seen_inside_its_block_alone(applied):
    with policy_preview(document({"profiles": [{"name": "all", "grants": []}]})) as report:
        assert (len(report.changes), Grant.objects.count()) == (1, 0)
    assert Grant.objects.count() == 1


def test_a_given_list_replaces_the_stored_one_and_other_keys_stay(applied):
    version = PolicyVersion.objects.get().version
    report = apply({"profiles": [{"name": "all", "grants": [], "approvers": ["ben"]}]})
    assert policy_export()["profiles"] == [EVERYTHING["profiles"][0] | {"grants": [], "approvers": ["ben"]}]
    assert PolicyVersion.objects.get().version != version
    assert "monitor: false" in report.notes[0]


def test_an_export_with_defaults_undoes_later_edits(applied):
    apply(lab(tool("plain")))
    before = exported(defaults=True)
    apply(lab(tool("plain", background=True, destructive=[], edits={"kind": "a", "id": "b"}), curators=[]))
    apply(before)
    assert exported(defaults=True) == before


def test_setting_curators_leaves_viewers_alone(applied, django_user_model):
    server, viewer = Server.objects.get(name="lab"), django_user_model.objects.create(username="cy")
    assign_perm("view_server", viewer, server)
    apply(lab(curators=[]))
    assert viewer.has_perm("registry.view_server", server)
    assert not User.objects.get(username="ben").has_perm("registry.grant_server", server)


def test_prune_retires_and_deletes_nothing(applied, administrator):
    assert lines(apply(lab(), prune=True)) == [
        "~ tool lab/send (active: true -> false)",
        "~ server web (retired: false -> true)",
        "~ profile all (retired: false -> true)",
        "~ agent bot (retired: false -> true)",
    ]
    assert User.objects.filter(is_active=True).count() == 3


def test_a_retired_agent_comes_back_only_when_the_file_says_so(applied):
    Agent.objects.update(retired=True)
    assert "stays retired" in apply({"agents": [{"name": "bot"}]}).notes[0]
    assert Agent.objects.get().retired
    apply({"agents": [{"name": "bot", "retired": False}]})
    assert not Agent.objects.get().retired


@pytest.mark.parametrize("key", ["active", "superuser"])
def test_the_last_administrator_cannot_be_locked_out(administrator, key):
    assert "no active superuser" in mistakes({"users": [{"name": "root", key: False}]})[0]


def test_a_grant_of_an_unlisted_tool_gets_a_note(applied):
    report = apply({"profiles": [{"name": "new", "grants": [{"tools": "lab/sedn", "level": "read"}]}]})
    assert report.notes == ["The profile new grants lab/sedn. It names no listed tool. Did you mean lab/send?"]


def test_a_revoked_exception_is_not_revived_until_its_expiry_is_edited(applied):
    exception_revoke(exception=FlowException.objects.get())
    report = apply(with_exceptions(EXCEPTION))
    assert (lines(report), "stays so" in report.notes[-1]) == ([], True)
    apply(with_exceptions(EXCEPTION | {"expires": "2098-01-01"}))
    assert FlowException.objects.filter(revoked_at=None).count() == 1


def test_a_lapsed_exception_is_revived_neither_here_nor_in_a_new_home(applied):
    apply(lab(tool("send", "privileged")) | with_exceptions(EXCEPTION))
    assert FlowException.objects.get().has_lapsed
    text = exported()
    assert lines(apply(text)) == []
    FlowException.objects.all().delete()
    apply(text)
    assert not FlowException.objects.exists()


def test_an_unlisted_exception_is_revoked_but_answers_survive(applied):
    agent = Agent.objects.get()
    exception_save(exception=FlowException(agent=agent, tool=Tool.objects.get(), sources=["lab/send"], effect="refuse"))
    apply(with_exceptions() | {"agents": [{"name": "bot", "exceptions": []}]})
    assert Profile.objects.get().exceptions.get().revoked_at
    assert not agent.exceptions.get().revoked_at
    assert_round_trips({"TOKEN": "t"})
    assert Agent.objects.get().exceptions.get().effect == "refuse"


def test_a_url_replaces_a_command_and_the_transport_follows():
    seen = []
    for keys in ({"command": ["x"]}, {"url": "http://127.0.0.1:9/sse"}, {"transport": "http"}, {"transport": "none"}):
        apply(lab(**keys))
        seen.append(Server.objects.values_list("transport", "command", "url").get())
    url = "http://127.0.0.1:9/sse"
    assert seen == [("stdio", ["x"], ""), ("sse", [], url), ("http", [], url), ("none", [], "")]
