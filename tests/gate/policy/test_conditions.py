import pytest

from gate.policy.conditions import Match, matches
from gate.policy.model import Override, Reach, Rule, Severity, Tool
from gate.policy.steps import effect_of
from registry.mcp.redaction import HIDDEN
from tests.support.engine import Bench, tool

YES, NO, DOUBT = Match.YES, Match.NO, Match.DOUBT


@pytest.mark.parametrize(
    ("wanted", "value", "match"),
    [
        *[
            (True, spelling, YES)
            for spelling in (True, "true", "True", " TRUE ", "on", "yes", "y", "t", "1", 1, 2, 1.0)
        ],
        *[(True, spelling, NO) for spelling in (False, "false", "off", "No", "0", "", 0, None, [])],
        (True, "maybe", DOUBT),
        (True, {"value": True}, DOUBT),
        (True, [True, False], DOUBT),
        (False, "false", YES),
        (False, True, NO),
        (False, None, DOUBT),
        ("del*", "delete", YES),
        ("delete", " DELETE", DOUBT),
        ("delete", "create", NO),
        (["drop", "purge"], "purge", YES),
        (0, "0", YES),
        (0, 1, NO),
        (0, "none", DOUBT),
        ("/w/www/*", "/w/x/../www/a", YES),
        ("/w/www/*", "/w/www/../a", NO),
        ("/w/www/*", "www/a", DOUBT),
        ("/w/www/*", "~/www/a", DOUBT),
        ("/w/www/*", "/w/WWW/a", DOUBT),
        ("/w/www/*", ["/w/www/a", "/w/www/b"], YES),
        ("/w/www/*", ["/w/www/a", "/w/b"], DOUBT),
        ("drafts/*", "drafts/../live", DOUBT),
    ],
)
def test_a_value_matches_is_in_doubt_or_does_not(wanted, value, match):
    assert matches({"x": wanted}, tool("t"), {"x": value}) is match


def test_a_condition_follows_paths_and_needs_every_entry():
    when = {"files[].mode": "delete", "options.force": True}
    files = [{"mode": "delete"}]

    assert matches(when, tool("t"), {"files": files, "options": {"force": 1}}) is YES
    assert matches(when, tool("t"), {"files": files}) is NO
    assert matches(when, tool("t"), {"files": files, "options": '{"force": true}'}) is DOUBT


def test_a_condition_sees_the_schemas_defaults():
    schema = {
        "properties": {"options": {"anyOf": [{"$ref": "#/$defs/Options"}, {"type": "null"}]}},
        "$defs": {"Options": {"properties": {"purge": {"default": True}}}},
    }

    assert matches({"options.purge": True}, tool("t", schema=schema), {}) is YES
    assert matches({"options.purge": True}, tool("t", schema=schema), {"options": {"purge": False}}) is NO


def test_a_relative_path_target_matches_a_glob_for_any_folder():
    write = tool("t", targets={"path": ["file"]})

    assert matches({"file": "*/.git/hooks/*"}, write, {"file": "src/../.git/hooks/pre-commit"}) is YES


def test_the_worst_matching_rule_wins_and_is_worded_with_the_arguments():
    rules = (
        Rule("Deletes history {id}", Severity.RECOVERABLE, {"deleted": True}, id=1),
        Rule("Purges history {id}", Severity.IRREVERSIBLE, {"purged": True}, id=2),
    )
    bench = Bench(tool("history", "writes", rules=rules))

    verdict = bench.decide("history", {"id": "h\u202e1", "deleted": True, "purged": "maybe"})

    assert (verdict.loss.severity, verdict.loss.summary) == ("irreversible", "Purges history h⟨U+202E⟩1")
    assert verdict.basis["rules"] == [2]
    assert bench.gets("history", {"id": "h1", "name": "purged=true"}) == ("allow", "granted")


def test_an_override_that_loosens_needs_every_element_and_one_that_tightens_needs_any():
    loosened = tool("save", "writes", overrides=(Override({"path": "/tmp/*"}, reach=Reach.SELF),))
    tightened = tool("save", "writes", reach=Reach.SELF, overrides=(Override({"path": "/www/*"}, reach=Reach.PUBLIC),))

    assert effect_of(loosened, {"path": ["/tmp/a", "/tmp/b"]}).reach is Reach.SELF
    assert effect_of(loosened, {"path": ["/tmp/a", "/b"]}).reach is Reach.PARTIES
    assert effect_of(tightened, {"path": ["/a", "/www/b"]}).reach is Reach.PUBLIC
    assert effect_of(tightened, {"path": "/a"}).reach is Reach.SELF


def test_the_first_override_wins_and_doubt_drops_fetches():
    overrides = (
        Override({"method": "GET"}, labels=frozenset({"writes", "fetches"})),
        Override({"method": "G*"}, labels=frozenset()),
    )
    request = tool("request", "writes", overrides=overrides)

    assert effect_of(request, {"method": "GET"}).labels == {"writes", "fetches"}
    assert effect_of(request, {"method": ["GET", "POST"]}).labels == {"writes"}


def test_a_default_that_discovery_hid_is_in_doubt():
    schema = {"properties": {"env": {"default": HIDDEN}}}

    assert matches({"env": "production"}, tool("t", schema=schema), {}) is DOUBT


@pytest.mark.parametrize(("arguments", "match"), [({}, Match.NO), ({"archived": True}, Match.YES)])
def test_a_path_that_ends_in_an_exclamation_mark_takes_no_default(arguments, match):
    edit = Tool("lab/edit", schema={"properties": {"archived": {"type": "boolean", "default": True}}})

    assert matches({"archived!": True}, edit, arguments) is match
    assert matches({"archived": True}, edit, arguments) is Match.YES
