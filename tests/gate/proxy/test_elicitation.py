from gate.models import Decision, WorkerMessage
from gate.proxy import elicitation
from registry.services.credentials import agent_key_issue
from tests.gate.proxy.clients import MODERN, messages_in, text_of
from tests.gate.proxy.lab_server import FORM
from tests.support.live import eventually
from tests.support.registry import make_agent

FORMS = {"elicitation": {}}
ADA, NO, UNANSWERED = {"action": "accept", "content": {"name": "Ada"}}, {"action": "decline"}, {"action": "cancel"}


def answered(client, asked, answer=ADA, **arguments):
    responses = dict.fromkeys(asked["inputRequests"], answer)
    state = asked["requestState"]
    return client.request(
        "tools/call", name="lab__ask", arguments=arguments, inputResponses=responses, requestState=state
    )


def test_a_legacy_client_is_asked_on_the_calls_stream_and_only_its_session_can_answer(lab):
    client, other = lab.client(capabilities=FORMS), lab.client(capabilities=FORMS)

    with client.stream(client.message("tools/call", name="lab__ask")) as response:
        heard = messages_in(response)
        question = next(heard)
        for sender, answer in ((other, NO), (client, ADA)):
            assert sender.post({"jsonrpc": "2.0", "id": question["id"], "result": answer}).status_code == 202

        assert (question["method"], question["params"]) == ("elicitation/create", FORM)
        assert next(heard)["result"]["structuredContent"] == {"answers": [ADA]}


def test_a_client_is_not_asked_in_a_mode_that_it_lacks(lab):
    unable = [
        (lab.client(), False),
        (lab.client(MODERN), False),
        (lab.client("2025-03-26", capabilities=FORMS), False),
        (lab.client(capabilities=FORMS), True),
        (lab.client(MODERN, capabilities=FORMS), True),
    ]
    for client, link in unable:
        (answer,) = client.call("lab__ask", link=link)["structuredContent"]["answers"]
        assert answer in (UNANSWERED, None) and client.notices == []


def test_a_modern_client_answers_in_rounds_while_the_call_is_decided_and_run_once(lab):
    client = lab.client(MODERN, capabilities=FORMS)

    first = client.call("lab__ask", times=2)
    second = answered(client, first, times=2)
    result = answered(client, second, NO, times=2)

    assert list(first["inputRequests"].values()) == [{"method": "elicitation/create", "params": FORM}]
    assert result["structuredContent"] == {"answers": [ADA, NO]}
    assert "no longer waiting" in text_of(answered(client, second, times=2))
    assert Decision.objects.count() == len(lab.calls("ask")) == 1
    assert not WorkerMessage.objects.exclude(ciphertext="").exists()


def test_a_request_state_serves_only_its_own_agent_conversation_and_call(lab):
    client = lab.client(MODERN, capabilities=FORMS)
    asked = client.call("lab__ask")
    other = lab.client(MODERN, key=agent_key_issue(agent=make_agent("other")))

    refusals = [
        answered(other, asked),
        answered(lab.client(MODERN, conversation="other"), asked),
        answered(client, asked, times=3),
        answered(client, asked | {"requestState": asked["requestState"] + "x"}),
    ]

    assert [refusal["code"] for refusal in refusals] == [-32602] * 4
    assert answered(client, asked)["structuredContent"] == {"answers": [ADA]}


def test_a_tool_withdrawn_between_rounds_gets_no_answer(lab):
    client = lab.client(MODERN, capabilities=FORMS)
    asked = client.call("lab__ask")
    lab.change(lab.rows["ask"], active=False)

    assert "not granted" in text_of(answered(client, asked))
    eventually(lambda: lab.journal.received("notifications/cancelled"))
    assert ADA not in [message.get("result") for message in lab.journal.noted("message")]


def test_a_question_that_nobody_answers_is_cancelled_and_leaves_no_result_behind(lab, monkeypatch):
    monkeypatch.setattr(elicitation, "ANSWER_SECONDS", 0.05)

    lab.client(MODERN, capabilities=FORMS).call("lab__ask")

    assert eventually(WorkerMessage.objects.first).ciphertext == ""
    assert UNANSWERED in [message.get("result") for message in lab.journal.noted("message")]
