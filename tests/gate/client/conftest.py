import io
import os
import socket
import sys

import pytest

from governance.cli import main

KEY = "tgk_" + "k" * 43


@pytest.fixture
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def home(tmp_path, monkeypatch, dead_url):
    """A scratch home and project folder, in an environment that points nowhere else."""
    for name in list(os.environ):
        if name not in ("PATH", "LANG", "CI", "DJANGO_SETTINGS_MODULE", "PYTEST_CURRENT_TEST"):
            monkeypatch.delenv(name)
    for folder in ("home", "project"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TRIGATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TRIGATE_URL", dead_url)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "home"


@pytest.fixture
def connect(home, monkeypatch, capsys):
    """Runs `trigate connect`, with the key on standard input, and returns all that it printed."""

    def run(*words, stdin=KEY, status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        ended = main(["connect", *words])
        run.printed = capsys.readouterr()
        assert ended == status, run.printed.err
        return run.printed.out + run.printed.err

    return run
