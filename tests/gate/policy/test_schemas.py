import pytest

from gate.policy import schemas
from gate.policy.coercion import as_read
from registry.spec.json_schema import problem_with
from tests.support.engine import Bench, tool

DRAFT_4 = "http://json-schema.org/draft-04/schema#"


def taking(value, **more):
    return {"type": "object", "properties": {"value": value}, **more}


@pytest.mark.parametrize(
    ("schema", "fitting", "wrong"),
    [
        (taking({"multipleOf": 0.01}), [19.99, 0.07, 3, 1e300], [0.001]),
        (taking({"multipleOf": 0.1}), [0.3], [0.35]),
        (taking({"type": "string", "enum": ["a"], "nullable": True}), [None, "a"], [1]),
        (taking({"allOf": [{"type": "object"}], "nullable": True}), [None], ["a"]),
        (taking({"type": "string", "nullable": False}), ["a"], [None]),
        (taking({"pattern": r"^[^]{1,9}$"}), ["two\nlines"], [""]),
        (taking({"pattern": r"^[^]]+$"}), ["python"], ["a]b"]),
        (taking({"pattern": r"^(?<q>['\"]).*\k<q>$"}), ["'a'"], ["'a\""]),
        (taking({"pattern": r"^[\u{1F600}-\u{1F64F}]\cJ?$"}), ["😀\n"], ["a"]),
        (taking({"pattern": r"^\uD83D\uDE00$"}), ["😀"], ["a"]),
        (taking({"pattern": r"^[\w-.]+\/\\k<a>$"}), [r"a-b./\k<a>"], ["a b"]),
        (taking({"minimum": 0, "exclusiveMinimum": True}), [0.5], [0]),
        (taking({"maximum": 9, "exclusiveMaximum": False}), [9], [10]),
        (taking({"minimum": 0, "exclusiveMinimum": True}, required=[], **{"$schema": DRAFT_4}), [0.5], [0]),
        (taking({"items": [{"type": "number"}], "additionalItems": False}), [[1]], [["a"], [1, 2]]),
        (taking({"type": "object", "$ref": "#/components/schemas/Order"}), [{}], [1]),
        (taking({"oneOf": [{"$ref": "#/$defs/A"}, {"$ref": "#/$defs/B"}], "type": "object"}), [{}], [1]),
        (taking({"$ref": "#/definitions/N"}, definitions={"N": {"type": "number"}}), [1], ["a"]),
        (taking({"$ref": "#n"}, **{"$defs": {"N": {"$anchor": "n", "type": "number"}}}), [1], ["a"]),
        (taking({"properties": {"a": {"required": True}, "b": {"required": False}}}), [{"a": 1}], [{"b": 1}]),
        (taking({"required": ["a", "a"]}), [{"a": 1}], [{}]),
        (taking({"type": "object", "required": None, "properties": None, "description": None}), [{}], [1]),
        (taking({"const": {"$ref": "kept", "required": []}}), [{"$ref": "kept", "required": []}], [{}]),
    ],
)
def test_a_schema_is_read_as_its_server_means_it(schema, fitting, wrong):
    act = tool("act", schema=schema)

    assert problem_with(schema) == ""
    assert [schemas.mismatch(act, {"value": value}) for value in fitting] == [""] * len(fitting)
    assert all(schemas.mismatch(act, {"value": value}).startswith("value") for value in wrong)


@pytest.mark.parametrize("value", [{"pattern": "(unclosed"}, {"$ref": "#/properties/value"}])
def test_a_schema_that_cannot_be_followed_refuses_only_the_calls_that_need_it(value):
    bench = Bench(tool("act", schema=taking(value)))

    assert bench.gets("act", {"value": "a"}) == ("deny", "schema_mismatch")
    assert bench.gets("act", {"other": "a"}) == ("allow", "granted")


@pytest.mark.parametrize(
    ("value", "sent", "read"),
    [
        ({"type": "integer"}, "25", 25),
        ({"type": "number"}, "-19.99", -19.99),
        ({"type": "boolean"}, "false", False),
        ({"enum": [1, 2]}, "1", 1),
        ({"anyOf": [{"const": 1}, {"const": 2}]}, "2", 2),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "25", 25),
        ({"type": "array", "items": {"type": "integer"}}, '["1", 2]', [1, 2]),
        ({"type": "object"}, '{"a": "1"}', {"a": "1"}),
    ],
)
def test_text_that_reads_one_way_is_read(value, sent, read):
    arguments = {"value": sent, "note": "25"}

    assert as_read(tool("act", schema=taking(value)), arguments) == {"value": read, "note": "25"}
    assert arguments["value"] == sent


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ({"type": ["string", "integer"]}, "25"),
        ({"type": "integer"}, "007"),
        ({"type": "integer"}, "2.5"),
        ({"type": "integer"}, "true"),
        ({"type": "integer", "maximum": 9}, "25"),
        ({"type": "number"}, "1,000"),
        ({"type": "number"}, "0.12345678901234567890123"),
        ({"type": "number"}, "1e999"),
        ({"enum": [1, "1"]}, "1"),
        ({"enum": [1]}, "true"),
        ({"anyOf": [{"propertyNames": {"type": "integer"}, "type": "object"}, {"type": "integer"}]}, {"1": "a"}),
        ({"type": "array"}, "a, b"),
        ({"type": "object"}, '{"to": "a", "to": "b"}'),
    ],
)
def test_other_text_stays_as_it_was_sent(value, sent):
    assert as_read(tool("act", schema=taking(value)), {"value": sent}) == {"value": sent}


def test_an_arguments_name_is_never_read_as_a_number():
    assert as_read(tool("act", schema={"propertyNames": {"type": "number"}}), {"1": "2"}) == {"1": "2"}
