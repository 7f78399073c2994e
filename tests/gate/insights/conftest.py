import pytest

from governance.cli import main
from tests.gate.policy.flow.conftest import ada, chat, clean  # noqa: F401


@pytest.fixture
def trigate(db, monkeypatch, capsys):
    monkeypatch.setattr("governance.startup.open_database", lambda: None)
    return lambda *words: (main([*map(str, words)]), *capsys.readouterr())


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client
