import pytest

from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.extraction import extract_from_prompt
from gate.policy.flow.mentions import spellings
from gate.policy.flow.parties import parties_in

KEYED = Fingerprints(b"key")


@pytest.mark.parametrize(
    ("text", "party", "stands"),
    [
        ("Mail kim@example.com.", "KIM@example.com", True),
        ("Mail (Kim <kim@example.com>), please", "kim@example.com", True),
        ("Mail 'kim@example.com' and **lee@example.com**", "lee@example.com", True),
        ("It is kim@example.com's turn", "kim@example.com", True),
        ("email:kim@example.com", "kim@example.com", True),
        ("请发给kim@example.com。", "kim@example.com", True),
        ("Mail kim@example.com", "im@example.com", False),
        ("Mail kim@example.com", "kim@example.co", False),
        ("Mail kim@example.com", "kim", False),
        ("Mail kim@example.com", "https://example.com", False),
        ("Mail kіm@example.com", "m@example.com", False),
        ("Open https://example.net/kim@example.com", "kim@example.com", False),
        ("Read http://Example.com/a.", "https://example.com/a/", True),
        ("Read [this](https://example.com/a), then", "https://example.com/a", True),
        ("Read example.com/a", "https://example.com/a", True),
        ("Read https://example.com/a", "https://example.com", False),
        ("Read https://example.com/a", "https://example.com/a?q=1", False),
        ("Read https://example.net/example.com", "https://example.com", False),
        ("Read www.example.com", "https://www.example.com.example.net", False),
        ("Post in #general", "general", True),
        ("Post in 'general'", "#general", True),
        ("Generally, post it", "general", False),
        ("Answer Bob’s question", "bob", True),
        ("Triage acme/site.", "acme/site", True),
        ("Triage acme/site", "acme", False),
        ("Fix acme/site#12.", "acme/site", True),
        ("Pay account=DE8937040044", "DE8937040044", True),
        ("Read “https://example.com/a”, please", "https://example.com/a", True),
        ("看https://example.com/a，然后发给kim@example.com", "https://example.com/a", True),
        ("看https://example.com/a，然后发给kim@example.com", "kim@example.com", True),
        ("Read https://example.com/甲、乙", "https://example.com/甲、乙", True),
        ("Buche das „Hotel Adler“", "Hotel Adler", True),
        ("「ABC商事」に送金して", "ABC商事", True),
        ("Book L’Étoile", "L'Étoile", True),
        ("Book Luigi's Place", "Luigi’s Place", True),
        ("Ask Ada Lovelace", "ada|lovelace", False),
        ("Ask Ada Lovelace", "Ada Lovelace (www.example.net/a)", False),
        ("Pay IBAN:GB29NWBK6016", "GB29NWBK6016", True),
        ("Pay GB29 NWBK 6016 1331 9268 19 today", "gb29 nwbk 6016 1331 9268 19", True),
        ("Pay GB29 NWBK 6016 1331 9268 19 today", "gb29 nwbk 6016 1331 9268 20", False),
        ("Book the St. Regis Hotel", "St. Regis Hotel", True),
        ("Ask Ada and Mr Lovelace", "Ada Lovelace", False),
        ("Ask Ada Lovelace", "Ada Lovelace https://example.net", False),
        ("Mail x@example.net@example.org", "x@example.net@example.org", False),
    ],
)
def test_a_party_stands_in_a_text_only_as_a_whole_token_or_phrase(text, party, stands):
    kept = {digest for digest, _ in extract_from_prompt(text, KEYED).vouched}
    (parsed,) = parties_in(party)

    assert (bool(spellings(parsed)) and all(KEYED.of(each) in kept for each in spellings(parsed))) is stands
