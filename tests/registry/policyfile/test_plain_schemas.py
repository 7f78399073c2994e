from itertools import product

from jsonschema import Draft202012Validator

from registry.documents.tool_keys import _is_plainly_valid

KEYWORDS = ("type", "properties", "items", "required", "title", "additionalProperties", "enum", "default", "minimum")
VALUES = ("string", "text", 1, True, None, [], ["a"], ["a", "a"], [{}], {}, {"a": {}}, {"a": 1}, {"type": "text"})


def test_only_valid_schemas_skip_the_metaschema():
    flat = [{keyword: value} for keyword, value in product(KEYWORDS, VALUES)]
    skipped = list(filter(_is_plainly_valid, [*flat, *({"properties": {"a": schema}} for schema in flat)]))
    assert {"properties": {"a": {"type": "string"}}} in skipped
    for schema in skipped:
        Draft202012Validator.check_schema(schema)
