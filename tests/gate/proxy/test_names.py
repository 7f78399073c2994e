import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.gateway_names import exposed_name, listed_names

servers = st.text("ab0_-", max_size=31).map("s".__add__)
tools = st.text("Aab0_.-", min_size=1, max_size=128)


@given(servers, tools)
def test_a_name_is_safe_and_no_other_tool_can_take_it(server, tool):
    name = exposed_name(server, tool)
    twin = name.partition("__")[::2]

    assert re.fullmatch(r"\w{1,48}", name, re.ASCII)
    assert twin == (server, tool) or exposed_name(*twin) != name


def test_names_that_would_collide_stay_apart():
    pairs = [("a", "b__c"), ("a__b", "c"), ("a_", "b"), ("a", "_b"), ("a", "b.c"), ("a", "b-c"), ("a", "b_c")]
    pairs += [("a-b", "c"), ("a_b", "c"), ("a", "x" * 60 + "1"), ("a", "x" * 60 + "2")]

    assert len({exposed_name(*pair) for pair in pairs}) == len(pairs)


@pytest.mark.parametrize(
    ("server", "tool", "name"),
    [
        ("files", "read_text_file", "files__read_text_file"),
        ("lab", "report_20240101", "lab__report_20240101"),
        ("lab", "get-sum", "lab__get_sum__acf83910"),
        (
            "a-very-long-name-for-one-server",
            "list_every_open_pull_request",
            "a_very_long___list_every_open_pull_req__82f0978e",
        ),
    ],
)
def test_names_stay_as_clients_have_saved_them(server, tool, name):
    assert exposed_name(server, tool) == name


@pytest.mark.parametrize(
    ("server", "tool", "name"),
    [
        ("chrome-devtools", "take.snapshot", "chrome_devtools__take_snapshot"),
        (
            "a-very-long-name-for-one-server",
            "list_every_open_pull_request",
            "a_very_long_name_f__list_every_open_pull_request",
        ),
        ("trigate", "resume-", "trigate__resume_"),
        ("lab", "get-sum--acf83910", exposed_name("lab", "get-sum--acf83910")),
        ("lab", "x" * 60, exposed_name("lab", "x" * 60)),
    ],
)
def test_a_listed_name_has_no_hash_if_the_whole_tool_name_fits(server, tool, name):
    assert listed_names([(server, tool)]) == {(server, tool): name}


@given(st.sets(st.tuples(st.text("a_-", min_size=1, max_size=3), st.text("a_.-", min_size=1, max_size=3))))
def test_no_listed_name_is_another_reviewed_tools(pairs):
    for pair, name in (listed := listed_names(pairs)).items():
        assert all(name not in (listed[other], exposed_name(*other)) for other in pairs - {pair})
