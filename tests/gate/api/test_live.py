"""Waiting, races and crashes, against two real workers."""

import http.client
import json
import select
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.support.live import LiveGate

pytestmark = pytest.mark.live

POLICY = {
    "users": [{"name": "ada"}],
    "servers": [
        {
            "name": "lab",
            "vetted": True,
            "tools": [
                {"name": "notes", "labels": ["private"]},
                {"name": "web", "labels": ["untrusted"]},
                {"name": "save", "labels": ["writes"]},
                {
                    "name": "purge",
                    "labels": ["writes"],
                    "destructive": [{"severity": "irreversible", "says": "Purges"}],
                },
            ],
        }
    ],
    "profiles": [{"name": "all", "flow": "trifecta", "hold_seconds": 50, "grants": [{"tools": "*", "level": "full"}]}],
    "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
}


@pytest.fixture(scope="module")
def gate():
    with LiveGate(POLICY, workers=2) as running:
        running.key("bot")
        running.token("ada")
        yield running


def fresh():
    return uuid.uuid4().hex


def send(gate, body, path="/api/v1/decisions"):
    connection = http.client.HTTPConnection(urlsplit(gate.url).netloc, timeout=30)
    connection.request("POST", path, body, {"Authorization": f"Bearer {gate.key('bot')}"})
    return connection


def test_waiting_calls_hold_no_thread_and_resume_when_answered(gate):
    conversations = [fresh() for _ in range(16)]
    held = [gate.decide("lab/purge", {}, conversation) for conversation in conversations]
    waiting = [
        send(gate, json.dumps({"tool": "lab/purge", "conversation": each, "wait": 50})) for each in conversations
    ]

    assert gate.decide("lab/notes", {}, fresh())["outcome"] == "allow"
    for index, decision in enumerate(held):
        gate.answer(decision, "deny" if index % 2 else "once")

    assert [json.load(each.getresponse())["reason"] for each in waiting] == ["approved", "refused"] * 8


def test_a_hook_waits_for_the_answer_too(gate):
    event = {"hook_event_name": "PreToolUse", "session_id": fresh(), "tool_name": "mcp__lab__purge", "tool_input": {}}

    def hook(wait):
        return send(gate, json.dumps({"event": event, "wait": wait}), "/api/v1/hooks/claude-code")

    held = json.load(hook(0).getresponse())
    waiting = hook(50)
    assert (held["proceed"], select.select([waiting.sock], [], [], 1)[0]) == (False, [])
    gate.answer(held["decision"], "once")

    assert json.load(waiting.getresponse())["proceed"] is True


def test_an_unanswered_wait_returns_the_ask(gate):
    response = send(gate, json.dumps({"tool": "lab/purge", "conversation": fresh(), "wait": 0.2})).getresponse()

    assert json.load(response)["outcome"] == "ask"


def test_a_decision_passes_through_the_middleware(gate):
    response = send(gate, json.dumps({"tool": "lab/notes", "conversation": fresh()})).getresponse()

    assert (json.load(response)["outcome"], response.getheader("X-Frame-Options")) == ("allow", "DENY")


def test_an_approval_is_spent_once_and_no_label_is_lost_in_a_race(gate):
    with ThreadPoolExecutor(8) as pool:
        for conversation in [fresh() for _ in range(5)]:
            list(pool.map(gate.decide, ["lab/notes", "lab/web"], [{}] * 2, [conversation] * 2))
            held = list(pool.map(gate.decide, ["lab/save"] * 8, [{}] * 8, [conversation] * 8))
            assert len({decision["approval"]["id"] for decision in held}) == 1

            assert sorted(pool.map(gate.answer, held, ["once"] * 8)) == [200] + [409] * 7
            retried = pool.map(gate.decide, ["lab/save"] * 8, [{}] * 8, [conversation] * 8)
            assert sorted(decision["outcome"] for decision in retried) == ["allow"] + ["ask"] * 7


def test_an_oversize_call_is_refused_before_it_is_parsed(gate):
    response = send(gate, b"x" * (4 * 2**20 + 1)).getresponse()

    assert (response.status, json.load(response)) == (413, {"detail": "The request is larger than 4 MiB."})


def test_labels_and_approvals_outlive_a_crash(gate):
    conversation = fresh()
    held = [gate.decide(name, {}, conversation) for name in ("lab/notes", "lab/web", "lab/save")][-1]

    gate.stop(crash=True)
    gate.start()

    assert gate.decide("lab/save", {"n": 1}, conversation)["outcome"] == "ask"
    assert gate.answer(held, "once") == 200
    assert gate.decide("lab/save", {}, conversation)["reason"] == "approved"
