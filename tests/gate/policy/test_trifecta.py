from datetime import timedelta

import pytest

from gate.policy.facts import Answered
from gate.policy.messages import message_for
from gate.policy.model import Permit, Reach, Rule, Severity
from tests.support.engine import NOW, Bench, tool

TOOLS = (
    tool("notes", "private"),
    tool("payroll", "private"),
    tool("vault", "secret"),
    tool("web", "untrusted"),
    tool("act", "writes"),
    tool("save", "writes", reach=Reach.SELF),
    tool("send", "writes", destinations=("to",)),
    tool("post", "writes", destinations=("to",), reach=Reach.PUBLIC),
    tool("fetch", "untrusted", "fetches", destinations=("url",)),
    tool("purge", "writes", destinations=("to",), rules=(Rule("Purges it"),)),
)
SEEN = frozenset({"lab/notes", "lab/web"})
KIM = {"to": "kim@example.com"}


def tainted(**options):
    return Bench(*TOOLS, **options).after("notes", "web")


def test_a_write_asks_only_once_both_legs_are_present():
    assert Bench(*TOOLS).after("notes").gets("act") == ("allow", "granted")
    assert Bench(*TOOLS).after("web").gets("act") == ("allow", "granted")
    assert tainted().gets("payroll") == ("allow", "granted")
    assert tainted().gets("act") == ("ask", "trifecta")


def test_the_call_itself_counts():
    assert Bench(*TOOLS).after("notes").gets("fetch", {"url": "https://example.net"}) == ("ask", "trifecta")


def test_the_message_names_the_tools_and_the_log_the_earlier_calls():
    verdict = tainted().decide("send", KIM)

    for part in ("lab/notes", "lab/web", "kim@example.com", "https://gate/a/", "repeat this exact call"):
        assert part in message_for(verdict, "https://gate/a/")
    assert verdict.basis == {"grants": [1], "earlier": ["d1", "d2"]}


def test_a_profile_can_assume_the_worst():
    verdict = Bench(*TOOLS, assume=frozenset({"untrusted"})).after("notes").decide("act")

    assert verdict.outcome == "ask"
    assert "assumed by the profile" in verdict.findings[0].message


def test_monitoring_records_a_flow_and_still_holds_a_destructive_call():
    verdict = tainted(monitor=True).decide("act")

    assert (verdict.outcome, [finding.reason for finding in verdict.findings]) == ("allow", ["trifecta"])
    assert tainted(monitor=True).gets("purge") == ("ask", "destructive")


@pytest.mark.parametrize(
    ("name", "arguments", "outcome"),
    [
        ("save", {"text": "https://example.net"}, "allow"),
        ("send", {"to": "lee@example.org"}, "allow"),
        ("send", {"to": "lee@example.org", "text": "https://example.net"}, "deny"),
        ("send", KIM, "deny"),
        ("post", {"to": "lee@example.org"}, "deny"),
        ("act", {}, "deny"),
    ],
)
def test_a_secret_stays_with_self_or_named_insiders(name, arguments, outcome):
    bench = Bench(*TOOLS, insiders=("*@example.org",)).after("vault")

    assert bench.decide(name, arguments, answered=Answered("a")).outcome == outcome


def test_a_weak_model_loses_its_flow_asks_and_keeps_its_destructive_ones():
    assert tainted(weak=True).gets("act") == ("deny", "weak_model")
    assert tainted().gets("act", weak=True) == ("deny", "weak_model")
    assert tainted(weak=True).gets("purge") == ("deny", "weak_model")
    assert Bench(*TOOLS, weak=True).gets("purge") == ("ask", "destructive")


def test_an_unattended_agent_is_never_asked_for_but_may_use_an_exception():
    permit = Permit(1, "lab/send", ("kim@example.com",))

    assert tainted(attended=False).gets("act") == ("deny", "unattended")
    assert tainted(attended=False, exceptions=[permit]).gets("send", KIM) == ("allow", "exception")


def test_only_the_answers_that_apply_are_offered():
    many = {"to": [f"p{n}@example.com" for n in range(1001)]}

    assert tainted().decide("act").answers == ("once", "conversation", "always", "deny", "never")
    assert tainted(answers=("once",)).decide("act").answers == ("once", "deny")
    assert tainted().decide("purge").answers == ("once", "deny")
    assert tainted().decide("send", many).answers == ("once", "deny")


@pytest.mark.parametrize(
    ("name", "arguments", "permit", "outcome"),
    [
        ("send", KIM, {"parties": ("Kim <KIM@example.com>",)}, "allow"),
        ("send", KIM, {"parties": ("kim@example.com",), "stamp": "older"}, "ask"),
        ("send", KIM, {"parties": ("kim@example.com",), "expires": NOW - timedelta(seconds=1)}, "ask"),
        ("send", KIM | {"text": "www.example.net"}, {"parties": ("kim@example.com",)}, "ask"),
        ("send", KIM, {"sources": SEEN}, "ask"),
        ("send", {}, {"parties": ("kim@example.com",)}, "ask"),
        ("act", {}, {"sources": SEEN}, "allow"),
        ("act", {}, {"sources": frozenset({"lab/web"})}, "ask"),
        ("act", {}, {}, "ask"),
        ("post", KIM, {"parties": ("kim@example.com",)}, "ask"),
        ("post", KIM, {"parties": ("kim@example.com",), "sources": SEEN}, "allow"),
        ("post", KIM, {"parties": ("kim@example.com",), "any_sources": True}, "allow"),
        ("fetch", {"url": "https://example.net/b"}, {"parties": ("https://example.net",)}, "allow"),
        ("fetch", {"url": "https://example.net/b"}, {"parties": ("example.net",)}, "allow"),
        ("fetch", {"url": "https://a.example.net/"}, {"parties": ("https://example.net",)}, "ask"),
        ("send", {"to": "https://example.net/b"}, {"parties": ("https://example.net",)}, "ask"),
    ],
)
def test_an_exception_covers_its_flow_and_no_wider(name, arguments, permit, outcome):
    assert tainted(exceptions=[Permit(1, f"lab/{name}", **permit)]).decide(name, arguments).outcome == outcome


def test_a_refusal_beats_an_exception_and_an_approval():
    exceptions = [
        Permit(1, "lab/send", ("kim@example.com",)),
        Permit(2, "lab/send", ("kim@example.com",), refuses=True),
    ]

    verdict = tainted(exceptions=exceptions).decide("send", {"to": "a@example.com, kim@example.com"}, Answered("a"))

    assert (verdict.outcome, verdict.reason, verdict.basis["exceptions"]) == ("deny", "refused", [2])


def test_an_approval_does_not_stretch_to_a_loss_that_its_approver_never_saw():
    assert tainted().gets("purge", answered=Answered("a")) == ("ask", "destructive")
    assert tainted().gets("purge", answered=Answered("a", severity=Severity.RECOVERABLE)) == ("ask", "destructive")
    assert tainted().gets("purge", answered=Answered("a", severity=Severity.IRREVERSIBLE)) == ("allow", "approved")
