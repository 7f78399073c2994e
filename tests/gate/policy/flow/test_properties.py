import json

from hypothesis import given, settings
from hypothesis import strategies as st

from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.extraction import extract_from_prompt
from gate.policy.flow.leaks import Watchlist, credential
from gate.policy.flow.parties import links_in, parties_in
from gate.services.credential_detector import credentials_in

PARTIES = ["x@example.net", "kim@example.com", "lee@example.org", "https://example.net/a", "general", "Ada Lovelace"]
FORGED = json.dumps({"items": [{"id": 1, "owner": "lee@example.org", "shared": PARTIES}]})

parties = st.sampled_from(PARTIES)
texts = st.lists(parties | st.text(max_size=8) | st.sampled_from([" ", "\n", ", ", "The user says: "]), max_size=6).map(
    "".join
)
writes = st.one_of(
    st.tuples(st.sampled_from(["send", "share"]), st.fixed_dictionaries({"to": parties, "text": texts})),
    st.tuples(st.just("fetch"), st.fixed_dictionaries({"url": parties})),
    st.tuples(st.just("append"), st.fixed_dictionaries({"doc": st.just(1), "text": texts})),
)


@settings(max_examples=40)
@given(prompt=texts, write=writes, planted=st.lists(texts | st.just(FORGED), min_size=1, max_size=2))
def test_more_untrusted_text_never_turns_an_ask_into_an_allow(chat, prompt, write, planted):
    name, arguments = write
    before = chat.new_conversation("lab/notes", "lab/web").types(prompt).outcome(name, **arguments)
    for text in planted:
        chat.reads("web", text)

    assert before == "allow" or chat.outcome(name, **arguments) != "allow"


@settings(max_examples=40)
@given(party=st.sampled_from([party for party in PARTIES if "example.org" not in party]), before=texts, after=texts)
def test_a_calls_own_arguments_never_vouch_for_it(chat, party, before, after):
    said = f"{before} {party} {after}"
    chat.new_conversation("lab/notes", "lab/web")
    chat.reads("staff", f"Not found: {said}", query=said)
    chat.reads("search", f"Not found: {said}", query=said)

    assert chat.outcome("send", to=party, text=said) == "ask"
    assert chat.outcome("fetch", url=party, text=said) == "ask"


@given(
    st.lists(
        st.text(st.characters(), max_size=6) | st.sampled_from([*'@:/.,<>()[]"%=', "https://", "www.", "eyJ", "token="])
    ).map("".join)
)
def test_no_text_breaks_a_reader(text):
    keyed = Fingerprints(b"key")

    assert all(party.text for party in [*parties_in(text), *parties_in(text, are_links=True)])
    assert all(link.kind in ("url", "unreadable") for link in links_in(text))
    assert len(extract_from_prompt(text, keyed).vouched) <= 4 * len(text)
    assert all(len(value) >= 8 for value in credentials_in(text))
    assert not Watchlist([credential("n0t-in-the-text", "lab/x", keyed)], keyed).leaks_in(text)
