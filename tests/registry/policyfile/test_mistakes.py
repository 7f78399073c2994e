import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.policyfile import PolicyFileError
from tests.registry.policyfile.support import apply, lab, mistakes, tool
from tests.registry.policyfile.test_applying import EVERYTHING

pytestmark = pytest.mark.django_db


def profile(**keys):
    return {"profiles": [{"name": "p"} | keys]}


def test_every_mistake_is_reported_with_its_line_and_key():
    assert mistakes("""
        version: 1
        users: [{name: ada}]
        servers:
          - name: lab
            vettd: true
            tools:
              - {name: notes, lables: [private]}
              - {name: 404, labels: []}
              - {name: send, labels: [writes], active: "false"}
        profiles: [{name: all}]
        agents:
          - {name: bot, owner: adda, profile: all}
    """) == [
        "p.yaml, line 5: servers[lab].vettd: Unknown key. Did you mean vetted?",
        "p.yaml, line 7: servers[lab].tools[notes].lables: Unknown key. Did you mean labels?",
        "p.yaml, line 8: servers[lab].tools[1].name: Expected text, not a number. Put it in quotes.",
        "p.yaml, line 9: servers[lab].tools[send].active: Expected true or false, not text. Take the quotes off.",
        "p.yaml, line 12: agents[bot].owner: There is no user named adda. Did you mean ada?",
    ]


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("users: []", "version is missing"),
        ("version: 2\nfuture: 1", "only version 1"),
        ("- a", "A policy is a mapping"),
        ('{"mcpServers": {}}', "client's configuration"),
        ('{\n\t"version": 1,\n\t"agent": []\n}', "line 3: agent: Unknown key. Did you mean agents?"),
        ({"servers": {"lab": {}}}, "Expected a list"),
        ({"servers": ["lab"]}, "Expected a mapping"),
        ({"servers": [{"name": "Lab"}]}, "lower-case"),
        ({"servers": [{"name": "trigate"}]}, "reserved"),
        ({"servers": [{"name": "a"}, {"name": "a"}]}, "listed twice"),
        ({"users": [{"name": "a\x1b[2J"}]}, "a\\x1b[2J"),
        ({"users": [{"name": "a", "permissions": ["registry.view_servr"]}]}, "registry.view_server?"),
        (lab(command="npx -y x"), "as a list"),
        (lab(command=["x", 80]), "Item 2"),
        (lab(command=["x"], url="http://127.0.0.1/"), "not both"),
        (lab(url="ftp://127.0.0.1/"), "http://"),
        (lab(transport="stdio"), "needs a command"),
        (lab(curators=["group:nobody"]), "no user or group"),
        (lab(description="a\0"), "NUL"),
        (lab({"name": "t"}), "labels is missing"),
        (lab(tool("t", "write")), "Did you mean writes?"),
        (lab(tool("t", vouches="true")), "without quotes"),
        (lab(tool("t", vouches=1)), "true, false or links"),
        (lab(tool("t", reach="world")), "one of: self"),
        (lab(tool("t", input_schema={"type": "objet"})), "not a valid JSON Schema"),
        (lab(tool("t", input_schema={"$schema": 1})), "not a valid JSON Schema"),
        (lab(tool("t", input_schema={}), command=["x"]), "comes from the server"),
        (lab(tool("t", pin="abc")), "sha256:"),
        (lab(tool("t", destructive=True)), "Expected a list"),
        (lab(tool("t", destructive=[{"severity": "recoverable"}])), "says is missing"),
        (lab(tool("t", targets={"repo": ["{a}/{b"]})), "brace"),
        (lab(tool("t", overrides=[{"when": {}, "raech": "self"}])), "Did you mean reach?"),
        (lab(tool("t", carries={"kind": "telepathy"})), "carries"),
        (lab(catalog="no-such-entry"), "catalog"),
        (profile(grants=None), "Write [] for none"),
        (profile(grants=[{"tools": "*"}]), "level is missing"),
        (profile(grants=[{"tools": "gone/*", "level": "read"}]), "no server named gone"),
        (profile(grants=[{"tools": "*", "level": "read", "expires": "01/02/2030"}]), "Expected a date"),
        (profile(hold_seconds=51), "50"),
        (profile(hold_seconds=True), "Expected a number"),
        (profile(hold_seconds=1.5), "whole number"),
        (profile(exceptions=[{"tool": "lab/*", "parties": ["a"]}]), "one listed tool"),
        (lab(tool("t")) | profile(exceptions=[{"tool": "lab/t"}]), "never tool-wide"),
        (profile() | {"agents": [{"name": "bot", "profile": "p"}]}, "owner is missing"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(policy, said):
    [message] = mistakes(policy)
    assert said in message


def test_a_flood_of_mistakes_is_cut_short():
    found = mistakes(lab(*({"name": f"t{n}"} for n in range(500))))
    assert (len(found), found[-1]) == (51, "policy: Stopped after 50 mistakes.")


def places(value, place=()):
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*place, step)
        if isinstance(item, dict | list):
            yield from places(item, (*place, step))


ODD = [None, True, -1, 10**30, 1.5, "", "\0", "\ud800", "x" * 3000, [], [None], [[]], [{}], {}, {"": {}}, {"\0": "\0"}]


@settings(max_examples=25)
@given(st.sampled_from(list(places(EVERYTHING))), st.sampled_from(ODD))
def test_any_odd_value_is_accepted_or_named_and_never_crashes(place, odd):
    policy = holder = copy.deepcopy(EVERYTHING)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = odd
    try:
        report = apply(policy, {"TOKEN": "t"}, dry_run=True)
    except PolicyFileError as error:
        assert all(message.startswith("policy: ") and message.isprintable() for message in error.messages)
    else:
        assert report.changes
