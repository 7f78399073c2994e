import plistlib
from pathlib import Path

import pytest

from gate.client.machine import Machine
from gate.client.on_demand import start_gate
from gate.client.settings import Settings
from governance.cli import CommandError
from governance.service.local_gate import LocalGate
from governance.service.managers import manager_for

COMMAND = ["/opt/my tools/100%/trigate", "service", "run"]


def told(home):
    return (home.path.parent / "told").read_text().splitlines()


def test_systemd_gets_a_unit_in_which_odd_paths_stay_whole(home):
    manager = manager_for(Path('/srv/a "b"'), Machine("linux", home.path))

    manager.install(COMMAND)
    lines = manager.file.read_text().splitlines()
    manager.uninstall()

    assert 'ExecStart="/opt/my tools/100%%/trigate" "service" "run"' in lines
    assert r'Environment="TRIGATE_HOME=/srv/a \"b\""' in lines
    actions = ["daemon-reload", f"enable {manager.file.name}", f"disable --now {manager.file.name}"]
    assert told(home) == [f"systemctl --user {action}" for action in actions]
    assert manager.file.parent == home.path / ".config/systemd/user" and not manager.file.exists()


def test_launchd_gets_an_agent_that_is_restarted_only_after_a_failure(home):
    manager = manager_for(Path("/srv/state"), Machine("darwin", home.path))

    manager.install(COMMAND)
    manager.start()

    agent = plistlib.loads((home.path / f"Library/LaunchAgents/{manager.name}.plist").read_bytes())
    assert (agent["ProgramArguments"], agent["KeepAlive"]) == (COMMAND, {"SuccessfulExit": False})
    assert [line.split()[1] for line in told(home)] == ["bootout", "bootstrap", "kickstart"]


def test_without_a_manager_init_goes_on_and_leaves_no_unit(offline):
    (offline.path.parent / "bin/systemctl").write_text("#!/bin/sh\necho No bus >&2; exit 1\n")

    assert "No service was installed" in offline.run("init", "--yes", "claude-desktop")

    assert not LocalGate().manager.is_installed
    with pytest.raises(CommandError, match="No bus"):
        LocalGate().install()


def test_the_service_goes_with_the_last_client(offline):
    offline.run("init", "--yes", "claude-desktop", "gemini")
    offline.run("init", "--undo", "gemini")
    assert LocalGate().manager.is_installed

    offline.run("init", "--undo")

    assert (LocalGate().manager.is_installed, LocalGate().settings, offline.files()) == (False, None, {})


def test_the_gate_keeps_its_own_settings_and_no_other_secret(home, monkeypatch):
    for name in ("TRIGATE_SYNC_MINUTES", "https_proxy", "TRIGATE_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "5")
    gate = LocalGate()
    gate.configure(gate.settings_for(None))
    monkeypatch.delenv("TRIGATE_SYNC_MINUTES")

    assert LocalGate().settings_for(None) == gate.settings
    assert [name for name, value in gate.settings.environment.items() if value == "5"] == [
        "TRIGATE_SYNC_MINUTES",
        "https_proxy",
    ]


def test_a_client_of_another_gate_starts_none(home, dead_url):
    gate = LocalGate()
    gate.configure(gate.settings_for(None))

    assert not start_gate(Settings(url=dead_url, key_file=str(gate.folder / "clients/a.key")))
    assert gate.pid is None and not gate.log.exists()
