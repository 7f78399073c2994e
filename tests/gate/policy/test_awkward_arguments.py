import pytest

from gate.policy.conditions import Match, matches
from gate.policy.flow.parties import UNKNOWN_PARTY, Kind, links_in, parties_in, trimmed
from gate.policy.model import Tool
from gate.policy.schemas import mismatch
from gate.policy.steps import links_of
from gate.policy.targets import targets_of
from tests.support import engine

TOOL = Tool("files/act")


def test_a_link_is_seen_whatever_scheme_stands_in_its_query():
    assert [link.host for link in links_in("see www.example.net/?d=1&u=file:///")] == ["www.example.net"]


def test_a_link_cannot_hide_inside_one_without_a_host():
    assert [link.kind for link in links_in("file:///https://example.net/x")] == [Kind.UNREADABLE]
    assert list(links_in("file:///var/www.old/index.html")) == []


def test_a_stray_bracket_drops_only_punctuation_however_far_off_the_next_word_is():
    link = "https://example.org/" + (")" * 5000 + "a") * 40
    assert trimmed(link + ").") == link


def test_a_repeated_link_counts_once_towards_the_limit():
    assert [link.key for link in links_of(TOOL, {"text": "https://example.org " * 3000})] == ["example.org"]
    assert links_of(TOOL, {"text": " ".join(f"https://example.org/{n}" for n in range(1001))})[-1] == UNKNOWN_PARTY


def test_long_destinations_are_still_parsed_or_refused():
    assert {party.key for party in parties_in(["a" + " " * 4000 + "b"] * 500)} == {"a b"}
    assert list(parties_in("a@example.org " * 2000)) == [UNKNOWN_PARTY]


@pytest.mark.parametrize("wanted", [True, False])
def test_a_null_may_or_may_not_mean_the_default(wanted):
    tool = Tool("files/act", schema={"properties": {"dry_run": {"default": True}}})
    assert matches({"dry_run": wanted}, tool, {"dry_run": None}) is Match.DOUBT
    assert matches({"dry_run": wanted}, tool, {}) is (Match.YES if wanted else Match.NO)


@pytest.mark.parametrize(("path", "match"), [("/home/ada/.ssh/config", Match.DOUBT), ("/srv/work/a", Match.NO)])
def test_a_rule_about_the_home_folder_may_match_a_path_written_in_full(path, match):
    assert matches({"path": "~/.ssh/*"}, TOOL, {"path": path}) is match


def test_a_template_that_would_multiply_a_long_value_is_unreadable():
    tool = engine.tool("git/act", targets={"repo": ["{owner}/{repo}"]})
    assert targets_of(tool, {"owner": "a" * 10_000, "repo": ["b"] * 1000}) == {"repo": None}
    assert targets_of(tool, {"owner": "a", "repo": ["b", "c"]}) == {"repo": ("a/b", "a/c")}


@pytest.mark.parametrize(
    ("items", "fits"),
    [
        ([{"n": n} for n in range(20_000)], True),
        ([1, True, "1", [1], None, "None"], True),
        ([1, 1.0], False),
        ([{"a": 1, "b": [2]}, {"b": [2.0], "a": 1}], False),
    ],
)
def test_unique_items_are_compared_as_json_values(items, fits):
    tool = Tool("files/act", schema={"properties": {"items": {"uniqueItems": True}}})
    assert (mismatch(tool, {"items": items}) == "") is fits
