import json

import pytest

from gate.policy.analyzers.inner_calls import MAX_CALLS, MAX_DEPTH
from gate.policy.model import Grant, Level, Rule, Tool
from tests.gate.policy.analyzers.support import decide, severity
from tests.support import engine


@pytest.mark.parametrize(
    "name", ["update", " update\n", "lab_update", "\tlab__update ", "lab.update", "mcp__lab__update"]
)
@pytest.mark.parametrize("written", [dict, json.dumps])
def test_the_inner_call_is_found_however_it_is_written(name, written):
    assert severity(decide("call", {"tool": name, "args": written({"deleted": True})})) == "recoverable"
    assert severity(decide("call", {"tool": name, "args": written({"name": '{"deleted": true}'})})) == "none"


@pytest.mark.parametrize("more", [{}, {"args": None}, {"args": ""}, {"args": "{}"}])
def test_inner_arguments_may_be_absent_and_the_inner_labels_count(more):
    verdict = decide("call", {"tool": "notes", **more})

    assert (verdict.outcome, verdict.labels["lab/notes"]) == ("allow", {"private"})


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({}, "invalid_name"),
        ({"tool": ["list"]}, "invalid_name"),
        ({"tool": "other/list"}, "invalid_name"),
        ({"tool": "list\0"}, "invalid_name"),
        ({"tool": "Update"}, "not_granted"),
        ({"tool": "update", "args": "{'purged': True}"}, "invalid_arguments"),
        ({"tool": "update", "args": '{"purged": true, "purged": false}'}, "invalid_arguments"),
        ({"tool": "update", "args": json.dumps('{"purged": true}')}, "invalid_arguments"),
        ({"tool": "update", "args": []}, "invalid_arguments"),
        ({"tool": "mail", "args": {"to": 1}}, "schema_mismatch"),
    ],
)
def test_an_inner_call_that_cannot_be_read_is_refused(arguments, reason):
    assert decide("call", arguments).reason == reason


@pytest.mark.parametrize(
    "more", [{"purged": True}, {"args": {"purged": False}, "purged": True}, {"arguments": '{"purged": true}'}]
)
def test_values_beside_the_inner_arguments_may_reach_the_tool(more):
    assert severity(decide("call", {"tool": "update", **more})) == "irreversible"
    assert severity(decide("batch", {"calls": [{"tool": "update", **more}]})) == "irreversible"


def test_values_beside_the_inner_arguments_may_also_be_ignored():
    assert severity(decide("call", {"tool": "update", "args": {"purged": True}, "purged": False})) == "irreversible"


def test_what_the_dispatcher_declares_or_the_inner_tool_does_not_take_stays_with_the_dispatcher():
    carries = {"kind": "dispatch", "tool": "tool", "arguments": "args"}
    runner = engine.tool("lab/run", schema={"properties": {"deleted": {"type": "boolean"}}}, carries=carries)

    assert severity(decide("run", {"tool": "update", "deleted": True}, more=[runner])) == "none"
    assert severity(decide("call", {"tool": "mail", "args": {"to": "a"}, "timeout": 5})) == "none"


def test_a_refusal_names_the_inner_call():
    verdict = decide("call", {"tool": "update", "args": {"purged": True}}, grants=[Grant("*", Level.WRITE)])

    assert verdict.reason == "level_too_low"
    assert verdict.findings[0].message.startswith("lab/call carries a call to lab/update.")


def test_a_name_that_really_starts_with_the_prefix_is_checked_under_both_meanings():
    more = [Tool("lab/lab_only"), Tool("lab/lab_list", rules=(Rule("Wipes"),))]

    assert severity(decide("call", {"tool": "lab_only"}, more=more)) == "none"
    assert severity(decide("call", {"tool": "lab_list"}, more=more)) == "irreversible"


def test_a_detached_call_carries_only_tools_that_may_run_detached():
    runner = engine.tool(
        "lab/later", background=True, carries={"kind": "dispatch", "tool": "tool", "arguments": "args"}
    )

    assert decide("later", {"tool": "list"}, more=[runner], background=True).reason == "background_not_allowed"


def test_nesting_is_followed_to_the_limit_and_refused_past_it():
    call = {"tool": "update", "args": {"purged": True}}
    for _ in range(MAX_DEPTH - 1):
        call = {"tool": "call", "args": json.dumps(call)}

    assert severity(decide("call", call)) == "irreversible"
    assert decide("call", {"tool": "call", "args": call}).reason == "invalid_arguments"


def test_a_batch_pairs_each_name_with_its_own_arguments():
    calls = [{"tool": "list", "args": {"purged": True}}, {"tool": "update", "args": {"deleted": True}}]

    assert severity(decide("batch", {"calls": calls})) == "recoverable"
    assert decide("batch", {"calls": calls * MAX_CALLS}).reason == "invalid_arguments"


def test_destructive_sql_takes_the_full_level():
    grants = [Grant("*", Level.WRITE)]

    assert decide("sql", {"sql": "SELECT 1"}, grants=grants).reason == "granted"
    assert decide("sql", {"sql": ["SELECT 1", "DROP TABLE t"]}, grants=grants).reason == "level_too_low"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["git", "reset", "--hard"], "irreversible"),
        (["bash", "-lc", "git reset --hard"], "irreversible"),
        (["git reset --hard"], "irreversible"),
        (["echo", "a; git reset --hard"], "none"),
        (["git", 1], "irreversible"),
        ({"run": "ls"}, "irreversible"),
        (None, "none"),
    ],
)
def test_a_command_may_be_a_list_of_words(command, expected):
    assert severity(decide("bash", {"command": command})) == expected
