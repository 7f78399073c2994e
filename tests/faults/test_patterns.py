"""Each of these would run for hours if nothing bounded it."""

import re

import pytest
from jsonschema import Draft202012Validator

from gate.policy import conditions, schemas
from tests.support.engine import Bench, tool

BACKTRACKS = "^(a|aa)+$"
# The look-ahead keeps it from the engine that never backtracks.
STUBBORN = "^(?=a)(a|aa)+$"
ALMOST = "a" * 80 + "!"
DRAFT_7, DRAFT_2019 = "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema"


def doubling(keyword, last):
    steps = {f"n{n}": {keyword: [{"$ref": f"#/$defs/n{n + 1}"}] * 2} for n in range(40)}
    return {"$defs": {**steps, "n40": last}, "$ref": "#/$defs/n0"}


def with_pattern(pattern):
    return {
        "value": ({"properties": {"x": {"pattern": pattern}}}, {"x": ALMOST}),
        "name": ({"propertyNames": {"pattern": pattern}}, {ALMOST: 1}),
        "additional": ({"additionalProperties": False, "patternProperties": {pattern: {}}}, {ALMOST: 1}),
        "unevaluated": ({"unevaluatedProperties": False, "patternProperties": {pattern: {}}}, {ALMOST: 1}),
        "unevaluated in 2019": (
            {"$schema": DRAFT_2019, "unevaluatedProperties": False, "patternProperties": {pattern: {}}},
            {ALMOST: 1},
        ),
        "another draft": ({"properties": {"x": {"$schema": DRAFT_7, "pattern": pattern}}}, {"x": ALMOST}),
    }


ENDLESS = {
    **with_pattern(STUBBORN),
    "negated": ({"properties": {"x": {"not": {"pattern": STUBBORN}}}}, {"x": ALMOST}),
    "many, each slow": (
        {"properties": {"x": {"items": {"not": {"pattern": STUBBORN}}}}},
        {"x": ["a" * 22 + "!"] * 5000},
    ),
    "anyOf": (doubling("anyOf", {"type": "string"}), {}),
    "anyOf, quoting a large value": (doubling("anyOf", {"type": "string"}), {"x": "y" * 2**20}),
    "allOf": (doubling("allOf", {}), {}),
    "in another draft": ({"$schema": DRAFT_7, **doubling("allOf", {"$schema": DRAFT_2019})}, {}),
    "unrolled": ({"properties": {"x": {"pattern": "(?=a)((a{2000}){2000}){2000}"}}}, {"x": "a"}),
}


@pytest.mark.parametrize("case", ENDLESS)
def test_a_check_that_would_not_end_refuses_the_call(case):
    schema, arguments = ENDLESS[case]

    verdict = Bench(tool("act", schema=schema)).decide("act", arguments)

    assert (verdict.outcome, verdict.reason) == ("deny", "schema_mismatch")
    assert "too long to check" in verdict.findings[0].message


@pytest.mark.parametrize("case", with_pattern(BACKTRACKS))
def test_a_pattern_that_would_backtrack_gets_its_true_answer(case):
    schema, arguments = with_pattern(BACKTRACKS)[case]
    fitting = {"x": "aaaa"} if "x" in arguments else {"aaaa": 1}

    assert re.search("does not match|not allowed", schemas.mismatch(tool("act", schema=schema), arguments))
    assert schemas.mismatch(tool("act", schema=schema), fitting) == ""


def test_large_honest_calls_fit():
    cell = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^\w+$"}]}
    properties = {"rows": {"items": {"items": cell}}, "file": {"pattern": "^[A-Za-z0-9+/]*={0,2}$"}}
    sheet = tool("act", schema={"properties": properties})

    assert schemas.mismatch(sheet, {"rows": [[1, "a", "é", 2.5]] * 2500}) == ""
    assert schemas.mismatch(sheet, {"file": "QUJD" * 1_000_000}) == ""


def test_other_users_of_the_library_keep_pythons_patterns():
    assert Draft202012Validator({"pattern": "^a$"}).is_valid("a\n")


def test_a_glob_of_many_stars_is_matched_without_backtracking():
    when = {"x": "*a" * 30 + "*b"}

    assert conditions.matches(when, tool("act"), {"x": "a" * 2**20}) is conditions.Match.NO
    assert conditions.matches(when, tool("act"), {"x": "a" * 2**20 + "b"}) is conditions.Match.YES
