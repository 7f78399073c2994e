"""The meter, under a clock that only the test moves."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from gate import sql
from gate.services import rates
from gate.services.callers import caller_for_key
from registry.services.credentials import agent_key_issue
from tests.support.registry import make_agent, make_profile


@pytest.fixture
def meter(db, monkeypatch):
    """`meter(at)` makes a call of an agent with two a minute, and gives the seconds that it is told to wait."""
    caller = caller_for_key(agent_key_issue(agent=make_agent(profile=make_profile(calls_per_minute=2))))
    start, clock = datetime.now(UTC).replace(microsecond=0), SimpleNamespace(seconds=0)
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=clock.seconds))
    monkeypatch.setattr(rates, "_refused", {})

    def call(at, *, began=None):
        clock.seconds = at
        try:
            with sql.writing():
                rates.rate_charge(caller, start + timedelta(seconds=at if began is None else began))
        except rates.RateLimitedError as refusal:
            return refusal.retry_after
        return 0

    return call


def test_a_call_that_was_overtaken_on_its_way_to_the_lock_waits_no_longer_than_any_other(meter):
    assert [meter(1), meter(1)] == [0, 0]

    assert meter(1, began=0) == meter(1)


def test_a_call_that_was_overtaken_is_not_refused_while_there_is_room(meter):
    assert [meter(20), meter(20, began=0)] == [0, 0]


def test_a_retry_passes_after_the_time_that_was_named_and_not_before(meter):
    at = 0
    assert [meter(at), meter(at)] == [0, 0]
    for _ in range(4):
        wait = meter(at)
        at += wait

        assert 1 <= wait <= 30
        assert [meter(at - 1), meter(at)] == [1, 0]
