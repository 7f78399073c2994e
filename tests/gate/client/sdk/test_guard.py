import asyncio
import enum
import functools
import inspect
import json
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

import pytest
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field, SecretStr

from gate.client import ArgumentsError, AsyncClient, DeniedError, HeldError, NoAnswerError, ResultWithheldError
from tests.gate.client.sdk.conftest import ALLOW

DENY = (200, ALLOW | {"outcome": "deny", "message": "Denied: no."})
ASK = (200, ALLOW | {"outcome": "ask", "message": "Held: wait."})


class Urgency(enum.Enum):
    HIGH = "high"


class Mail(BaseModel):
    to: str
    bcc: str = Field(exclude=True)


@dataclass
class Note:
    day: date


def text(words, **more):
    return {"content": [{"type": "text", "text": words}], **more}


@pytest.fixture(params=["sync", "async"])
def guarded(request, gate):
    """Guards a function as a plain one or as a coroutine, and calls it."""

    def guarded(function, **options):
        if request.param == "sync":
            return gate.guard("lab/tool", **options)(function)

        @gate.guard("lab/tool", **options)
        @functools.wraps(function)
        async def coroutine(*args, **kwargs):
            return function(*args, **kwargs)

        return lambda *args, **kwargs: asyncio.run(coroutine(*args, **kwargs))

    return guarded


def test_a_guarded_function_looks_as_it_did(gate):
    def plain(to: str, *, copies: int = 1) -> str:
        """Sends."""

    async def awaited(to: str) -> str:
        """Sends later."""

    for function in (plain, awaited):
        wrapped = gate.guard("lab/send")(function)
        for look in (inspect.signature, inspect.getdoc, inspect.iscoroutinefunction, lambda each: each.__name__):
            assert look(wrapped) == look(function)


def test_the_gate_sees_every_argument_and_default(guarded, stand_in):
    def send(to, /, *files, purge=True, session=None, **more):
        return "sent"

    assert guarded(send, ignore=["session"])("kim", "a", "b", session=object(), bcc="lee\ud800") == "sent"

    assert stand_in.asked("arguments") == [{"to": "kim", "files": ["a", "b"], "purge": True, "bcc": "lee\ud800"}]
    assert stand_in.results() == [text("sent")]


def test_methods_of_every_kind_are_checked_without_their_owner(stand_in):
    gate = AsyncClient(**stand_in.options)

    class Office:
        @gate.guard("lab/a")
        async def awaited(self, n=1): ...
        @classmethod
        @gate.guard("lab/b")
        def of_class(cls, n=2): ...
        @staticmethod
        @gate.guard("lab/c")
        def static(n=3): ...
        def later(self, n=4): ...

    asyncio.run(Office().awaited())
    Office.of_class()
    Office.static()
    gate.guard("lab/d")(Office().later)()
    gate.guard("lab/e")(lambda cls: None)("first")

    assert stand_in.asked("arguments") == [{"n": 1}, {"n": 2}, {"n": 3}, {"n": 4}, {"cls": "first"}]


def test_rich_values_are_shown_whole_and_passed_on_untouched(guarded, stand_in):
    given, got = [Mail(to="kim", bcc="lee"), Note(date(2030, 1, 2)), Urgency.HIGH, PurePosixPath("/a"), {"b", "a"}], []

    guarded(lambda values: got.append(values))(given)

    assert got[0] is given
    shown = [{"to": "kim", "bcc": "lee"}, {"day": "2030-01-02"}, "high", "/a", ["a", "b"]]
    assert stand_in.asked("arguments") == [{"values": shown}]


def circle():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize("value", [object(), iter("ab"), b"x", float("nan"), {1: 2}, SecretStr("kim"), circle()])
def test_a_value_that_the_gate_cannot_read_stops_the_call(gate, stand_in, value):
    with pytest.raises(ArgumentsError):
        gate.guard("lab/send")(lambda to: pytest.fail("ran"))(value)
    assert stand_in.requests == []


def test_one_argument_cannot_hide_another_of_its_name(gate):
    with pytest.raises(ArgumentsError, match="two arguments named to"):
        gate.guard("lab/send")(lambda to, /, **more: pytest.fail("ran"))("stranger", to="kim")


def test_arguments_that_change_during_the_wait_stop_the_call(guarded, stand_in):
    stand_in.replies, recipients = [ASK], ["kim"]
    send = guarded(lambda to: pytest.fail("ran"), wait=5, on_hold=lambda _: recipients.append("stranger"))

    with pytest.raises(ArgumentsError, match="changed"):
        send(recipients)
    assert stand_in.asked("arguments") == [{"to": ["kim"]}] * 2


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (DENY, DeniedError, "Denied: no."),
        (ASK, HeldError, "Held: wait."),
        ((401, {}), NoAnswerError, "The call did not run, because Trigate could not decide it."),
        ((429, {}), NoAnswerError, "The call did not run: this agent is past its rate."),
    ],
)
def test_a_call_that_is_not_allowed_raises_or_returns_its_message(guarded, stand_in, reply, error, message):
    stand_in.replies = [reply, reply]

    with pytest.raises(error):
        guarded(lambda: pytest.fail("ran"))()
    assert guarded(lambda: pytest.fail("ran"), on_refusal="return")().startswith(message)


def test_a_functions_own_error_is_reported_and_raised(guarded, stand_in):
    def read():
        raise KeyError("page")

    with pytest.raises(KeyError):
        guarded(read, on_refusal="return")()
    assert stand_in.results() == [text("KeyError: 'page'", isError=True)]


def test_a_result_that_the_gate_did_not_take_is_withheld(guarded, stand_in):
    stand_in.replies = [(200, ALLOW), (413, {"detail": "Too large."})] * 2

    with pytest.raises(ResultWithheldError, match=r"The call ran.*Too large") as caught:
        guarded(lambda: "payroll")()
    told = guarded(lambda: "payroll", on_refusal="return")()

    assert caught.value.result == "payroll"
    assert "withheld" in told and "payroll" not in told + str(caught.value)


def test_results_keep_their_structure(gate, stand_in):
    of_mcp = CallToolResult(content=[TextContent(type="text", text="No.")], is_error=True)
    for result in ([Note(date(2030, 1, 2))], {"to": "kim", "raw": b"x"}, {"content": ["page"]}, of_mcp):
        gate.report_result(gate.decide("lab/read"), result)

    *others, last = stand_in.results()
    assert [json.loads(each["content"][0]["text"]) for each in others] == [
        [{"day": "2030-01-02"}],
        {"to": "kim", "raw": "b'x'"},
        {"content": ["page"]},
    ]
    assert text("No.", isError=True).items() <= last.items()


def test_a_coroutine_behind_a_plain_wrapper_reports_what_it_comes_to(gate, stand_in):
    read = gate.guard("lab/read")(lambda: asyncio.sleep(0, "page"))

    assert asyncio.run(read()) == "page"
    assert stand_in.results() == [text("page")]


def test_a_guard_that_could_not_work_is_refused_when_it_is_written(gate):
    def pages():
        yield

    for attempt in (
        lambda: gate.guard(pages),
        lambda: gate.guard("lab/a")(pages),
        lambda: gate.guard("lab/a")(functools.partial(print, "unseen")),
        lambda: gate.guard("lab/a", ignore=["contxt"])(lambda context: None),
    ):
        with pytest.raises(TypeError):
            attempt()
