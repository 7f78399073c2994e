"""Every command sets up what it needs, or says in one line why it cannot."""

import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from governance.cli import CommandError
from governance.startup import open_database
from governance.state import migration
from tests.support.live import LiveGate, free_port


@pytest.mark.live
def test_commands_that_start_together_on_a_fresh_home_all_succeed_and_keep_it_private():
    with LiveGate(migrated=False) as gate, ThreadPoolExecutor() as pool:
        finished = list(pool.map(gate.attempt, ["link"] * 3))

        assert [(one.returncode, one.stderr) for one in finished] == [(0, "")] * 3
        assert len({one.stdout for one in finished}) == 3
        assert stat.S_IMODE(gate.state.stat().st_mode) == 0o700
        assert {stat.S_IMODE(path.stat().st_mode) for path in gate.state.iterdir()} == {0o600}


def test_a_current_database_is_not_migrated_again(db, monkeypatch):
    commands = []
    monkeypatch.setattr(migration, "call_command", lambda name, **_: commands.append(name))

    open_database()

    assert commands == []


def test_a_set_up_that_was_cut_short_is_finished(transactional_db):
    Permission.objects.filter(codename="view_server").delete()

    open_database()

    assert Permission.objects.filter(codename="view_server").exists()


def test_a_database_from_a_newer_version_is_refused(db):
    MigrationRecorder(connection).record_applied("registry", "9999_future")

    with pytest.raises(CommandError, match=r"newer Trigate \(registry 9999_future\)"):
        open_database()


@pytest.mark.live
@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("TRIGATE_DATABASE_URL", "postgresql://ada:hunter2@127.0.0.1:{port}/gate", "Cannot use the database gate"),
        ("TRIGATE_DATABASE_URL", "postgresql://ada:hunter2/x@127.0.0.1/gate", "percent-encoded"),
        ("TRIGATE_DATABASE_URL", "postgresql://ada:hunter2@127.0.0.1", "the name of a database"),
        ("TRIGATE_DATABASE_URL", "mysql://ada:hunter2@127.0.0.1/gate", "must start with postgresql://"),
        ("TRIGATE_PUBLIC_URL", "gate.example.org", "TRIGATE_PUBLIC_URL must be an address"),
        ("TRIGATE_HOME", "/dev/null/state", "TRIGATE_HOME must name a folder"),
    ],
)
def test_a_bad_setting_is_one_line_without_the_password(variable, value, cause):
    with LiveGate(migrated=False) as gate:
        finished = gate.attempt("serve", "--port=0", env={variable: value.format(port=free_port())})

    assert (finished.returncode, finished.stdout) == (1, "")
    assert len(finished.stderr.splitlines()) == 1
    assert cause in finished.stderr
    assert "hunter2" not in finished.stderr
