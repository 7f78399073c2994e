from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from django_q.models import Task

from gate.audit import verification
from gate.audit.retention import ERASED, arguments_erase
from gate.audit.seals import log_seal
from gate.audit.tasks import expired_rows_prune, log_seal_task, retention_task
from gate.audit.verification import log_verify
from gate.models import Approval, Decision, Seal
from registry.models import SignInLink
from registry.services.credentials import sign_in_link_issue
from tests.gate.audit.support import logged, problems, sql
from tests.support.agents import PersonClient


@pytest.fixture
def days_pass(monkeypatch):
    def advance(days):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))

    return advance


def everything_stored():
    return repr([*Decision.objects.values(), *Approval.objects.values()])


def test_arguments_go_with_all_that_quotes_them_and_the_chain_still_verifies(bot, owner, days_pass):
    bot.new_conversation("lab/notes")
    page = bot.decide("lab/web", {"query": "zebra"})
    bot.post(f"decisions/{page['id']}/result", {"content": [{"type": "text", "text": "ask zebra@example.net"}]})
    held = [bot.decide("lab/send", {"to": "zebra@example.net"}), bot.decide("lab/purge", {"id": "zebra"})]
    assert PersonClient(owner).answer(held[0], "conversation") == 200
    assert "zebra" in held[1]["message"]
    days_pass(31)
    recent = bot.decide("lab/notes", {"page": "giraffe"})

    assert (log_seal_task(), retention_task().split()[-1]) == ("Sealed 5.", "6.")

    assert "zebra" not in everything_stored()
    assert Decision.objects.get(id=recent["id"]).arguments == {"page": "giraffe"}
    purge = Decision.objects.get(id=held[1]["id"])
    assert (purge.outcome, purge.destructive) == ("ask", {"severity": "irreversible", "summary": ERASED})
    assert purge.basis["rules"]
    report = log_verify()
    assert (report.problems, report.erased, arguments_erase()) == ([], 4, 0)


def test_erased_calls_can_still_be_looked_at(bot, owner, administrator, client, days_pass):
    held = bot.decide("lab/purge", {"id": "zebra"})
    log_seal()
    days_pass(31)
    arguments_erase()
    client.force_login(administrator)
    approval, ada = held["approval"]["id"], PersonClient(owner)

    assert ada.get(f"decisions/{held['id']}").json()["arguments"] is None
    assert ada.get(f"approvals/{approval}").json()["arguments"] is None
    for path in (f"/approvals/{approval}/", f"/admin/gate/decision/{Decision.objects.get().pk}/change/"):
        assert ERASED in client.get(path).text


@pytest.mark.parametrize(("retention", "days"), [(30, 29), (0, 5000)])
def test_nothing_is_erased_before_its_time(bot, settings, days_pass, retention, days):
    settings.TRIGATE_RETENTION_DAYS = retention
    bot.decide("lab/purge", {"id": "zebra"})
    log_seal()
    days_pass(days)

    assert arguments_erase() == 0


def test_an_erasure_cannot_be_forged_or_brought_forward(bot):
    logged(bot)
    log_seal()
    Seal.objects.update(erased_at=timezone.now(), remains=bytes(12))
    sql("UPDATE gate_decision SET arguments = NULL, message = %s", ERASED)
    forged, early = problems()
    assert "erasure that Trigate did not make" in forged
    assert "erased before their time" in early

    Seal.objects.update(erased_at=None, newest_at=timezone.now() - timedelta(days=99))
    assert arguments_erase() == 0


def test_an_edit_is_found_whether_it_came_before_or_after_the_erasure(bot, days_pass):
    before, after, _ = logged(bot, 3)
    log_seal()
    sql("UPDATE gate_decision SET findings = '[1]' WHERE sequence = %s", before)
    days_pass(31)
    assert arguments_erase() == 3
    sql("UPDATE gate_decision SET arguments = '{}' WHERE sequence = %s", after)

    first, second = problems()

    assert first.startswith(f"Decision {before} ") and "by the time that its arguments were erased" in first
    assert second.startswith(f"Decision {after} ") and "was edited" in second


def test_an_erasure_during_a_verification_raises_no_alarm(bot, days_pass, monkeypatch):
    logged(bot)
    log_seal()
    read_earlier = list(Seal.objects.all())
    monkeypatch.setattr(verification, "_seals", lambda: read_earlier)
    days_pass(31)

    assert (arguments_erase(), problems()) == (1, [])


def test_only_what_has_served_is_pruned(owner, days_pass):
    def add(name):
        sign_in_link_issue(user=owner)
        Session.objects.create(session_key=name, expire_date=timezone.now() + timedelta(days=1))
        Task.objects.create(id=name, name=name, started=timezone.now(), stopped=timezone.now(), success=False)

    add("old")
    days_pass(8)
    add("new")

    assert expired_rows_prune() == 3
    assert (Session.objects.get().pk, Task.objects.get().pk, SignInLink.objects.count()) == ("new", "new", 1)
