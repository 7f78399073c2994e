"""A stored "always" that names no targets is narrowed from the log, or else waits for a person."""

from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from gate.models import Approval
from gate.services.repairs import exceptions_narrow
from registry.access import APPROVER_PERMISSION, holders_set
from registry.models import FlowException
from registry.policyfile import policy_apply, policy_export, policy_load, policy_text
from registry.services.changes import policy_version_bump
from tests.support.registry import make_tool

RUNS_LATER = [{"when": {"path": "*/.bashrc"}, "labels": ["privileged"]}]


@pytest.fixture
def wide(tainted, ada):
    make_tool("lab/write", "writes", targets={"path": ["path"]}, overrides=RUNS_LATER)
    for call in (("lab/write", {"path": "/home/todo"}), ("lab/save", {}), ("lab/send", {"to": "kim@example.net"})):
        ada.answer(tainted.decide(*call), "always")
    FlowException.objects.update(targets=None, privileged=None)
    return FlowException.objects.get(tool__name="write")


def upgrade():
    import_module("registry.migrations.0004_answers_bound_and_revoked").unbound_answers_suspend(apps, None)
    exceptions_narrow()
    policy_version_bump()


def outcomes(agent):
    return [agent.gets("lab/write", {"path": f"/home/{name}"})[0] for name in ("todo", "other", ".bashrc")]


def browser_of(person):
    browser = Client()
    browser.force_login(person.user)
    return browser


def test_it_is_narrowed_to_what_was_asked_and_other_answers_stay(wide, tainted):
    upgrade()

    assert outcomes(tainted) == ["allow", "ask", "ask"]
    assert tainted.gets("lab/save")[0] == tainted.gets("lab/send", {"to": "kim@example.net"})[0] == "allow"


def test_an_earlier_export_does_not_widen_it_again(wide, tainted, tmp_path):
    (tmp_path / "policy.yaml").write_text(policy_text(policy_export()))
    upgrade()

    policy_apply(policy_load(tmp_path / "policy.yaml"))

    assert outcomes(tainted) == ["allow", "ask", "ask"]


def test_without_the_log_it_allows_nothing_until_it_is_confirmed(wide, tainted, ada):
    Approval.objects.update(arguments=None)
    upgrade()
    browser, confirm = browser_of(ada), f"/agents/exceptions/{wide.pk}/confirm/"

    assert outcomes(tainted) == ["ask", "ask", "ask"]
    assert "1 standing answer is not in force" in browser.get("/approvals/").text
    assert confirm in browser.get("/agents/").text

    assert [browser.post(confirm).status_code for _ in range(2)] == [302, 404]
    assert outcomes(tainted) == ["allow", "allow", "ask"]


def test_an_owner_who_is_no_approver_sees_it_and_cannot_confirm_it(wide, tainted, ada, ben):
    holders_set(target=tainted.agent.profile, codenames=[APPROVER_PERMISSION], wanted=[ben.user])
    Approval.objects.update(arguments=None)
    upgrade()

    assert "Answers to confirm" in browser_of(ada).get("/agents/").text
    assert browser_of(ada).post(f"/agents/exceptions/{wide.pk}/confirm/").status_code == 404
