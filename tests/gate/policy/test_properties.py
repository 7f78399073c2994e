"""The engine's promises, on generated policies and calls."""

from hypothesis import given
from hypothesis import strategies as st

from gate.policy.facts import Answered
from gate.policy.messages import message_for
from gate.policy.model import Grant, Level, Override, Permit, Reach, Rule, Severity
from tests.support.engine import Bench, tool

NAMES = ["lab/a", "lab/b", "lab/c", "crm/a"]
LABELS = ["private", "untrusted", "writes", "secret", "privileged", "fetches"]
PARTIES = ["kim@example.com", "lee@example.org", "https://example.net/a", "general"]

names = st.sampled_from(NAMES)
scalars = (
    st.none() | st.booleans() | st.integers() | st.text(max_size=12) | st.sampled_from([*PARTIES, "/w/a", "/w/../a"])
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)
arguments = st.dictionaries(st.sampled_from(["to", "path", "flag", "text"]), values, max_size=4)
calls = st.lists(st.tuples(names, arguments), min_size=1, max_size=8)
rules = st.builds(Rule, st.just("Loses {path}"), st.sampled_from(Severity), st.sampled_from([{}, {"flag": True}]))
overrides = st.builds(Override, st.just({"path": "/w/*"}), st.none(), st.sampled_from(Reach))
grants = st.lists(
    st.builds(
        Grant,
        st.sampled_from(["*", "lab/*", *NAMES]),
        st.sampled_from(Level),
        st.sampled_from([{}, {"path": ["/w"]}]),
    ),
    max_size=4,
)
permits = st.lists(
    st.builds(
        Permit,
        id=st.integers(1, 9),
        tool=names,
        parties=st.lists(st.sampled_from(PARTIES), max_size=4).map(tuple),
        sources=st.none() | st.frozensets(names),
        any_sources=st.booleans(),
    ),
    max_size=6,
)
profiles = st.fixed_dictionaries(
    {
        "monitor": st.booleans(),
        "weak": st.booleans(),
        "attended": st.booleans(),
        "flow": st.sampled_from(["trifecta", "provenance"]),
    }
)


@st.composite
def registries(draw, rules=st.lists(rules, max_size=2)):  # noqa: B008
    return [
        tool(
            name,
            *draw(st.sets(st.sampled_from(LABELS), max_size=3)),
            reach=draw(st.sampled_from(Reach)),
            destinations=("to",),
            targets={"path": ["path"]},
            rules=tuple(draw(rules)),
            overrides=tuple(draw(st.lists(overrides, max_size=1))),
        )
        for name in NAMES
    ]


@given(registries(), grants, permits, profiles, calls)
def test_no_grant_means_no_call(tools, grants, permits, profile, calls):
    bench = Bench(*tools, grants=grants, exceptions=permits, **profile)
    for name, arguments in calls:
        verdict = bench.decide(name, arguments, Answered("a", severity=Severity.IRREVERSIBLE), permits)

        is_granted = any(grant.tools in ("*", name, name[:4] + "*") for grant in grants)
        assert (verdict.reason == "not_granted") is not is_granted
        assert is_granted or verdict.outcome == "deny"


@given(registries(), permits, profiles, calls)
def test_labels_never_shrink_and_grow_only_by_allowed_calls(tools, permits, profile, calls):
    def held(bench):
        return {(label, name, first) for label, tools in bench.sources.items() for name, first in tools.items()}

    bench = Bench(*tools, exceptions=permits, **profile)
    for name, arguments in calls:
        before = held(bench)
        verdict = bench.decide(name, arguments)

        assert held(bench) >= before
        if verdict.outcome == "allow":
            assert bench.context.tools[name].labels & {"private", "untrusted", "secret"} <= bench.sources.keys()


@given(registries(rules=st.just([Rule("Loses it")])), permits, profiles, calls)
def test_no_exception_ever_passes_a_destructive_call(tools, permits, profile, calls):
    bench = Bench(*tools, exceptions=permits, assume=frozenset({"private", "untrusted"}), **profile)
    for name, arguments in calls:
        verdict = bench.decide(name, arguments, permits=permits)

        assert verdict.outcome != "allow"
        assert set(verdict.answers) <= {"once", "deny"}


@given(registries(), grants, permits, profiles, calls)
def test_the_order_of_grants_and_exceptions_never_changes_an_outcome(tools, grants, permits, profile, calls):
    forward = Bench(*tools, grants=grants, exceptions=permits, **profile)
    backward = Bench(*tools, grants=grants[::-1], exceptions=permits[::-1], **profile)
    for name, arguments in calls:
        assert forward.decide(name, arguments).outcome == backward.decide(name, arguments).outcome


@given(registries(), grants, profiles, calls)
def test_no_arguments_break_a_check_or_a_message(tools, grants, profile, calls):
    bench = Bench(*tools, grants=grants, assume=frozenset({"private", "untrusted"}), **profile)
    for name, arguments in calls:
        verdict = bench.decide(name, arguments)

        assert verdict.reason != "internal_error"
        assert message_for(verdict, "https://gate/").isprintable()
