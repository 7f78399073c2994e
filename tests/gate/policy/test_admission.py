from datetime import timedelta

import pytest

from gate.policy import engine
from gate.policy.facts import Answered, Facts
from gate.policy.messages import message_for
from gate.policy.model import Call, Grant, Level, Rule, Severity
from tests.support.engine import NOW, Bench, tool

COUNT = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def test_the_checks_run_in_order():
    def reason(name="lab/x", arguments=None, grant=None, **fields):
        guarded = tool("x", "writes", schema=COUNT, targets={"path": ["path"]}, **fields)
        grants = [grant or Grant("*", Level.READ, {"path": ["/w"]})]
        return Bench(guarded, grants=grants).decide(name, arguments, background=True).reason

    writer = Grant("*", Level.WRITE, {"path": ["/w"]})
    assert reason("../x", [1], unavailable="off", has_changed=True) == "invalid_arguments"
    assert reason("../x", unavailable="off", has_changed=True) == "invalid_name"
    assert reason(unavailable="off", has_changed=True) == "not_granted"
    assert reason(has_changed=True) == "definition_changed"
    assert reason() == "schema_mismatch"
    assert reason(arguments={"n": 1}) == "level_too_low"
    assert reason(arguments={"n": 1}, grant=writer) == "target_missing"
    assert reason(arguments={"n": 1, "path": "/etc"}, grant=writer) == "target_out_of_scope"
    assert reason(arguments={"n": 1, "path": "/w/a"}, grant=writer) == "background_not_allowed"
    assert reason(arguments={"n": 1, "path": "/w/a"}, grant=writer, background=True) == "granted"


@pytest.mark.parametrize("name", ["lab/x\n", " lab/x", "Lab/x", "lab/", "/x", "lab/x/y", "lab/..", "lab/ｘ", "lab/x\0"])
def test_a_name_is_exactly_server_slash_tool(name):
    assert Bench(tool("x")).gets(name) == ("deny", "invalid_name")


def test_every_cause_of_not_granted_reads_the_same_to_the_agent():
    expired = Grant("*", Level.FULL, expires=NOW - timedelta(seconds=1))
    benches = [
        Bench(),
        Bench(tool("x", unavailable="The server is not vetted.")),
        Bench(tool("x"), grants=[Grant("lab/y")]),
        Bench(tool("x"), grants=[expired]),
        Bench(tool("x", always_active=True), retired=True),
    ]

    verdicts = [bench.decide("x") for bench in benches]

    assert {verdict.reason for verdict in verdicts} == {"not_granted"}
    assert len({message_for(verdict) for verdict in verdicts}) == 1
    assert len({verdict.basis["cause"] for verdict in verdicts}) == len(benches)


def test_always_active_gives_only_the_read_level():
    bench = Bench(tool("clock", always_active=True), tool("ring", "writes", always_active=True), grants=[])

    assert bench.gets("clock") == ("allow", "granted")
    assert bench.gets("ring") == ("deny", "level_too_low")


def test_one_grant_alone_must_cover_a_call():
    copy = tool("copy", "writes", targets={"path": ["source", "into"]})
    grants = [
        Grant("*", Level.WRITE, {"path": ["/a"]}, id=1),
        Grant("*", Level.WRITE, {"path": ["/b"]}, id=2),
        Grant("*", Level.READ, id=3),
    ]
    bench = Bench(copy, grants=grants)

    assert bench.decide("copy", {"source": "/b/1", "into": "/b/2"}).basis == {"grants": [2]}
    assert bench.gets("copy", {"source": "/a/1", "into": "/b/2"}) == ("deny", "target_out_of_scope")


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/srv/work", "granted"),
        ("/srv/work/a/../b", "granted"),
        ("//srv//work/./a", "granted"),
        ("file:///srv/work/a", "granted"),
        (["/srv/work/a", "/srv/work/b"], "granted"),
        ("/srv/workshop", "target_out_of_scope"),
        ("/srv/work/..", "target_out_of_scope"),
        ("file:///srv/work/%2e%2e/etc", "target_out_of_scope"),
        ("work/a", "target_out_of_scope"),
        ("~/a", "target_out_of_scope"),
        (["/srv/work/a", "/etc"], "target_out_of_scope"),
        ("/srv/work/%2e%2e/etc", "target_missing"),
        ("/srv/work/..\\..\\etc", "target_missing"),
        ("/srv/work/a\0", "target_missing"),
        (["/srv/work/a", None], "target_missing"),
        ({"path": "/srv/work"}, "target_missing"),
        ("", "target_missing"),
        ([], "target_missing"),
        (7, "target_missing"),
        (None, "target_missing"),
    ],
)
def test_paths_are_normalized_and_compared_by_whole_segments(path, reason):
    bench = Bench(tool("read", targets={"path": ["path"]}), grants=[Grant("*", scope={"path": ["/srv/work/"]})])

    assert bench.decide("read", {"path": path}).reason == reason


def test_a_relative_path_starts_from_the_folder_that_the_door_names():
    bench = Bench(tool("read", targets={"path": ["path"]}), grants=[Grant("*", scope={"path": ["/w"]})])

    assert bench.gets("read", {"path": "a"}, cwd="/w") == ("allow", "granted")
    assert bench.gets("read", {"path": "../a"}, cwd="/w") == ("deny", "target_out_of_scope")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"owner": "acme", "repo": "site"}, "granted"),
        ({"owner": "acme", "repo": 7}, "granted"),
        ({"owner": "other", "repo": "site"}, "target_out_of_scope"),
        ({"owner": "acme", "repo": "../other/site"}, "target_out_of_scope"),
        ({"owner": ["acme", "other"], "repo": "site"}, "target_out_of_scope"),
        ({"owner": "acme"}, "target_missing"),
    ],
)
def test_other_targets_are_filled_from_templates_and_matched_by_glob(arguments, reason):
    issues = tool("issues", targets={"repo": ["{owner}/{repo}"]})

    assert Bench(issues, grants=[Grant("*", scope={"repo": ["acme/*"]})]).decide("issues", arguments).reason == reason


def test_a_scope_refuses_an_undeclared_target_and_passes_a_tool_that_touches_none():
    bench = Bench(tool("vague"), tool("clock", targets={"path": []}), grants=[Grant("*", scope={"path": ["/w"]})])

    assert bench.gets("vague") == ("deny", "target_missing")
    assert bench.gets("clock") == ("allow", "granted")


def test_a_target_left_to_its_default_is_still_confined():
    schema = {"properties": {"out": {"default": "/tmp/out"}}}
    export = tool("export", schema=schema, targets={"path": ["source", "out"]})
    bench = Bench(export, grants=[Grant("*", scope={"path": ["/w"]})])

    assert bench.gets("export", {"source": "/w/a"}) == ("deny", "target_out_of_scope")


def test_a_mismatch_names_the_argument_and_stays_short():
    verdict = Bench(tool("count", schema=COUNT)).decide("count", {"n": "x" * 100_000})

    assert "n: " in message_for(verdict)
    assert "is not of type 'integer'" in message_for(verdict)
    assert len(message_for(verdict)) < 500


def test_a_pattern_may_use_javascripts_unicode_classes():
    bench = Bench(tool("greet", schema={"properties": {"name": {"pattern": r"^\p{L}+$"}}}))

    assert bench.gets("greet", {"name": "Zoë"}) == ("allow", "granted")
    assert bench.gets("greet", {"name": "1"}) == ("deny", "schema_mismatch")


def test_a_remote_reference_is_not_fetched():
    bench = Bench(tool("x", schema={"$ref": "http://127.0.0.1:1/schema.json", "required": ["a"]}))

    assert [bench.gets("x", arguments)[1] for arguments in ({"a": 1}, {})] == ["granted", "schema_mismatch"]


def test_a_check_that_raises_denies():
    broken = Bench(tool("x", targets={"path": None}))
    examination = engine.examine(Call("lab/x"), Bench(tool("x", "private")).context)

    assert broken.gets("x") == ("deny", "internal_error")
    assert engine.decide(examination, Facts(sources=None)).reason == "internal_error"


def test_no_approval_lifts_an_admission_check():
    bench = Bench(tool("purge", "writes", rules=(Rule("Purges"),)), grants=[Grant("*", Level.WRITE)])

    assert bench.gets("purge", answered=Answered("a", severity=Severity.IRREVERSIBLE)) == ("deny", "level_too_low")
