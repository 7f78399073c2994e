"""Agents' keys, the encryption key, and the settings that stop a start."""

from datetime import timedelta

import pytest
from django.utils import timezone

from gate.models import WorkerMessage
from gate.services.callers import caller_for_key
from governance import checks, startup
from governance.cli import CommandError, main
from governance.state.home import new_key
from registry.models import AgentKey, ServerSecret
from registry.secrets import encryption, rekey
from registry.services.credentials import agent_key_issue, credentials_limit, person_for_token
from tests.support.registry import make_agent, make_server


@pytest.fixture
def trigate(db, capsys, monkeypatch):
    monkeypatch.setattr(startup, "open_database", lambda: None)

    def run(*words, status=0):
        assert main(words) == status
        printed = capsys.readouterr()
        return (printed.err if status else printed.out).strip()

    return run


def hours_left():
    return [
        key.expires_at and round((key.expires_at - timezone.now()) / timedelta(hours=1))
        for key in AgentKey.objects.order_by("pk")
    ]


def test_rotating_keeps_the_earlier_keys_for_the_overlap_and_prolongs_none(trigate):
    make_agent()
    keys = [trigate("key", "bot"), trigate("key", "bot", "--expires", "2h"), trigate("key", "bot", "--rotate")]
    assert hours_left() == [24, 2, None]
    assert all(map(caller_for_key, keys))

    keys.append(trigate("key", "bot", "--rotate", "--overlap", "0"))
    assert [bool(caller_for_key(key)) for key in keys] == [False, False, False, True]


def test_a_token_is_listed_without_its_secret_and_revoked_by_its_start(trigate, owner):
    first, second = trigate("token", "ada"), trigate("token", "ada", "--expires", "2999-01-31")
    trigate("token", "ada", "--revoke", first[:8])

    listed = [line.split() for line in trigate("token", "ada", "--list").splitlines()[1:]]
    assert [(*line[:2], line[5]) for line in listed] == [
        (first[:8], "revoked", "never"),
        (second[:8], "active", "2999-01-31"),
    ]
    assert (person_for_token(first), person_for_token(second)) == (None, owner)
    assert "None of the tokens" in trigate("token", "ada", "--revoke", "", status=1)


def test_the_maximum_age_holds_for_new_keys_and_starts_to_run_for_old_ones(trigate, settings):
    agent_key_issue(agent=make_agent())
    settings.TRIGATE_KEY_MAX_DAYS = 2

    assert "at most 2 days" in trigate("key", "bot", "--rotate", "--expires", "3d", status=1)
    trigate("key", "bot")
    assert hours_left() == [None, 48]
    credentials_limit()
    assert hours_left() == [48, 48]


def test_the_admin_rotates_too(client, administrator):
    agent = make_agent()
    old = agent_key_issue(agent=agent)
    client.force_login(administrator)

    new = client.post(f"/admin/registry/agent/{agent.pk}/key/", {"days": 7, "overlap_hours": 0}).context["secret"]

    assert (bool(caller_for_key(old)), bool(caller_for_key(new)), hours_left()) == (False, True, [0, 168])


@pytest.fixture
def key_file(db, settings, tmp_path):
    path = settings.TRIGATE_ENCRYPTION_KEY_FILE = tmp_path / "encryption.key"
    path.write_text(new_key())
    for name in "ABC":
        ServerSecret.objects.create(server=make_server(), name=name, ciphertext=encryption.encrypt(name))
    WorkerMessage.objects.create(key="p", ciphertext=encryption.encrypt("D"))
    WorkerMessage.objects.create(key="taken")
    return path


def stored():
    rows = [*ServerSecret.objects.all(), WorkerMessage.objects.get(key="p")]
    return "".join(encryption.decrypt(row.ciphertext) for row in rows)


def test_an_interrupted_rotation_loses_nothing_and_the_old_key_is_not_needed_afterwards(trigate, key_file, monkeypatch):
    old, encrypt, left = key_file.read_text(), encryption.encrypt, iter("12")
    with monkeypatch.context() as patch:
        patch.setattr(encryption, "encrypt", lambda text: next(left) and encrypt(text))
        trigate("rekey", status=1)
    assert stored() == "ABCD"

    assert "Re-encrypted 2 stored values" in trigate("rekey", "--forget-old")
    assert (stored(), old in key_file.read_text()) == ("ABCD", False)


def test_a_value_entered_during_a_rotation_stays(trigate, key_file, monkeypatch):
    encrypt = encryption.encrypt

    def racing(text):
        if text == "B":
            ServerSecret.objects.filter(name="B").update(ciphertext=encrypt("b"))
        return encrypt(text)

    monkeypatch.setattr(encryption, "encrypt", racing)
    trigate("rekey")

    assert stored() == "AbCD"


def test_keys_from_the_environment_rotate_in_steps(trigate, key_file, settings):
    old, new = key_file.read_text(), new_key()
    rekey.keys_record(folder="here")
    settings.TRIGATE_ENCRYPTION_KEY_FILE, settings.TRIGATE_ENCRYPTION_KEYS = None, [old]
    assert '"NEW OLD"' in trigate("rekey", status=1)

    settings.TRIGATE_ENCRYPTION_KEYS = [new]
    assert "(trigate.E009)" in trigate("rekey", status=1)

    settings.TRIGATE_ENCRYPTION_KEYS = [new, old]
    trigate("rekey")
    settings.TRIGATE_ENCRYPTION_KEYS = [new]
    assert (stored(), checks.findings()) == ("ABCD", [])


def test_a_replaced_key_is_refused_until_it_is_accepted(trigate, settings):
    rekey.keys_record(folder="here")
    settings.SECRET_KEY = new_key()
    assert "(trigate.E008)" in trigate("token", "ada", status=1)

    trigate("rekey", "--accept")
    assert trigate("check", "--local") == "No problems found."


@pytest.mark.parametrize(
    ("name", "value", "id"),
    [
        ("TRIGATE_PUBLIC_URL", "http://gate.example.org", "E001"),
        ("TRIGATE_PUBLIC_URL", "http://127.0.0.1.example.org", "E001"),
        ("ALLOWED_HOSTS", ["*"], "E002"),
        ("TRIGATE_TRUSTED_PROXIES", ["0.0.0.0/0"], "E003"),
        ("SECRET_KEY", "change me", "E005"),
        ("TRIGATE_ENCRYPTION_KEYS", ["x" * 64], "E006"),
    ],
)
def test_an_unsafe_setting_stops_the_start_unless_it_is_silenced(db, settings, capsys, name, value, id):
    setattr(settings, name, value)
    with pytest.raises(CommandError, match=f"trigate.{id}"):
        checks.start_check()

    settings.SILENCED_SYSTEM_CHECKS = [f"trigate.{id}"]
    checks.start_check()
    assert capsys.readouterr().err == ""


def test_a_key_file_that_everyone_can_read_stops_the_start(db, settings, tmp_path):
    settings.TRIGATE_HOME = tmp_path
    (tmp_path / "secret.key").touch()
    (tmp_path / "secret.key").chmod(0o644)

    with pytest.raises(CommandError, match=r"chmod 600 .*secret.key \(trigate.E007\)"):
        checks.start_check()
