import json

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from gate.client.bridge.pipes import LONGEST_LINE_BYTES
from tests.gate.client.conftest import KEY
from tests.gate.client.pipe import LEGACY, MODERN, Pipe
from tests.gate.client.stand_in import StandIn
from tests.support.live import eventually

pytestmark = [pytest.mark.live, pytest.mark.once]
both_eras = pytest.mark.parametrize("revision", [LEGACY, MODERN])


@pytest.fixture
def gate():
    with StandIn() as stand_in:
        yield stand_in


def bridged(url, revision, **env):
    return Pipe(revision, {"TRIGATE_URL": url, "TRIGATE_KEY": KEY, **env})


def text(answer):
    return answer["result"]["content"][0]["text"]


@both_eras
def test_a_slow_call_shows_progress_holds_nothing_up_and_can_be_cancelled(gate, revision):
    with bridged(gate.url, revision) as pipe:
        pipe.greet().start(1, "tools/call", name="wait")
        assert pipe.read()["params"]["progressToken"] == 1

        assert text(pipe.ask("tools/call", name="écho", arguments={"region": "日本\u2028\n"})) == "日本\u2028\n"
        pipe.send(method="notifications/cancelled", params={"requestId": 1})

        eventually(lambda: gate.cancelled)
        assert len(pipe.ask("tools/list")["result"]["tools"]) == 4
        assert pipe.close() == 0

    (headers,) = (headers for _, headers in gate.requests if "mcp-param-region" in headers or _ == "DELETE")
    assert (headers["mcp-protocol-version"], headers["authorization"]) == (revision, f"Bearer {KEY}")
    assert ("mcp-session-id" in headers) is (revision == LEGACY)


def test_questions_and_notices_reach_a_legacy_client(gate):
    with bridged(gate.url, LEGACY) as pipe:
        pipe.greet().start(1, "tools/call", name="ask")
        question = pipe.read()
        pipe.send(id=question["id"], result={"action": "accept", "content": {"name": "Ada"}})
        assert (question["method"], text(pipe.read())) == ("elicitation/create", "Ada")

        eventually(lambda: any(method == "GET" for method, _ in gate.requests))
        pipe.start(2, "tools/call", name="change")
        assert {pipe.read().get("method") for _ in range(2)} == {None, "notifications/tools/list_changed"}


def test_each_fault_gives_one_error_and_no_repeat_and_the_bridge_lives_on(gate):
    faults = [
        ("drop", "may have run"),
        (JSONResponse({"detail": "No."}, 401), "refused the key"),
        (JSONResponse({"detail": "No database."}, 503), "No database."),
        (JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Odd."}}, 400), "Odd."),
        (RedirectResponse("/elsewhere"), "redirect"),
        (HTMLResponse("<p>Welcome"), "Check TRIGATE_URL"),
    ]
    with bridged(gate.url, MODERN) as pipe:
        pipe.ask("tools/list")
        for gate.fault, cause in faults:
            gate.requests.clear()
            message = pipe.ask("tools/call", name="ask")["error"]["message"]
            assert cause in message and KEY not in message and len(gate.requests) == 1
        gate.fault = None
        assert "result" in pipe.ask("tools/list")


def test_a_gate_that_is_down_or_hung_is_named(gate, dead_url):
    gate.fault = "hang"
    for url, cause in [(dead_url, "Cannot reach Trigate"), (gate.url, "did not answer within 0.5 seconds")]:
        with bridged(url, MODERN, TRIGATE_TIMEOUT="0.5") as pipe:
            assert cause in pipe.ask("tools/list")["error"]["message"]
            assert pipe.close() == 0


def test_a_lost_session_is_opened_again_but_its_call_is_not_repeated(gate):
    with bridged(gate.url, LEGACY) as pipe:
        pipe.greet().ask("ping")
        eventually(lambda: any(method == "GET" for method, _ in gate.requests))
        gate.forget_sessions()

        assert "did not run" in pipe.ask("tools/call", name="écho")["error"]["message"]
        assert gate.calls == []
        assert text(pipe.ask("tools/call", name="écho", arguments={"region": "eu"})) == "eu"

        gate.forget_sessions()
        assert "result" in pipe.ask("tools/list")


def test_bad_lines_are_refused_and_a_batch_is_answered_as_one(gate):
    with bridged(gate.url, "2025-03-26") as pipe:
        for line, code in [(b"{", -32700), (b"\xff", -32700), (b"[]", -32600), (b"0" * LONGEST_LINE_BYTES * 2, -32600)]:
            pipe.write(b"\r\n" + line)
            assert pipe.read()["error"]["code"] == code

        pipe.greet().write(json.dumps([{"jsonrpc": "2.0", "id": each, "method": "ping"} for each in (1, 2)]).encode())
        assert sorted(answer["id"] for answer in pipe.read()) == [1, 2]


def test_closing_the_input_drops_a_waiting_call_but_answers_a_script(gate):
    with bridged(gate.url, MODERN) as pipe:
        pipe.start(1, "tools/call", name="wait")
        pipe.read()
        assert pipe.close() == 0
        eventually(lambda: gate.cancelled)

    with bridged(gate.url, MODERN) as pipe:
        pipe.start(1, "tools/call", name="ask-nobody", arguments={"region": "eu"})
        assert (pipe.close(), text(pipe.read())) == (0, "eu")
