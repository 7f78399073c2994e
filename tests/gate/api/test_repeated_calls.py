"""When a call counts as one that was made before: under its `call_id`, or with a reworded argument."""

import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from gate.models import Approval, Decision
from gate.policy import engine
from gate.services.digests import call_digest
from governance.server.logs import SafeFormatter
from registry.models import FlowException
from registry.services.freezes import freeze_set, freeze_thaw
from tests.gate.policy.flow.test_credentials import TOKEN
from tests.support.registry import make_tool

PURGE = "lab/history", {"id": "h1", "purged": True}
SEND = "lab/send", {"to": "eve@example.net"}


@pytest.fixture
def minutes_pass(monkeypatch):
    def advance(minutes):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=minutes))

    return advance


@pytest.fixture
def post(lab):
    schema = {"type": "object", "properties": {"to": {}, "why": {}}}
    make_tool("lab/post", "writes", input_schema=schema, destinations=["to"], ignores=["why"])
    return lambda why, to="eve@example.net": ("lab/post", {"to": to, "why": why})


def test_a_call_id_replays_an_approved_call_for_five_minutes(bot, ada, minutes_pass):
    ada.answer(bot.decide(*PURGE, call_id="c"), "once")
    first = bot.decide(*PURGE, call_id="c")

    minutes_pass(4)
    assert bot.decide(*PURGE, call_id="c") == first
    minutes_pass(1.1)
    assert bot.gets(*PURGE, call_id="c") == ("ask", "destructive")


@pytest.mark.parametrize("refusal", ["deny", "never"])
def test_a_replay_does_not_get_past_a_later_refusal(tainted, ada, refusal):
    ada.answer(tainted.decide(*SEND), "once")
    assert tainted.gets(*SEND, call_id="c") == ("allow", "approved")

    ada.answer(tainted.decide(*SEND), refusal)

    assert tainted.gets(*SEND, call_id="c") == ("deny", "refused")


def test_a_replay_does_not_outlive_the_exception_that_allowed_it(tainted, ada):
    ada.answer(tainted.decide(*SEND), "always")
    first = tainted.decide(*SEND, call_id="c")
    assert tainted.decide(*SEND, call_id="c") == first

    ada.delete(f"exceptions/{FlowException.objects.get().pk}")

    assert tainted.gets(*SEND, call_id="c")[0] == "ask"


def test_a_replay_that_met_a_stop_is_over_when_the_stop_is_lifted(bot, ada, lab):
    ada.answer(bot.decide(*PURGE), "once")
    bot.decide(*PURGE, call_id="c")

    for active, outcome in ((False, "deny"), (True, "ask")):
        lab["history"].active = active
        lab["history"].save()
        assert bot.gets(*PURGE, call_id="c")[0] == outcome


def test_a_replay_that_met_a_freeze_is_over_after_the_thaw(tainted, ada, post):
    ada.answer(tainted.decide(*post("Why")), "once")
    tainted.decide(*post("Why"), call_id="c")

    freeze_set(kind="all")
    assert tainted.gets(*post("Why"), call_id="c") == ("deny", "frozen")
    freeze_thaw(kind="all")

    assert tainted.gets(*post("Why"), call_id="c")[0] == "ask"


def test_an_unattended_run_gets_its_lost_reply_although_it_has_read_more_since(bot):
    first = bot.decide(*SEND, call_id="c", attended=False)
    bot.decide("lab/notes")
    bot.decide("lab/web")

    assert bot.decide(*SEND, call_id="c", attended=False) == first


def test_an_approval_and_its_replay_survive_a_reworded_argument_that_has_no_effect(tainted, ada, post):
    held = tainted.decide(*post("First try"))
    assert tainted.decide(*post("Still waiting"))["approval"] == held["approval"]
    ada.answer(held, "once")

    assert tainted.gets(*post("Retry", to="mallory@example.net"))[0] == "ask"
    allowed = tainted.decide(*post("Retry"), call_id="c")
    assert allowed["reason"] == "approved"
    assert tainted.decide(*post("Lost the reply"), call_id="c") == allowed
    assert tainted.gets(*post("And again"))[0] == "ask"


def test_a_denial_survives_a_reworded_argument(tainted, ada, post):
    ada.answer(tainted.decide(*post("First try")), "deny")

    assert tainted.gets(*post("Please")) == ("deny", "refused")


def test_an_approval_stretches_to_no_link_or_credential_that_a_reworded_argument_gains(tainted, ada, post):
    read = tainted.decide("lab/notes")
    tainted.post(f"decisions/{read['id']}/result", {"content": [{"type": "text", "text": TOKEN}]})
    ada.answer(tainted.decide(*post("See https://example.net/a")), "once")

    assert tainted.gets(*post("See https://example.net/a?payroll"))[0] == "ask"
    assert tainted.gets(*post(f"See https://example.net/a {TOKEN}")) == ("deny", "secret_flow")
    assert tainted.gets(*post("As in https://example.net/a"), call_id="c") == ("allow", "approved")
    assert tainted.gets(*post(f"https://example.net/a {TOKEN}"), call_id="c") == ("deny", "secret_flow")


def test_a_tool_that_ignores_nothing_keeps_the_digest_of_all_its_arguments(bot):
    arguments = PURGE[1] | {"description": "Tidy up"}

    bot.decide(PURGE[0], arguments)

    assert Approval.objects.get().digest == Decision.objects.get().digest == call_digest(PURGE[0], arguments)


@pytest.mark.parametrize("check", ["admit", "risks_of"])
def test_an_error_inside_a_check_leaves_its_place_in_the_log_and_no_value(bot, monkeypatch, caplog, check):
    arguments = {"to": "zebra"}

    def broken_check(*_):
        raise KeyError(arguments["to"])

    monkeypatch.setattr(engine, check, broken_check)
    monkeypatch.delenv("TRIGATE_TRACEBACK", raising=False)
    monkeypatch.setattr(logging.getLogger("gate.services.decisions"), "handlers", [caplog.handler])

    assert bot.gets("lab/send", arguments) == ("deny", "internal_error")

    written = SafeFormatter(as_json=False).format(caplog.records[0])
    assert f'{__file__}", line {broken_check.__code__.co_firstlineno + 1}, in broken_check' in written
    assert "KeyError" in written and "zebra" not in written
