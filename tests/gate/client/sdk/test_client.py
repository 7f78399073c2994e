"""The clients against a stand-in that fails in each way that a network can."""

import asyncio
import contextvars
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

import gate.client as package
from gate.client import AsyncClient, Client, ClientError, NoAnswerError, RateLimitedError
from tests.gate.client.sdk.conftest import ALLOW, HANG_UP, KEY, SILENCE
from tests.support.live import free_port


@pytest.fixture(params=["sync", "async"])
def decide(request, stand_in, monkeypatch):
    monkeypatch.setattr("gate.client.sdk.exchanges._RETRY_PAUSES", (0, 0))

    def decide(**options):
        if request.param == "async":
            return asyncio.run(AsyncClient(**stand_in.options | options).decide("lab/notes"))
        with Client(**stand_in.options | options) as client:
            return client.decide("lab/notes")

    return decide


def test_the_package_loads_the_client_only_when_asked_and_never_django():
    script = (
        "import sys, gate.client; assert not {'httpx2', 'gate.client.sdk'} & set(sys.modules);"
        "from gate.client import *; assert 'django' not in sys.modules; print(Client.__name__)"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Client\n"
    assert not hasattr(package, "Clint")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, b"<html>"), "did not answer as Trigate"),
        ((200, []), "did not answer as Trigate"),
        ((200, {"outcome": "allow"}), "did not answer as Trigate"),
        ((200, ALLOW | {"outcome": "maybe"}), "did not answer as Trigate"),
        ((202, ALLOW), "HTTP 202"),
        ((307, ALLOW, ("Location", "/api/v1/decisions")), "redirect"),
        ((401, {"detail": "No."}), "refused the key"),
        ((400, {"detail": f"You sent Bearer {KEY}"}), r"You sent Bearer \[the key\]"),
        ((500, b""), "HTTP 500"),
    ],
)
def test_anything_but_a_decision_raises_without_a_retry_or_the_key(decide, stand_in, reply, words):
    stand_in.replies = [reply]

    with pytest.raises(NoAnswerError, match=words) as caught:
        decide()

    assert len(stand_in.requests) == 1
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(caught.value)


def test_a_gate_that_is_down_or_silent_raises(decide, stand_in):
    stand_in.replies = [SILENCE]

    with pytest.raises(NoAnswerError, match="Cannot reach"):
        decide(url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(NoAnswerError, match=r"did not answer within 0\.3 seconds"):
        decide(timeout=0.3)


def test_a_lost_reply_is_asked_for_again_under_the_same_id(decide, stand_in):
    stand_in.replies = [HANG_UP, (503, {"detail": "No database."})]

    assert decide().allowed
    assert decide().allowed

    first, second, third, another_call = stand_in.asked("call_id")
    assert first == second == third != another_call


def test_retries_end(decide, stand_in):
    stand_in.replies = [HANG_UP] * 5

    with pytest.raises(NoAnswerError, match="ended before an answer"):
        decide()
    assert len(stand_in.requests) == 3


def test_a_report_that_may_have_arrived_is_not_repeated(gate, stand_in):
    stand_in.replies = [HANG_UP]

    with pytest.raises(NoAnswerError):
        gate.report_prompt("Hello")
    assert len(stand_in.requests) == 1


def test_a_rate_limit_says_when_to_come_back(decide, stand_in):
    stand_in.replies = [(429, {"detail": "Too fast."}, ("Retry-After", "7"))]

    with pytest.raises(RateLimitedError) as caught:
        decide()
    assert caught.value.retry_after == 7


def test_only_a_proxy_that_is_asked_for_is_used(decide, stand_in, monkeypatch):
    closed = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setattr("gate.client.settings.Settings.is_local", False)
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, closed)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)

    assert decide()
    assert decide(url=closed, proxy=stand_in.options["url"])
    assert [path for path, _ in stand_in.requests] == ["/api/v1/decisions", f"{closed}/api/v1/decisions"]


def test_only_an_allowance_is_true_and_no_repr_holds_the_key(gate, stand_in):
    stand_in.replies = [(200, ALLOW | {"outcome": outcome}) for outcome in ("allow", "ask", "deny")]

    decisions = [gate.decide("lab/notes") for _ in range(3)]

    assert [bool(decision) for decision in decisions] == [True, False, False]
    assert KEY not in repr([gate, vars(gate), decisions, gate.guard("lab/notes")])


def test_each_task_and_thread_keeps_its_own_conversation(stand_in):
    blocking, awaited = Client(**stand_in.options), AsyncClient(**stand_in.options)

    async def talk(name):
        with awaited.conversation(name):
            await awaited.decide(name)
            await asyncio.create_task(awaited.decide(name))
            await asyncio.to_thread(blocking.decide, name)

    async def main():
        async with awaited:
            await asyncio.gather(*map(talk, "abcd"))

    asyncio.run(main())

    assert stand_in.asked("conversation") == stand_in.asked("tool")
    assert sorted(stand_in.asked("tool")) == sorted("abcd" * 3)


def test_a_thread_that_lost_its_conversation_is_refused(gate, stand_in):
    gate.decide("lab/notes")
    with gate.conversation() as name, ThreadPoolExecutor(1) as pool:
        lost = pool.submit(gate.decide, "lab/send")
        pool.submit(contextvars.copy_context().run, gate.decide, "lab/send").result()
        pool.submit(gate.decide, "lab/send", conversation="other").result()

    with pytest.raises(ClientError, match="outside them"):
        lost.result()
    assert stand_in.asked("conversation") == ["", name, "other"]


def test_waiting_does_not_hammer_a_gate_that_answers_at_once(gate, stand_in):
    stand_in.replies = [(200, ALLOW | {"outcome": "ask"})] * 50

    assert gate.wait(gate.decide("lab/purge"), 0.2).outcome == "ask"
    assert len(stand_in.requests) <= 3
