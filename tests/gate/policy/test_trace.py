from dataclasses import replace

import pytest

from gate.policy import engine
from gate.policy.admission import least_level
from gate.policy.facts import Facts
from gate.policy.model import Call, Grant, Level, Override, Rule
from gate.policy.trace import Check, trace_of
from tests.support.engine import Bench, tool


def traced(context, call):
    examination = engine.examine(call, context)
    return {each.check: each for each in trace_of(examination, engine.decide(examination, Facts()))}


def call_with_faults(faults):
    """A call that each of these checks would refuse."""
    schema = {"required": ["missing"]} if Check.SCHEMA in faults else {}
    saving = tool("save", "writes", schema=schema, has_changed=Check.DEFINITION in faults)
    grant = Grant("other/*" if Check.GRANT in faults else "*", Level.READ if Check.LEVEL in faults else Level.WRITE)
    context = Bench(saving, grants=[grant]).context
    if Check.FREEZE in faults:
        context = replace(context, agent=replace(context.agent, freezes=frozenset({("all", "")})))
    name = "no name" if Check.NAME in faults else "lab/save"
    return context, Call(name, [] if Check.ARGUMENTS in faults else {}, background=Check.BACKGROUND in faults)


@pytest.mark.parametrize("first", range(list(Check).index(Check.DESTRUCTIVE)))
def test_the_trace_has_the_order_in_which_admission_checks(first):
    trace = traced(*call_with_faults(list(Check)[first:]))

    later = len(Check) - first - 1
    assert [each.result for each in trace.values()] == ["passes"] * first + ["denies"] + ["not reached"] * later
    assert list(trace.values())[first].found


@pytest.mark.parametrize("granted", Level)
@pytest.mark.parametrize(
    ("arguments", "needed"), [({}, Level.READ), ({"post": 1}, Level.WRITE), ({"all": 1}, Level.FULL)]
)
def test_the_level_check_passes_from_the_level_that_the_arguments_need(granted, arguments, needed):
    api = tool(
        "api", overrides=(Override({"post": 1}, frozenset({"writes"})),), rules=(Rule("Purges", when={"all": 1}),)
    )

    level = traced(Bench(api, grants=[Grant("*", granted)]).context, Call("lab/api", arguments))[Check.LEVEL]

    assert level.result == ("passes" if granted >= needed else "denies")
    assert least_level(api) is Level.READ


@pytest.mark.parametrize(
    ("profile", "loss", "flow"),
    [
        ({}, "asks", "asks"),
        ({"monitor": True}, "asks", "recorded"),
        ({"denies_destructive": True}, "denies", "asks"),
        ({"attended": False}, "denies", "denies"),
        ({"weak": True}, "asks", "denies"),
    ],
)
def test_a_loss_and_a_flow_each_have_their_own_result(profile, loss, flow):
    purge = tool("purge", "writes", rules=(Rule("Purges"),))
    bench = Bench(purge, assume=frozenset({"private", "untrusted"}), **profile)

    trace = traced(bench.context, Call("lab/purge"))

    assert (trace[Check.DESTRUCTIVE].result, trace[Check.FLOW].result) == (loss, flow)
    assert "Purges" in trace[Check.DESTRUCTIVE].found
