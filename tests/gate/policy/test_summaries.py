from gate.policy.model import Rule, Severity
from tests.support.engine import Bench, tool


def said(rules, arguments, **fields):
    verdict = Bench(tool("change", "writes", rules=rules, **fields)).decide("change", arguments)
    return [finding.message for finding in verdict.findings]


def test_every_rule_that_matches_names_its_loss():
    rules = (
        Rule("Deletes the rows {rows}", Severity.RECOVERABLE, {"rows": "*"}),
        Rule("Deletes the columns {columns}.", Severity.RECOVERABLE, {"columns": "*"}),
        Rule("Overwrites {path}"),
    )

    assert said(rules, {"rows": list("1234567"), "columns": ["B"], "path": "a/.."}) == [
        "Overwrites a/.. (it cannot be undone).",
        "Deletes the rows 1, 2, 3, 4, 5 and 2 more (it can be restored).",
        "Deletes the columns B (it can be restored).",
    ]


def test_a_rule_for_every_call_gives_way_when_its_own_arguments_are_absent():
    rules = (Rule("Deletes {name}"), Rule("Deletes what matches {selector}", when={"selector": "?*"}))

    assert said(rules, {"selector": "a=b"}) == ["Deletes what matches a=b (it cannot be undone)."]


def test_a_rule_that_names_no_argument_gets_the_calls_targets():
    assert said((Rule("Runs a wipe"),), {"paths": ["/a", "/b"]}, targets={"path": ["paths[]"]}) == [
        "Runs a wipe (path: /a and /b) (it cannot be undone)."
    ]
