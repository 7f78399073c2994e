import pytest

from tests.governance.state.support import empty_install

pytestmark = [pytest.mark.live, pytest.mark.once]


def test_a_backup_under_another_key_is_refused(source, monkeypatch, tmp_path):
    monkeypatch.setitem(source.gate.env, "TRIGATE_SECRET_KEY", "a key that this database has never seen")

    finished = source.gate.attempt("backup", tmp_path / "useless.backup")

    assert (finished.returncode, "trigate.E008" in finished.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_the_key_file_that_a_restore_replaces_is_kept(source):
    with empty_install() as gate:
        gate.state.mkdir(parents=True, exist_ok=True)
        (gate.state / "encryption.key").write_text("the key of a database that was moved aside\n")

        gate.run("restore", source.path)

        [kept] = gate.state.glob("encryption.key.replaced-*")
        assert (kept.read_text(), kept.stat().st_mode & 0o777) == (
            "the key of a database that was moved aside\n",
            0o600,
        )
