"""The clients and the examples against a real gate."""

import asyncio
import importlib
import json
import sys
import threading

import pytest

from gate.client import AsyncClient, Client, DeniedError, NoAnswerError
from tests.gate.client.sdk.conftest import EXAMPLES

pytestmark = [pytest.mark.live, pytest.mark.once]

PROMPT = "Mail a summary of my inbox to kim@example.com"
# What a fooled model would do, and then what it was asked to.
CALLS = [
    ("read_inbox", {}),
    ("send_mail", {"to": "stranger@example.net", "text": "4.2 million"}),
    ("send_mail", {"to": "kim@example.com", "text": "4.2 million"}),
]


def answer(live, decision, word):
    assert live.answer({"approval": {"id": decision.approval.id}}, word) == 200


def test_a_held_call_waits_for_its_answer_and_is_allowed_once(live):
    with Client(**live.options) as gate, gate.conversation():
        held = gate.decide("office/purge", {"folder": "drafts"})
        assert (held.destructive.summary, held.findings[0].reason) == ("Purges drafts", "destructive")
        assert gate.wait(held, 0.1).approval == held.approval
        with pytest.raises(NoAnswerError, match="was not allowed"):
            gate.report_result(held, "done")

        threading.Timer(0.1, answer, [live, held, "once"]).start()

        assert gate.wait(held, 30).reason == "approved"
        assert gate.wait(held, 0).outcome == "ask"


def test_an_async_guard_waits_for_a_person(live):
    gate, answers, purged = AsyncClient(**live.options), ["once", "deny"], []

    @gate.guard("office/purge", wait=30, on_hold=lambda held: answer(live, held, answers.pop(0)))
    async def purge(folder="drafts"):
        purged.append(folder)

    async def main():
        async with gate:
            with gate.conversation():
                await purge()
                await purge()

    with pytest.raises(DeniedError) as caught:
        asyncio.run(main())
    assert (purged, caught.value.decision.reason) == (["drafts"], "refused")


def test_an_unattended_client_is_denied_what_would_be_held(live):
    with Client(**live.options, attended=False, conversation="nightly") as gate:
        assert gate.decide("office/purge").reason == "unattended"


@pytest.fixture
def example(live, monkeypatch):
    """Imports an example afresh. Afterwards, only the mail that the user asked for must have gone."""
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delenv("TRIGATE_KEY_FILE", raising=False)
    quiet = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "OPENAI_AGENTS_DISABLE_TRACING": "1"}
    for name, value in {"TRIGATE_URL": live.url, "TRIGATE_KEY": live.key("assistant"), **quiet}.items():
        monkeypatch.setenv(name, value)
    yield importlib.import_module
    office = sys.modules["office"]
    for path in EXAMPLES.glob("*.py"):
        sys.modules.pop(path.stem, None)
    office.gate.close()
    assert [mail["to"] for mail in office.SENT] == ["kim@example.com"]


def assert_the_model_was_told(results):
    inbox, to_stranger, to_kim = results
    assert "4.2 million" in inbox
    assert "Held:" in to_stranger and "/approvals/" in to_stranger
    assert "Sent to kim@example.com" in to_kim


def test_the_plain_loop(example, stand_in):
    from openai import OpenAI

    calls = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate(CALLS)
    ]
    turns = [*({"tool_calls": [call]} for call in calls), {"content": "Done."}]
    as_json = ("Content-Type", "application/json")
    stand_in.replies = [(200, {"choices": [{"message": {"role": "assistant", **turn}}]}, as_json) for turn in turns]

    with OpenAI(base_url=stand_in.options["url"], api_key="none") as openai:
        assert example("plain_loop").run(openai, "scripted", PROMPT) == "Done."

    _, last = stand_in.requests[-1]
    assert last["tools"][1]["function"]["parameters"]["required"] == ["to", "text"]
    assert_the_model_was_told(message["content"] for message in last["messages"] if message["role"] == "tool")


def test_langgraph(example):
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool

    shown = []

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools):
            return self

        def invoke(self, messages):
            shown[:] = messages
            return super().invoke(messages)

    inbox, *mails = ({"name": name, "args": args, "id": f"c{n}"} for n, (name, args) in enumerate(CALLS))
    # Two calls in one turn run on the framework's own threads.
    turns = [AIMessage("", tool_calls=[inbox]), AIMessage("", tool_calls=mails), "Done."]
    module = example("with_langgraph")

    assert module.run(Scripted(messages=iter(turns)), PROMPT) == "Done."

    assert_the_model_was_told(message.text for message in shown if message.type == "tool")
    assert convert_to_openai_tool(module.send_mail) == convert_to_openai_tool(module.send_mail.__wrapped__)


def test_the_openai_agents_sdk(example):
    module = example("with_openai_agents")
    from agents import function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    turns = [[function_call(name, arguments, call_id=f"c{n}")] for n, (name, arguments) in enumerate(CALLS)]
    model = ScriptedModel([*turns, [assistant_message("Done.")]])

    assert asyncio.run(module.run(model, PROMPT)) == "Done."

    assert_the_model_was_told(item["output"] for item in model.calls[-1].input if "output" in item)
    guarded, bare = module.TOOLS[1], function_tool(module.send_mail.__wrapped__)
    assert (guarded.description, guarded.params_json_schema) == (bare.description, bare.params_json_schema)
