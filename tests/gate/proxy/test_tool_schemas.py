import json
import subprocess
from pathlib import Path

import pytest

from gate.proxy.tool_schemas import for_clients
from registry.mcp.discovery import server_sync
from tests.gate.proxy.clients import text_of
from tests.support.registry import make_server
from tests.support.requirements import require, require_program
from tests.support.upstream import Scripted

NODE = Path(__file__).parents[2] / "node"
COMPILE = """
import { AjvJsonSchemaValidator as Ajv } from "@modelcontextprotocol/sdk/validation/ajv";
const compiles = (schema) => { try { return !!new Ajv().getValidator(schema) } catch { return false } };
console.log(JSON.stringify(JSON.parse(process.argv[1]).map(compiles)));
"""
VALUES = [
    {"type": "string", "pattern": r"^\p{L}[^]*$", "nullable": True},
    {"type": "object", "properties": {"id": {"$ref": "#"}}, "required": []},
    {"$ref": "#/$defs/Page"},
    {"$ref": "https://schemas.example/page.json"},
    {"pattern": "^(?P<name>a)$"},
    {"patternProperties": {r"\_": {"type": "string"}}},
    {"nullable": True},
    {"id": "page"},
    {"minimum": 0, "exclusiveMinimum": True},
    {"enum": []},
    {"type": "object", "required": True},
    {"type": "object", "required": None},
]


@pytest.mark.once
def test_an_output_schema_is_offered_exactly_if_the_typescript_client_compiles_it():
    require((NODE / "node_modules/installed").exists(), "The Node packages are not installed.")
    schemas = [{"type": "object", "properties": {"value": value}} for value in VALUES]
    command = [require_program("node"), "--input-type=module", "-e", COMPILE, json.dumps(schemas)]

    compiles = json.loads(subprocess.run(command, cwd=NODE, env={}, capture_output=True, check=True).stdout)

    assert ["outputSchema" in for_clients({"outputSchema": each}, is_modern=False) for each in schemas] == compiles
    assert set(compiles) == {True, False}


def test_a_sound_schema_is_offered_as_it_was_pinned():
    schema = {"type": "object", "properties": {"required": {"default": None}}, "required": []}
    pinned = {"inputSchema": schema, "outputSchema": schema}

    assert for_clients(pinned, is_modern=False) == pinned


def test_no_dangling_reference_is_offered(lab):
    broken = {"type": "object", "properties": {"page": {"$ref": "#/$defs/Page", "description": "A page"}}}
    lab.change(lab.rows["ask"], pinned_definition={"name": "ask", "inputSchema": broken, "outputSchema": broken})

    listed = lab.client().request("tools/list")["tools"][0]

    assert listed["inputSchema"]["properties"] == {"page": {"description": "A page"}}
    assert "outputSchema" not in listed


def test_what_is_forwarded_is_what_was_read_and_decided(lab):
    schema = {"type": "object", "properties": {"days": {"type": "integer"}, "all": {"type": "boolean"}}}
    lab.change(lab.rows["echo"], pinned_definition={"name": "echo", "inputSchema": schema})
    lab.rows["echo"].destructive_rules.create(when={"all": True}, says="Empties it")

    lab.client().call("lab__echo", days="25", all="false")
    held = lab.client().call("lab__echo", all="true")

    assert [call["arguments"] for call in lab.calls("echo")] == [{"days": 25, "all": False}]
    assert "empties it" in text_of(held)


@pytest.fixture
def upstream(tmp_path):
    with Scripted(tmp_path) as scripted:
        yield scripted


def test_a_reordered_list_keeps_the_pin_and_another_list_does_not(db, upstream):
    def sync(required, sizes):
        schema = {"type": "object", "required": required, "properties": {"size": {"enum": sizes}}}
        upstream.script(tools=[{"name": "order", "inputSchema": schema}])
        return server_sync(server=server).changed, server.tools.get().has_changed

    server = make_server(**upstream.fields)
    sync(["size", "city"], ["s", "m"])
    tool = server.tools.get()
    tool.pin_current()
    tool.save()

    assert sync(["city", "size"], ["m", "s"]) == ((), False)
    assert sync(["city", "size"], ["m", "s", "l"]) == (("order",), True)
    assert sync(["city", "size"], ["s", "m"]) == (("order",), False)
