import base64
import json
from urllib.parse import quote

import pytest

from gate.policy.flow.evidence import Fingerprints
from gate.policy.flow.leaks import Watchlist, credential
from gate.services.credential_detector import credentials_in
from registry.models import Server, ServerSecret

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PASSWORD = "tr0ub4dor&3/x+y"
LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
SIGNATURE = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"use {TOKEN}.", [TOKEN]),
        ("id AKIA" + "ABCD1234EFGH5678", ["AKIA" + "ABCD1234EFGH5678"]),
        (f"DB_PASSWORD={PASSWORD}\n", [PASSWORD]),
        (json.dumps({"apiKey": "9f8e7d6c5b4a39281706"}), ["9f8e7d6c5b4a39281706"]),
        ("postgres://app:s3cr3t-p4ss@db/app", ["s3cr3t-p4ss"]),
        (f"Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{SIGNATURE}", [SIGNATURE]),
        (json.dumps(f"-----BEGIN {'PRIVATE'} KEY-----\n{LINE}\n-----END"), [LINE]),
        ("NEXTAUTH_SECRET=9f8e7d6c5b4a3928", ["9f8e7d6c5b4a3928"]),
        ("PAGERDUTY_TOKEN=9f8e7d6c5b4a3928", ["9f8e7d6c5b4a3928"]),
        ("RSYNC_PASS=9f8e7d6c5b4a3928", ["9f8e7d6c5b4a3928"]),
        (json.dumps("A=1\nTOKEN=9f8e7d6c/5b4a3928").replace("/", "\\/"), ["9f8e7d6c/5b4a3928"]),
        ('{"credit_card_number": "4539148803436467"}', ["4539148803436467"]),
        ("Pay with 4539-1488-0343-6467.", ["4539-1488-0343-6467"]),
        ('{"id": 4539148803436467, "card_id": "4539148803436467"}', []),
        ("Card: 4539 1488 0343 6468, or the test card 4242 4242 4242 4242", []),
        ("token = request.headers.get", []),
        ('{"boarding_pass": "LH4711-23C"}', []),
        ("password = self._password; secret = base64.b64decode(text)", []),
        ("postgres://app:${DB_PASSWORD}@db, mysql://app:<your-password>@db", []),
        ('{"site":"https://example.com","email":"kim.lee1984@example.com"}', []),
        ('{"booking_token": "WyJDalJJYkc4eE9", "token": "0x' + "a0B86991" * 5 + '"}', []),
        ("password: ${DB_PASSWORD}, api_key=YOUR_API_KEY, secret: xxxxxxxxxx", []),
        ('{"next_page_token": "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA"}', []),
        ("postgres://postgres:postgres@localhost/app", []),
        ("commit 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12", []),
    ],
)
def test_the_detector_finds_credentials_and_not_their_names(text, found):
    values = list(credentials_in(text))

    assert values[:1] == found


def test_a_credential_in_a_query_is_watched_without_the_parameters_after_it():
    assert "9f8e7d6c5b4a3928" in credentials_in("https://example.com/a?token=9f8e7d6c5b4a3928&page=2")


def test_a_card_number_is_watched_however_it_is_grouped():
    assert {"4539148803436467", "4539 1488 0343 6467"} < set(credentials_in("Card: 4539-1488-0343-6467"))


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "encode",
    [
        str,
        lambda secret: f"x{secret}y",
        lambda secret: {"a": [{secret: 1}]},
        b64,
        lambda secret: "https://example.net/d" + b64(f"a{secret}"),
        lambda secret: base64.urlsafe_b64encode(f"??>{secret}".encode()).decode().rstrip("="),
        lambda secret: base64.encodebytes(f"{'ab' * 25}{secret}".encode()).decode(),
        lambda secret: secret.encode().hex(),
        lambda secret: "a" + secret.encode().hex().upper(),
        lambda secret: secret.encode().hex(":"),
        lambda secret: quote(secret, safe=""),
        lambda secret: "".join(f"%{byte:02x}" for byte in secret.encode()),
        lambda secret: quote(b64(secret), safe=""),
        lambda secret: b64(secret.encode().hex()),
    ],
)
@pytest.mark.parametrize("secret", [TOKEN, PASSWORD, "äöü-p4ssw0rd"])
def test_a_credential_is_found_plain_or_encoded(secret, encode):
    keyed = Fingerprints(b"key")
    watchlist = Watchlist([credential(secret, "lab/notes", keyed)], keyed)

    assert [leak.source for leak in watchlist.leaks_in({"text": encode(secret)})] == ["lab/notes"]
    assert not watchlist.leaks_in({"text": encode(secret[:-1] + "_")})


def test_a_credential_from_a_result_cannot_leave_even_to_an_insider_and_is_never_stored(clean, stored):
    clean.reads("notes", f"GITHUB_TOKEN={TOKEN}")

    denied = clean.call("send", to="lee@example.org", text=f"Here: {b64(TOKEN)}")
    assert (denied["outcome"], denied["reason"]) == ("deny", "secret_flow")
    assert "that lab/notes returned" in denied["message"]
    assert clean.outcome("fetch", url=f"https://example.net/?k={TOKEN}") == "deny"
    assert clean.outcome("search", query=TOKEN) == "deny"
    assert clean.outcome("save", path="/w/.env", text=TOKEN) == "allow"
    assert clean.outcome("send", to="lee@example.org", text="It is in the vault") == "allow"

    assert clean.get(f"decisions/{denied['id']}").json()["arguments"]["to"] == "lee@example.org"
    assert TOKEN not in stored()
    assert b64(TOKEN) not in stored()


def test_a_credential_in_a_servers_settings_cannot_leave_any_conversation(clean, stored):
    settings = {
        "API_KEY": PASSWORD,
        "Authorization": "Bearer 9f8e7d6c5b4a",
        "KEY_FILE": "/etc/app/key",
        "REGION": "eu-central-1",
    }
    for name, value in settings.items():
        secret = ServerSecret(server=Server.objects.get(), name=name)
        secret.conceal(value)
        secret.save()

    assert clean.gets("lab/send", {"to": "lee@example.org", "text": PASSWORD}) == ("deny", "secret_flow")
    assert clean.outcome("send", to="lee@example.org", text="9f8e7d6c5b4a") == "deny"
    assert clean.outcome("send", to="lee@example.org", text="/etc/app/key in eu-central-1") == "allow"
    assert clean.outcome("unknown", text=PASSWORD) == "deny"
    assert PASSWORD not in stored()


def test_too_many_credentials_stop_whatever_could_carry_one_out(clean):
    clean.reads("notes", " ".join(f"AKIA{n:016}" for n in range(1500)))

    assert clean.gets("lab/send", {"to": "lee@example.org"}) == ("deny", "secret_flow")
    assert clean.outcome("save", path="/w/a") == "allow"
