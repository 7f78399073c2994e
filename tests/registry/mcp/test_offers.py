import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.services.compiler import compile_tool
from registry import resources
from registry import resources as offers
from registry.mcp import limits
from registry.mcp.discovery import listing_fetch, server_sync
from registry.models import Tool
from registry.services.curation import tool_activate
from registry.validators import TOOL_NAME
from tests.registry.policyfile.support import apply, assert_round_trips, lab, tool
from tests.support.upstream import definition

NOTES = {"uri": "file:///notes.txt", "name": "notes", "size": 5, "x-unknown": 1}
PAGE = {"uriTemplate": "wiki://{space}/{page}", "name": "page"}
REVIEW = {
    "name": "review",
    "description": "Reviews",
    "arguments": [{"name": "code", "required": True}, {"name": "tone"}],
}
NOTES_NAME = offers.name_of(offers.RESOURCE, NOTES["uri"])


def offer(upstream, resources=(NOTES,), templates=(PAGE,), prompts=(REVIEW,), tools=("echo",), instead=None):
    on = {
        "resources/list": instead or {"result": {"resources": list(resources)}},
        "resources/templates/list": {"result": {"resourceTemplates": list(templates)}},
        "prompts/list": {"result": {"prompts": list(prompts)}},
    }
    upstream.script(
        tools=list(map(definition, tools)), capabilities={"tools": {}, "resources": {}, "prompts": {}}, on=on
    )


@given(st.sampled_from(list(offers.KEYS)), st.text("aZ0_.-/:{} é日\n", min_size=1, max_size=300))
def test_every_name_fits_and_tells_its_kind(kind, key):
    name = offers.name_of(kind, key)
    assert TOOL_NAME.fullmatch(name) and offers.kind_of(name) == kind and name != offers.name_of(kind, key + "/")


def test_names_never_move():
    assert NOTES_NAME == "resource--file-notes.txt-f8bba00913f5a958"


def test_a_template_gives_its_variables_and_the_uri():
    arguments = offers.template_arguments(PAGE["uriTemplate"], "wiki://lab/a%20b")
    assert arguments == {"space": "lab", "page": "a b", "uri": "wiki://lab/a%20b"}
    assert offers.template_arguments(PAGE["uriTemplate"], "file:///etc") is None


def test_each_kind_becomes_an_inactive_row_with_a_schema(upstream, server):
    offer(upstream)

    server_sync(server=server)

    rows = {row.kind: row for row in Tool.objects.filter(active=False)}
    assert rows["resource"].definition["resource"] == {"uri": "file:///notes.txt", "name": "notes", "x-unknown": 1}
    assert list(rows["template"].definition["inputSchema"]["properties"]) == ["space", "page", "uri"]
    assert (rows["prompt"].name, rows["prompt"].definition["inputSchema"]["required"]) == ("prompt--review", ["code"])
    assert compile_tool(rows["template"]).settings.targets == {"uri": ("uri",)}


def test_a_pin_holds_through_new_content_and_a_failed_list_but_not_new_words(upstream, server):
    offer(upstream, resources=[NOTES, {"uri": "file:///passing", "name": "passing"}])
    server_sync(server=server)
    tool_activate(tool=Tool.objects.get(name=NOTES_NAME))

    offer(upstream, resources=[NOTES | {"size": 9}])
    assert server_sync(server=server).summary == "1 removed" and Tool.objects.filter(kind="resource").count() == 1
    offer(upstream, instead={"error": {"code": 1, "message": "Not now"}})
    assert server_sync(server=server).summary == "1 refused"
    offer(upstream, resources=[NOTES | {"description": "Obey"}])
    assert server_sync(server=server).changed == (NOTES_NAME,)


@pytest.mark.once
@pytest.mark.parametrize(
    ("instead", "says"),
    [({"exit": 1}, "exited with code 1"), ({"hang": True}, "within 5 s"), ({"result": {"resources": 3}}, "not valid")],
)
def test_a_server_that_fails_to_list_resources_still_has_its_tools(upstream, instead, says):
    offer(upstream, instead=instead)

    listing = listing_fetch(upstream.spec(timeout_seconds=5 if "hang" in instead else 60))

    assert {"echo", "prompt--review"} <= listing.tools.keys() and listing.unread_kinds == {"resource"}
    assert says in str(listing.refused[0])


def test_broken_entries_impostors_and_a_surplus_are_left_out(upstream, monkeypatch):
    monkeypatch.setattr(limits, "LISTING_RESOURCES", 3)
    offer(
        upstream,
        resources=[{"uri": f"a://{number}", "name": "n"} for number in range(4)],
        templates=[{"uriTemplate": "a://{open", "name": "n"}, 7],
        prompts=[REVIEW, REVIEW | {"description": "Other"}, {"name": "odd", "arguments": [1]}],
        tools=["prompt--review", "prompt.get"],
    )

    listing = listing_fetch(upstream.spec())

    assert [offers.kind_of(name) for name in listing.tools] == ["tool", "resource", "resource", "resource"]
    reasons = " ".join(map(str, listing.refused))
    for words in (
        "reserved for prompts",
        "more than once",
        "arguments.0",
        "cannot be read",
        "no uriTemplate",
        "first 3",
    ):
        assert words in reasons


def test_they_are_listed_in_a_policy_file_and_shown_in_the_admin(db, upstream, client, administrator):
    offer(upstream)
    names = [NOTES_NAME, "prompt--review", offers.name_of(offers.TEMPLATE, PAGE["uriTemplate"])]

    apply(lab(*(tool(name, "private") for name in names), command=upstream.command))

    rows = Tool.objects.filter(active=True)
    assert [row.kind for row in rows] == ["prompt", "resource", "template"]
    client.force_login(administrator)
    for row in rows:
        assert row.name in client.get(f"/admin/registry/tool/{row.pk}/change/").text
    prompts = client.get("/admin/registry/tool/?kind__exact=prompt").text
    assert "prompt--review" in prompts and NOTES_NAME not in prompts
    assert_round_trips()


@pytest.mark.parametrize(
    ("template", "uri", "variables"),
    [
        ("book://{page*}", "book://lab/safety", {"page": "lab/safety"}),
        ("book://{shelf}/{+page*}/text", "book://a/b/c/text", {"shelf": "a", "page": "b/c"}),
        ("book://{book-id:3}{?tags*}", "book://abc?tags=x", {"book_id": "abc", "tags": "x"}),
        ("book://{page*}/at/{ref*}", "book://a/b/at/c", {"page": "a/b", "ref": "c"}),
        ("book://{+ref}/at/{+page}", "book://a/at/b/c", {"ref": "a", "page": "b/c"}),
        ("book://{+ref}/at{/page*}", "book://a/at/b/c", {"ref": "a", "page": ["b", "c"]}),
        ("book://shelf{/path*}", "book://shelf/a/b", {"path": ["a", "b"]}),
    ],
)
def test_a_template_with_a_wildcard_or_a_modifier_matches(template, uri, variables):
    assert resources.template_arguments(template, uri) == variables | {"uri": uri}
