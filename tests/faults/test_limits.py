"""A real server, whose worker may take only so much more memory than it has at rest."""

import json
import resource
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack

import httpx
import psutil
import pytest

from gate.http.approval_wait import MAX_WAITING_EACH
from tests.faults.crowd import POLICY
from tests.faults.load import web_workers
from tests.support.live import LiveGate
from tests.support.requirements import require

pytestmark = [pytest.mark.live, pytest.mark.once]

MIB = 2**20
HEADROOM = 400 * MIB


@pytest.fixture(scope="module")
def gate():
    require(hasattr(resource, "prlimit"), "needs prlimit")
    with LiveGate(POLICY) as gate:
        gate.decide("lab/read")
        [worker] = web_workers(gate)
        cap = worker.memory_info().data + HEADROOM
        worker.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        yield gate
        assert web_workers(gate) == [worker]
        assert "MemoryError" not in gate.log()


def post(gate, path, content, secret=None):
    return gate.http.post(path, content=content, headers={"Authorization": f"Bearer {secret or gate.key()}"})


def padded(before, after, size):
    return before + b" " * (size - len(before) - len(after)) + after


def call_of(size):
    return padded(b'{"tool": "lab/read", "arguments": {"text": "', b'"}}', size)


def result_path(gate):
    return f"/api/v1/decisions/{gate.decide('lab/read')['id']}/result"


def begun(gate, path, length, secret):
    """A connection that has sent its headers and one byte."""
    connection = socket.create_connection(("127.0.0.1", gate.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {secret}\r\nContent-Length: {length}"
    connection.sendall(f"{head}\r\n\r\n{{".encode())
    return connection


def test_a_call_may_be_4_mib_and_no_more(gate):
    assert post(gate, "/api/v1/decisions", call_of(4 * MIB)).json()["outcome"] == "allow"

    for path in ("/api/v1/decisions", "/api/v1/prompts", "/mcp"):
        for content in (call_of(4 * MIB + 1), iter([b" " * MIB] * 5)):
            refusal = post(gate, path, content)
            assert (refusal.status_code, "larger than 4 MiB" in refusal.text) == (413, True)


def test_a_result_may_be_32_mib_and_no_more(gate):
    path, parts = result_path(gate), (b'{"content": [{"type": "text", "text": "', b'"}]}')

    assert post(gate, path, padded(*parts, 32 * MIB)).status_code == 200
    refusal = post(gate, path, padded(*parts, 32 * MIB + 1))
    assert (refusal.status_code, refusal.json()["detail"]) == (413, "The request is larger than 32 MiB.")


@pytest.mark.parametrize(("depth", "status"), [(64, 200), (65, 400), (400_000, 400)])
def test_a_call_may_be_nested_64_deep(gate, depth, status):
    nested = b"[" * (depth - 2) + b"]" * (depth - 2)

    response = post(gate, "/api/v1/decisions", b'{"tool": "lab/read", "arguments": {"x": %s}}' % nested)

    assert (response.status_code, "more than 64 levels" in response.text) == (status, status == 400)


@pytest.mark.parametrize("value", [b"{},", b"[],", b'"ab",'])
def test_a_result_that_would_swell_in_memory_is_refused_unparsed(gate, value):
    swelling = b'{"content": [], "structuredContent": {"x": [%s0]}}' % (value * (31 * MIB // len(value)))

    refusal = post(gate, result_path(gate), swelling)

    assert (refusal.status_code, "The JSON holds more than" in refusal.text) == (400, True)


def test_more_large_bodies_than_fit_in_memory_take_turns(gate):
    body = padded(b'{"tool": "lab/read"', b"}", 4 * MIB)

    with ThreadPoolExecutor(100) as senders:
        statuses = Counter(senders.map(lambda _: post(gate, "/api/v1/decisions", body).status_code, range(150)))

    assert set(statuses) <= {200, 503} and statuses[200] >= 10


@pytest.mark.parametrize("path", ["/api/v1/decisions", "/api/v1/prompts", "/access/v1/evaluation", "/mcp"])
def test_a_large_body_with_no_valid_key_is_refused_before_it_is_sent(gate, path):
    with begun(gate, path, 4 * MIB, "wrong") as connection:
        assert connection.recv(4096).startswith(b"HTTP/1.1 401 ")


def test_slow_senders_hold_no_thread(gate):
    with ExitStack() as stack:
        for path in ["/api/v1/decisions", "/api/v1/prompts", "/mcp", "/sign-in/"] * 10:
            stack.enter_context(begun(gate, path, 1000, gate.key())).setblocking(False)

        assert gate.decide("lab/read")["outcome"] == "allow"
        assert gate.http.get("/healthz", timeout=9).status_code == 200


def test_a_flood_is_refused_while_others_are_served(gate):
    key, call = gate.key("flood"), json.dumps({"tool": "lab/read"})
    began = time.monotonic()

    with ThreadPoolExecutor(30) as flooders:
        flood = [flooders.submit(post, gate, "/api/v1/decisions", call, key) for _ in range(120)]
        assert {gate.decide("lab/read")["outcome"] for _ in range(10)} == {"allow"}

    refusals = [each.result() for each in flood if each.result().status_code != 200]
    assert 2 <= len(flood) - len(refusals) <= 3 + (time.monotonic() - began) // 30
    for refusal in refusals:
        assert refusal.status_code == 429 and "2 calls a minute" in refusal.text
        assert 1 <= int(refusal.headers["Retry-After"]) <= 30


def test_a_call_that_finds_no_room_to_wait_gets_its_ask_at_once(gate):
    call = {"tool": "lab/purge", "conversation": "crowded", "wait": 50}
    headers, limits = {"Authorization": f"Bearer {gate.key()}"}, httpx.Limits(max_connections=None)
    crowd = MAX_WAITING_EACH + 1
    with (
        httpx.Client(base_url=gate.url, headers=headers, limits=limits, timeout=60, trust_env=False) as http,
        ThreadPoolExecutor(crowd) as callers,
    ):
        calls = [callers.submit(http.post, "/api/v1/decisions", json=call) for _ in range(crowd)]
        gate.answer(next(as_completed(calls)).result().json(), "deny")

    assert Counter(each.result().json()["reason"] for each in calls) == {"destructive": 1, "refused": crowd - 1}
