"""What the result of a dispatcher or a script vouches for."""

import json

import pytest

from tests.gate.policy.flow.conftest import DOCS
from tests.support.registry import make_tool

KIM = "kim@example.com"
OURS = {"id": 1, "owner": "lee@example.org", "shared": [KIM]}
DISPATCH = {"kind": "dispatch", "tool": "tool", "arguments": "args", "server": "lab"}
BATCH = {"kind": "dispatch", "tool": "calls[].tool", "arguments": "calls[].args"}


@pytest.fixture(autouse=True)
def carriers(clean):
    make_tool("lab/call", "writes", reach="self", carries=DISPATCH)
    make_tool("lab/batch", carries=BATCH)
    for name, carries in [("call", DISPATCH), ("batch", BATCH), ("script", {"kind": "python", "argument": "code"})]:
        make_tool(f"lab/trusted_{name}", vouches="yes", records=DOCS, carries=carries)


def calls(*names):
    return {"calls": [{"tool": name} for name in names]}


@pytest.mark.parametrize(
    ("carrier", "arguments", "outcome"),
    [
        ("call", {"tool": "staff"}, "allow"),
        ("call", {"tool": "call", "args": '{"tool": "lab_staff"}'}, "allow"),
        ("call", {"tool": "staff", "args": '{"q": "\\u006bim@example.com"}'}, "ask"),
        ("trusted_call", {"tool": "web"}, "ask"),
        ("trusted_batch", calls("staff", "staff"), "allow"),
        ("trusted_batch", calls("staff", "web"), "ask"),
        ("trusted_batch", calls("staff", "search"), "ask"),
        ("trusted_batch", calls(), "ask"),
        ("batch", calls("staff", "staff"), "ask"),
        ("trusted_script", {"code": "call_tool('staff')"}, "ask"),
        ("trusted_call", {"tool": "trusted_script", "args": {"code": "call_tool('staff')"}}, "ask"),
    ],
)
def test_a_result_vouches_only_as_the_inner_tools_would(chat, carrier, arguments, outcome):
    chat.reads(carrier, KIM, **arguments)

    assert chat.outcome("send", to=KIM) == outcome


@pytest.mark.parametrize(
    ("carrier", "arguments", "outcome"),
    [
        ("call", {"tool": "docs"}, "allow"),
        ("trusted_call", {"tool": "web"}, "ask"),
        ("trusted_batch", calls("docs", "web"), "ask"),
        ("trusted_script", {"code": "call_tool('docs')"}, "ask"),
    ],
)
def test_records_are_read_only_from_a_single_inner_call(chat, carrier, arguments, outcome):
    chat.reads(carrier, items=[OURS], **arguments)

    assert (chat.outcome("append", doc=1), chat.outcome("send", to=KIM)) == (outcome, outcome)


def test_a_record_belongs_to_the_inner_tools_server(chat):
    make_tool("adapter/call", carries=DISPATCH)
    decision = chat.decide("adapter/call", {"tool": "docs"})
    chat.post(f"decisions/{decision['id']}/result", {"structuredContent": {"items": [OURS]}})

    assert chat.outcome("append", doc=1) == "allow"


def test_a_dispatched_error_shows_no_record(chat):
    text = json.dumps({"items": [OURS | {"shared": []}]})
    chat.reads("call", result={"isError": True, "content": [{"type": "text", "text": text}]}, tool="docs")

    assert chat.outcome("append", doc=1) == "ask"
