import pytest

from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import links_in, parties_in


def keys(parties):
    return [party.key if party.kind != "unreadable" else "?" for party in parties]


@pytest.mark.parametrize(
    ("value", "parsed"),
    [
        ("KIM@Example.com", ["kim@example.com"]),
        ("mailto:kim@example.com", ["kim@example.com"]),
        ("Lee <lee@example.org>; kim@example.com", ["lee@example.org", "kim@example.com"]),
        ('"Lee, Kim" <lee@example.org>', ["lee@example.org"]),
        ('"x@example.net" <lee@example.org>', ["lee@example.org", "x@example.net"]),
        ("lee@example.org x@example.net", ["lee@example.org", "x@example.net"]),
        ("lee@example.org\nBcc: x@example.net", ["lee@example.org", "?"]),
        ("lee@example.org <x@example.net>", ["lee@example.org", "?"]),
        ("x@example.net@example.org", ["?"]),
        ("x%example.net@example.org", ["?"]),
        ("lee@exаmple.org", ["lee@xn--exmple-4nf.org"]),
        ("lee\u200b@example.org", ["?"]),
        ("HTTP://Example.org:80/", ["example.org"]),
        ("www.example.org/a,b", ["www.example.org/a,b"]),
        ("https://example.org/a,https://example.net", ["example.org/a", "example.net"]),
        ("https://example.org/a,x@example.net", ["example.org/a", "x@example.net"]),
        ("https://example.org@example.net/", ["?"]),
        ("https://example.org\\@example.net/", ["?"]),
        ("Ada Lovelace (www.example.net/a)", ["?"]),
        ("Ada  Lovelace, #general", ["ada lovelace", "#general"]),
        ([["a"], None, 42, True, ""], ["a", "42"]),
        ({"x@example.net": "lee"}, ["x@example.net", "lee"]),
    ],
)
def test_a_destination_is_split_and_parsed(value, parsed):
    assert keys(parties_in(value)) == parsed


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See https://example.org/a. Or WWW.example.net!", ["example.org/a", "www.example.net"]),
        ("(see https://example.org/a_(b))", ["example.org/a_(b)"]),
        ("[a](https://example.org/a)[b](https://example.net/b)", ["example.org/a)[b]", "example.net/b"]),
        ("[a](https://example.org/a), then", ["example.org/a"]),
        ('<img src="https://example.net/x?q=1">', ["example.net/x?q=1"]),
        ("请看www.example.net/a。", ["www.example.net/a"]),
        (
            "-www.example.net ...www.example.com _www.example.org",
            ["www.example.net", "www.example.com", "www.example.org"],
        ),
        ("Read “https://example.org/a”…", ["example.org/a"]),
        (r"![](https:\\example.net) https:example.com/a http:/example.org", ["?", "?", "?"]),
        ("http:8080, https: on, /srv/www.old/a and my-www.conf", []),
        ("xhttps://example.net", ["example.net"]),
        ("https://example.org)@example.net/", ["?"]),
        ("example.org, file:///etc/hosts and kim@www.example.org", []),
    ],
)
def test_links_are_found_in_free_text(text, links):
    assert keys(links_in(text)) == links


@pytest.mark.parametrize(
    ("pattern", "party", "inside"),
    [
        ("*@example.org", "Lee@EXAMPLE.org", True),
        ("*@example.org", "lee@example.org.example.net", False),
        ("*@example.org", "lee@notexample.org", False),
        ("*@example.org", "https://example.net/@example.org", False),
        ("*@*.example.org", "lee@lab.example.org", True),
        ("https://*.example.org", "http://docs.example.org/a?b", True),
        ("https://*.example.org", "https://example.net/.example.org", False),
        ("https://*.example.org", "https://docs.example.org.example.net", False),
        ("https://*.example.org", "https://docs.example.org:8443", False),
        ("https://*.example.org", "lee@docs.example.org", False),
        ("http://localhost:*", "http://localhost:3000/a", True),
        ("https://example.com/acme", "https://example.com/acme/site", True),
        ("https://example.com/acme/*", "https://example.com/acme?tab=1", True),
        ("https://example.com/acme", "https://example.com/acmeless", False),
        ("https://example.com/acme", "https://example.com/acme/%2e%2e/other", False),
        ("general", "General", True),
        ("acme/*", "acme/site", True),
        ("acme/*", "acme/../other", False),
        ("*", "lee@example.org", False),
    ],
)
def test_an_insider_pattern_matches_only_a_party_of_its_own_kind(pattern, party, inside):
    (parsed,) = parties_in(party)

    assert is_insider(parsed, [pattern]) is inside
