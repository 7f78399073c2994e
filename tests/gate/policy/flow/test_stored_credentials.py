import base64
import json
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from gate.models import Approval, Conversation, Decision, HeldArguments, TaintedTarget
from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.leaks import Watchlist, credential
from gate.policy.flow.mask import WITHHELD, Mask
from gate.policy.text import excerpt
from gate.services.conversations import conversation_reset
from gate.services.held_arguments import arguments_of, closed_arguments_erase
from registry.secrets import encryption
from registry.secrets.rekey import secrets_reencrypt
from tests.gate.policy.flow.test_credentials import PASSWORD, TOKEN, b64
from tests.support.registry import make_tool

KEYED = Fingerprints(b"key")
WATCHED = [Watchlist([credential(each, "lab/notes", KEYED) for each in (TOKEN, PASSWORD)], KEYED)]


def shows(text, secret=TOKEN):
    return any(secret[at : at + 8].lower() in text.lower() for at in range(len(secret) - 7))


@pytest.fixture
def knows(clean):
    """An agent whose conversation has read the token."""
    overwrites = [{"severity": "irreversible", "says": "Overwrites {path}"}]
    make_tool("lab/overwrite", "writes", reach="self", targets={"path": ["path"]}, destructive=overwrites)
    clean.reads("notes", f"GITHUB_TOKEN={TOKEN}")
    return clean


@pytest.mark.parametrize(
    "written",
    [
        TOKEN,
        b64(TOKEN),
        base64.encodebytes(f"{'ab' * 25}{TOKEN}".encode()).decode().strip(),
        TOKEN.encode().hex(" "),
        quote(PASSWORD, safe=""),
        quote(b64(PASSWORD), safe=""),
        b64(TOKEN.encode().hex()),
    ],
)
def test_a_mask_takes_out_the_credential_and_leaves_the_words_around_it(written):
    call = {"text": f"Put {written} into it", "n": 1}

    masked = Mask(WATCHED, call).exact(call)

    assert masked["text"].startswith(f"Put {WITHHELD}") and masked["text"].endswith(" into it")
    assert not WATCHED[0].leaks_in(masked) and not shows(masked["text"], written)


@given(st.integers(3, 60), st.sampled_from([TOKEN, PASSWORD, b64(TOKEN).rstrip("=")]), st.booleans())
def test_no_excerpt_keeps_the_start_or_the_end_of_a_credential(kept, written, is_lowered):
    mask = Mask(WATCHED, f"At {written}")
    start, end = excerpt(f"At {written}", kept + 4), f"It… {written[-kept:]} is wrong"

    assert mask.quoted(start.lower() if is_lowered else start)[3:].rstrip("…") == WITHHELD
    assert mask.quoted(end) == f"It… {WITHHELD} is wrong"


def test_keys_that_differ_only_in_a_credential_both_stay():
    call = {TOKEN: "first", PASSWORD: "second"}

    masked = Mask(WATCHED, call).exact(call)

    assert list(masked.values()) == ["first", "second"] and not WATCHED[0].leaks_in(masked)


def test_text_that_is_too_much_to_search_is_withheld_whole_and_the_rest_stays():
    call = {"path": "/srv/app/notes.txt", "text": "gh" * 300_000, "key": f"is {TOKEN}"}

    assert Mask(WATCHED, call).exact(call) == call | {"text": WITHHELD, "key": f"is {WITHHELD}"}


@pytest.mark.parametrize("folder", ["/srv", "/srv/" + "x" * 55])
def test_a_held_call_is_stored_masked_and_can_still_be_read_and_approved(knows, ada, stored, folder):
    call = {"path": f"{folder}/{TOKEN}", "text": f"DEBUG=1\nKEY={TOKEN}\n"}

    held = knows.call("overwrite", **call)

    shown = ada.get(f"approvals/{held['approval']['id']}").json()
    assert shown["arguments"] == {"path": f"{folder}/{WITHHELD}", "text": f"DEBUG=1\nKEY={WITHHELD}\n"}
    assert shown["destructive"]["summary"].startswith(f"Overwrites {folder}/{WITHHELD}")
    assert held["approval"]["url"] in held["message"]
    assert arguments_of(Approval.objects.get()) == call
    assert not shows(stored())
    ada.answer(held, "once")
    assert knows.outcome("overwrite", **call | {"text": "another"}) == "ask"
    assert knows.outcome("overwrite", **call) == "allow"
    assert not shows(stored())


def test_a_refusal_that_quotes_the_call_is_masked_and_so_are_its_name_and_id(knows, stored):
    make_tool("lab/count", input_schema={"type": "object", "properties": {"n": {"type": "integer"}}})

    assert WITHHELD in knows.call("count", n=TOKEN)["message"]
    knows.call("count", n=f"{'x ' * 20}{TOKEN}{' y' * 90}")
    knows.call(TOKEN)
    knows.decide(f"{'no name ' * 8}{TOKEN}")
    knows.decide("lab/notes", [TOKEN])
    first = knows.decide("lab/notes", call_id=f"call-{TOKEN}")

    assert knows.decide("lab/notes", call_id=f"call-{TOKEN}") == first
    assert not shows(stored())


def test_a_tainted_target_that_names_a_credential_is_stored_as_the_folder_above_it(knows, stored):
    knows.reads("web")
    assert knows.outcome("save", path=f"/w/keys/{TOKEN}/note") == "allow"
    knows.reads("read", path=f"/w/keys/{TOKEN}/note")

    assert TaintedTarget.objects.get().target == "/w/keys"
    assert not shows(stored())
    later = knows.new_conversation().call("read", path=f"/w/keys/{TOKEN}/note")
    assert "untrusted" in Decision.objects.get(id=later["id"]).labels


def test_no_lasting_answer_is_offered_that_would_have_to_keep_a_credential(knows, stored):
    make_tool("lab/jot", "writes", reach="self", targets={"path": ["path"]})
    knows.agent.profile.flow = "trifecta"
    knows.agent.profile.save()
    knows.reads("web")

    naming = knows.call("jot", path=f"/w/{TOKEN}")
    beside = knows.call("jot", path="/w/.env", text=TOKEN)

    assert Approval.objects.get(pk=naming["approval"]["id"]).answers == ["once", "deny"]
    assert "always" in Approval.objects.get(pk=beside["approval"]["id"]).answers
    assert not shows(stored())


def test_an_approval_from_before_the_credential_was_watched_is_masked_when_the_call_is_repeated(knows):
    knows.call("overwrite", path="/srv/a", text=PASSWORD)
    knows.reads("notes", f"DB_PASSWORD={PASSWORD}")

    knows.call("overwrite", path="/srv/a", text=PASSWORD)

    assert Approval.objects.get().arguments == {"path": "/srv/a", "text": WITHHELD}


@pytest.mark.parametrize("ending", ["spent", "denied", "reset", "retired", "out of time"])
def test_the_exact_arguments_are_erased_however_the_approval_closes(knows, ada, owner, ending):
    held = knows.call("overwrite", path="/srv/a", text=TOKEN)
    assert (closed_arguments_erase(), HeldArguments.objects.count()) == (0, 1)

    if ending == "spent":
        ada.answer(held, "once")
        assert (closed_arguments_erase(), HeldArguments.objects.count()) == (0, 1)
        knows.call("overwrite", path="/srv/a", text=TOKEN)
    elif ending == "denied":
        ada.answer(held, "deny")
    elif ending == "reset":
        conversation_reset(conversation=Conversation.objects.get(), user=owner)
    elif ending == "retired":
        knows.agent.retired = True
        knows.agent.save()
    else:
        Approval.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
        closed_arguments_erase()

    assert not HeldArguments.objects.exists()
    assert arguments_of(Approval.objects.get()) is None


def test_the_exact_arguments_move_to_a_new_key(knows, settings):
    knows.call("overwrite", path="/srv/a", text=TOKEN)
    old, settings.TRIGATE_ENCRYPTION_KEY_FILE = encryption.keys(), None
    settings.TRIGATE_ENCRYPTION_KEYS = ["new", *old]

    secrets_reencrypt()

    settings.TRIGATE_ENCRYPTION_KEYS = ["new"]
    assert TOKEN in json.dumps(arguments_of(Approval.objects.get()))


def test_a_call_without_a_credential_is_stored_as_it_came(knows):
    knows.call("overwrite", path="/srv/a", text="ghp_ is how they start")

    assert Approval.objects.get().arguments == {"path": "/srv/a", "text": "ghp_ is how they start"}
    assert not HeldArguments.objects.exists() and "withheld" not in Decision.objects.first().basis
