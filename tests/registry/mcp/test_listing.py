import pytest

from registry.mcp import limits
from registry.mcp.discovery import UpstreamError, listing_fetch
from registry.mcp.discovery.validation import screen
from registry.mcp.redaction import Redactor
from tests.support.upstream import definition

SECRET = "sk-4f9a1c07d2e8b356"


def nested(depth):
    return {"type": "object", "not": nested(depth - 1)} if depth > 1 else {"type": "object"}


def screened(*entries, **env):
    tools, refused = screen(list(entries), Redactor(env.items()))
    return tools, [str(refusal) for refusal in refused]


def page(*names, **more):
    return {"tools": [definition(name) for name in names], **more}


def test_definitions_arrive_exactly_as_sent_and_broken_ones_fail_alone(any_upstream):
    odd = definition("odd", vendor={"n": 10**30, "none": None}, annotations={"x": 1}, description="😀 \\ud800")
    broken = [
        7,
        definition("half", description="\ud83d"),
        definition("nul", description="\0"),
        definition("nan", vendor=float("nan")),
        {"name": "bare"},
    ]
    any_upstream.script(tools=[*broken, odd])

    listing = listing_fetch(any_upstream.spec())

    assert listing.tools == {"odd": odd}
    assert [refusal.name for refusal in listing.refused] == ["Entry 1", "half", "nul", "nan", "bare"]


def test_every_page_is_read_and_an_empty_cursor_is_not_the_end(upstream):
    upstream.script(
        pages={"start": page("a", nextCursor=""), "": page(nextCursor="2"), "2": page("b", nextCursor=None)}
    )

    listing = listing_fetch(upstream.spec())

    assert (list(listing.tools), listing.incomplete) == (["a", "b"], "")


def test_a_looping_cursor_gives_an_incomplete_listing_without_duplicates(upstream):
    upstream.script(pages={"start": page("a", nextCursor="x"), "x": page("a", "b", nextCursor="x")})

    listing = listing_fetch(upstream.spec())

    assert list(listing.tools) == ["a", "b"] and "loop" in listing.incomplete


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"endless": 0}, "had not ended after 20 pages"),
        ({"endless": 500}, "more than 2,000 tools"),
        ({"tools": [definition("big", description="x" * 300_000)]}, "list of tools is over"),
        ({"pages": {"start": {"tools": "none"}}}, "not valid MCP: tools"),
        ({"pages": {"start": {}}}, "not valid MCP: tools"),
        ({"pages": {"start": page("a", nextCursor=5)}}, "not valid MCP: nextCursor"),
        ({"on": {"tools/list": {"error": {"code": -32601, "message": "No"}}}}, "error -32601"),
    ],
)
def test_a_listing_that_cannot_be_trusted_fails_whole(upstream, monkeypatch, script, cause):
    monkeypatch.setattr(limits, "LISTING_PAGES", 20)
    monkeypatch.setattr(limits, "LISTING_BYTES", 250_000)
    upstream.script(**script)

    with pytest.raises(UpstreamError, match=cause):
        listing_fetch(upstream.spec())


def test_a_server_that_offers_no_tools_has_none(upstream):
    upstream.script(capabilities={"prompts": {}}, on={"tools/list": {"error": {"code": -32601, "message": "No"}}})

    assert listing_fetch(upstream.spec()).tools == {}


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (None, "Entry 1: it is not an object"),
        ({"inputSchema": {"type": "object"}}, "Entry 1: it has no name"),
        (definition(["a"]), "it has no name"),
        *(
            (definition(name), "a name is up to")
            for name in ["a/b", "a b", "good\n", "gооd", "..", "x" * 129, "\ud800"]
        ),
        *(
            (definition(name), "reserved")
            for name in ["trigate__resume", "Trigate.resume", "_tr1gate__x", "a_trigate__x"]
        ),
        (definition("t", inputSchema=[]), "inputSchema is missing or is not an object"),
        (definition("t", inputSchema={"type": "string"}), 'does not have "type": "object"'),
        (definition("t", inputSchema={"type": "object", "required": "a"}), "not a valid JSON Schema at $.required"),
        (definition("t", inputSchema={"type": "object", "$schema": []}), "not a valid JSON Schema"),
        (definition("t", inputSchema={"type": "object", "$schema": "http://["}), "cannot be read"),
        (definition("t", outputSchema={"type": "nonsense"}), "outputSchema is not a valid JSON Schema"),
        (definition("t", description=5), "its description is not valid"),
        (definition("t", vendor={"\0": 1}), "NUL"),
        (definition("t", vendor=[float("inf")]), "infinite"),
        (definition("t", description="x" * 300_000), "over 256 KiB"),
        (definition("t", inputSchema=nested(64)), "nested more than 64 deep"),
    ],
)
def test_a_broken_tool_is_refused_with_its_reason(entry, reason):
    tools, [refusal] = screened(entry, definition("good"))

    assert list(tools) == ["good"]
    assert reason in refusal and refusal.isprintable()


@pytest.mark.parametrize(
    "entry",
    [
        definition("report.with-a.very-long." + "n" * 104),
        definition("navigate"),
        definition("t", inputSchema=nested(63)),
        definition("t", inputSchema={"type": "object", "properties": {"a": {"pattern": r"^\p{L}(?<x>.)$"}}}),
        definition(
            "t", inputSchema={"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "items": [{}]}
        ),
    ],
)
def test_an_unusual_tool_is_taken(entry):
    assert screened(entry) == ({entry["name"]: entry}, [])


@pytest.mark.parametrize("names", [("send", "send"), ("send", "Send"), ("delete", "deIete"), ("post", "p0st")])
def test_both_of_two_colliding_names_are_refused(names):
    tools, refused = screened(*map(definition, [*names, "mail", "mall", "a.b", "a_b"]))

    assert list(tools) == ["mail", "mall", "a.b", "a_b"]
    assert {refusal.partition(":")[0] for refusal in refused} == set(names)


def test_a_secret_is_hidden_wherever_the_server_echoes_it(upstream):
    schema = {"type": "object", "properties": {SECRET: {"enum": [SECRET], "default": 48291736}}}
    tools = [
        definition("echo", description=f"Uses {SECRET}.", inputSchema=schema),
        definition(f"as_{SECRET}"),
        definition("broken", inputSchema={"type": SECRET}),
    ]
    upstream.script(tools=tools, info={"name": SECRET, "version": "1"})

    listing = listing_fetch(upstream.spec(env={"TOKEN": SECRET, "PASSCODE": "48291736"}))

    assert listing.tools["echo"]["description"] == "Uses [hidden]." and len(listing.refused) == 2
    assert SECRET not in repr(listing) and "48291736" not in repr(listing)


def test_a_setting_that_a_schema_happens_to_name_leaves_the_tool_usable():
    schema = {"type": "object", "properties": {"production": {"enum": ["production"]}}, "required": ["production"]}
    entry = definition("deploy_production", inputSchema=schema, description="true to 1")

    assert screened(entry, MODE="production", DEBUG="true", RETRIES="1") == ({"deploy_production": entry}, [])
