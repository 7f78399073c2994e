import json
import socket

import pytest

from gate.models import Approval, Decision
from gate.proxy import forward
from registry.services.credentials import agent_key_issue
from tests.gate.proxy.clients import ERAS, META, MODERN, messages_in, text_of
from tests.gate.proxy.lab_server import WHOLE
from tests.support.live import eventually
from tests.support.registry import make_agent

RESUME = "trigate__resume"


def taint(client):
    assert not client.call("lab__notes").get("isError") and not client.call("lab__web").get("isError")
    return client


def sent_on_a_socket(lab, client, message):
    body = json.dumps(message)
    headers = client.headers | {"host": "127.0.0.1", "content-length": len(body)}
    headers |= {"mcp-method": message["method"], "mcp-name": message["params"]["name"]}
    connection = socket.create_connection(("127.0.0.1", lab.web.port))
    lines = ["POST /mcp HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def test_results_and_errors_arrive_whole(lab):
    legacy, modern = lab.client(), lab.client(MODERN)

    assert legacy.call("lab__whole") == WHOLE
    result = modern.call("lab__whole")
    assert result["_meta"].pop(f"{META}serverInfo")["name"] == "trigate"
    assert result == WHOLE | {"resultType": "complete"}
    assert (
        legacy.call("lab__fail")
        == modern.call("lab__fail")
        == {"code": 17, "message": "It broke", "data": {"why": "rust"}}
    )
    assert modern.call("lab__fail", code=-32022)["code"] == -32603


def test_the_server_gets_what_was_checked_and_nothing_beside_it(lab):
    arguments, trace = {"text": "é \U0001f600", "n": 10**20, "none": None}, {"traceparent": "00-1-2-01"}
    meta = trace | {"sessionId": "s1", "x-codex-turn-metadata": {"cwd": "/home"}}

    lab.client().request("tools/call", name="lab__echo", arguments=arguments, Arguments={"n": 1}, _meta=meta)

    assert lab.calls("echo") == [{"name": "echo", "arguments": arguments, "_meta": trace}]
    assert [(each.door, each.tool, each.arguments) for each in Decision.objects.all()] == [
        ("gateway", "lab/echo", arguments)
    ]


def test_results_errors_prompts_and_resources_are_reported_to_the_conversation(lab, monkeypatch):
    reported = []
    monkeypatch.setattr(forward, "result_is_worth_reporting", lambda **_: True)
    monkeypatch.setattr(forward, "result_report", lambda result, **_: reported.append(json.dumps(result)))
    client = lab.client()

    client.call("lab__whole")
    client.call("lab__fail")
    client.request("prompts/get", name="lab__greet", arguments={"who": "Ada"})
    client.request("resources/read", uri="lab://readme")

    assert all(word in seen for word, seen in zip(["aGk=", "rust", "Hello, Ada", "Write to"], reported, strict=True))


def test_a_result_that_cannot_be_recorded_is_withheld_and_the_model_is_told_that_the_call_ran(lab, monkeypatch):
    monkeypatch.setattr(forward, "result_is_worth_reporting", lambda **_: True)
    monkeypatch.setattr(forward, "result_report", lambda **_: 1 / 0)

    result = lab.client().call("lab__whole")

    assert result["isError"] and text_of(result).startswith("The call has run") and len(result["content"]) == 1


def test_a_party_in_a_vouching_result_may_be_written_to(lab):
    lab.change(lab.agent.profile, flow="provenance")
    lab.change(lab.rows["send"], destinations=["to"])
    lab.change(lab.rows["readme"], vouches="yes")
    client = taint(lab.client())
    assert client.call("lab__send", to="ada@lab.example")["isError"]

    client.request("resources/read", uri="lab://readme")

    assert not client.call("lab__send", to="ada@lab.example").get("isError")
    assert client.call("lab__send", to="eve@lab.example")["isError"]


def test_a_task_counts_as_background_and_a_rate_is_explained_to_the_model(lab):
    client = lab.client()

    assert "background" in text_of(client.request("tools/call", name="lab__echo", task={}))
    lab.change(lab.rows["echo"], background=True)
    assert not client.request("tools/call", name="lab__echo", task={}).get("isError")
    assert lab.calls("echo") == [{"name": "echo", "arguments": {}}]
    lab.change(lab.agent.profile, calls_per_minute=1)
    client.call("lab__notes")
    assert "calls a minute" in text_of(client.call("lab__notes"))


def test_the_conversation_is_the_header_then_the_clients_id_then_the_default(lab):
    def conversation(header=None, **meta):
        lab.client(conversation=header).request("tools/call", name="lab__echo", _meta=meta)
        return Decision.objects.first().conversation.name

    assert conversation("named", sessionId="codex") == "named"
    assert conversation(sessionId="codex", threadId="thread") == "codex"
    assert conversation(**{"vscode.conversationId": "code"}) == "code"
    assert conversation() == conversation(sessionId=7) == ""
    assert lab.client(conversation="x" * 201).call("lab__echo")["code"] == -32602
    taint(lab.client())
    assert lab.client(MODERN).call("lab__send")["isError"]


def test_a_repeated_tool_use_id_is_decided_afresh(lab):
    client, call = lab.client(), {"name": "lab__purge", "_meta": {"claudecode/toolUseId": "toolu_1"}}
    held = client.request("tools/call", **call)
    assert held["isError"] and lab.pending().url in text_of(held) and RESUME in text_of(held)
    lab.answer("once")

    assert [client.request("tools/call", **call).get("isError") for _ in range(2)] == [None, True]
    assert len(lab.calls("purge")) == 1


def test_resume_runs_the_stored_call_once_it_is_approved_and_only_once(lab):
    client = lab.client(MODERN)
    client.call("lab__purge", history="h1")
    assert text_of(client.call(RESUME, approval=lab.pending().url)).startswith("Held")
    approval = lab.answer("once")

    assert client.call(RESUME, approval=approval, history="h2")["structuredContent"] == {"history": "h1"}
    assert "already been run" in text_of(client.call(RESUME, approval=approval))
    assert len(lab.calls("purge")) == 1


def test_racing_resumes_of_a_lasting_answer_run_the_call_once(lab, meanwhile):
    client = taint(lab.client())
    client.call("lab__send")
    approval = lab.answer("conversation")

    racers = [meanwhile(lab.client().call, RESUME, approval=approval) for _ in range(6)]

    assert sum(not racer.result().get("isError") for racer in racers) == len(lab.calls("send")) == 1


def test_resume_checks_again_and_serves_only_its_own_agent_and_conversation(lab):
    client = lab.client(conversation="one")
    client.call("lab__purge", n=1)
    refused = lab.answer("deny")
    client.call("lab__purge", n=2)
    approval = lab.answer("once")
    other = lab.client(key=agent_key_issue(agent=make_agent("other")), conversation="one")

    assert "refused" in text_of(client.call(RESUME, approval=refused))
    assert "no held call" in text_of(other.call(RESUME, approval=approval))
    assert "another conversation" in text_of(lab.client(conversation="two").call(RESUME, approval=approval))
    assert "Give the id" in text_of(client.call(RESUME, approval=7))
    lab.change(lab.agent.profile.grants.get(), tools="other/*")
    assert "not granted lab__purge" in text_of(client.call(RESUME, approval=approval))
    Approval.objects.update(expires_at=Approval.objects.get(pk=approval).created_at)
    assert "expired" in text_of(client.call(RESUME, approval=approval))
    assert lab.calls("purge") == []


def test_with_hold_seconds_a_call_waits_for_its_answer(lab, meanwhile):
    lab.change(lab.agent.profile, hold_seconds=50)
    for answer, is_error in (("once", None), ("deny", True)):
        waiting = meanwhile(lab.client().call, "lab__purge")
        lab.answer(answer)
        assert waiting.result().get("isError") is is_error
    lab.change(lab.agent.profile, hold_seconds=1)

    assert text_of(lab.client().call("lab__purge", other=True)).startswith("Held")
    assert len(lab.calls("purge")) == 1


@pytest.mark.parametrize("era", ERAS)
def test_a_client_that_has_gone_never_has_its_held_call_run(lab, era):
    lab.change(lab.agent.profile, hold_seconds=50)
    client = lab.client(era)
    with sent_on_a_socket(lab, client, client.message("tools/call", name="lab__purge")):
        lab.pending()
    lab.settle()

    lab.answer("once")

    assert not lab.client(conversation="later").call("lab__echo").get("isError")
    assert (Approval.objects.get().state, lab.calls("purge")) == ("approved", [])


def test_a_held_call_that_was_cancelled_never_runs(lab, meanwhile):
    lab.change(lab.agent.profile, hold_seconds=50)
    client = lab.client()
    call = client.message("tools/call", name="lab__purge")
    waiting = meanwhile(client.post, call)
    lab.pending()

    client.cancel(call)
    lab.answer("once")

    assert list(messages_in(waiting.result())) == []
    assert (Approval.objects.get().state, lab.calls("purge")) == ("approved", [])


def test_progress_passes_through_under_the_clients_token_and_only_then_is_there_a_stream(lab):
    for client in map(lab.client, ERAS):
        client.request("tools/call", name="lab__steps", _meta={"progressToken": 0})

        assert [each["params"] for each in client.notices] == [
            {"progressToken": 0, "progress": n, "total": 2} for n in (1, 2)
        ]
        assert (
            client.post(client.message("tools/call", name="lab__steps")).headers["content-type"] == "application/json"
        )
        wishful = client.message("tools/call", name="lab__steps", _meta={"progressToken": 0})
        assert "result" in client.post(wishful, {"accept": "application/json"}).json()


def test_hanging_up_cancels_the_call_on_its_server(lab):
    client = lab.client(MODERN)
    with sent_on_a_socket(lab, client, client.message("tools/call", name="lab__hang")):
        eventually(lambda: lab.calls("hang"))

    (notice,) = eventually(lambda: lab.journal.received("notifications/cancelled"))
    assert notice["params"]["requestId"] == lab.journal.received("tools/call")[0]["id"]


def test_a_legacy_cancellation_ends_its_own_sessions_call_and_no_other(lab, meanwhile):
    clients = [lab.client(), lab.client()]
    calls = [client.message("tools/call", name="lab__hang") for client in clients]
    first, second = (meanwhile(client.post, call) for client, call in zip(clients, calls, strict=True))
    eventually(lambda: len(lab.calls("hang")) == 2)

    clients[0].cancel(calls[0])

    assert calls[0]["id"] == calls[1]["id"] and list(messages_in(first.result())) == []
    assert len(eventually(lambda: lab.journal.received("notifications/cancelled"))) == 1 and not second.done()
    clients[1].cancel(calls[1])
