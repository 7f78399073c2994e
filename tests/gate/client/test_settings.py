import subprocess
import sys

import pytest

from gate.client.settings import ClientError, Settings


@pytest.mark.parametrize(
    "given", ["https://gate.example.org", " HTTPS://gate.example.org/ ", "https://gate.example.org/mcp"]
)
def test_the_address_may_be_written_as_people_paste_it(home, given):
    assert Settings(url=given).url == "https://gate.example.org"


@pytest.mark.parametrize(
    "given", ["gate:8000", "ftp://gate", "http://", "http://a:hunter2@gate", "http://gate:x", "http://a\nb"]
)
def test_a_bad_address_is_refused_without_being_quoted(home, given):
    with pytest.raises(ClientError, match="TRIGATE_URL") as refusal:
        Settings(url=given)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "is_local"),
    [("127.0.0.1:80", True), ("localhost", True), ("[::1]:80", True), ("127.0.0.1.example", False), ("gate", False)],
)
def test_only_loopback_counts_as_local(home, host, is_local):
    assert Settings(url=f"http://{host}").is_local is is_local


@pytest.mark.parametrize("given", ["0", "-1", "nan", "inf", "5s"])
def test_a_bad_timeout_is_refused(home, monkeypatch, given):
    monkeypatch.setenv("TRIGATE_TIMEOUT", given)
    with pytest.raises(ClientError, match="TRIGATE_TIMEOUT"):
        Settings()


def test_the_key_file_wins_and_is_read_afresh(home, monkeypatch):
    monkeypatch.setenv("TRIGATE_KEY", "tgk_left_over")
    monkeypatch.setenv("TRIGATE_KEY_FILE", "~/key")
    settings = Settings()

    for key in ("tgk_first", "tgk_second"):
        (home / "key").write_bytes(f"\ufeff{key}\r\n".encode())
        assert settings.key() == key
    assert Settings(key="tgk_given").key() == "tgk_given"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\n", "empty"), (b"tgk_a\ntgk_b", "nothing else"), ("tgk_a".encode("utf-16"), "UTF-8"), (b"tgt_a", "person's")],
)
def test_a_file_that_holds_no_agent_key_is_refused(home, content, cause):
    (home / "key").write_bytes(content)
    with pytest.raises(ClientError, match=cause):
        Settings(key_file=str(home / "key")).key()


def test_reading_the_settings_imports_nothing_else():
    script = (
        "import os, sys; old = set(sys.modules); import gate.client.settings; print(*sorted(set(sys.modules) - old))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout

    assert printed.split() == ["gate", "gate.client", "gate.client.settings"]
