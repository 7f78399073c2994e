import io
import json
import os
import sys
from contextlib import ExitStack
from unittest import mock

import pytest

from governance.cli import main
from governance.service.local_gate import LocalGate
from tests.gate.client.conftest import dead_url  # noqa: F401
from tests.support.upstream import Scripted, definition

NOTES = [
    definition("list_notes", description="Lists the notes.", annotations={"readOnlyHint": True}),
    definition("delete_note", description="Permanently deletes a note.", annotations={"destructiveHint": True}),
]


class Home:
    """A scratch home, in which `trigate` runs in this process."""

    def __init__(self, path, capsys, cleanup):
        self.path, self._capsys, self._cleanup = path, capsys, cleanup

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return file

    def read(self, name):
        return json.loads((self.path / name).read_text())

    def files(self):
        return {file: file.read_bytes() for file in self.path.rglob("*") if file.is_file()}

    def server(self, name, tools=NOTES, transport="stdio", **script):
        server = self._cleanup.enter_context(Scripted(self.path.parent / name, transport))
        server.script(tools=tools, **script)
        server.entry = {"url": server.url} if server.url else {"command": server.command[0], "args": server.command[1:]}
        return server

    def run(self, *words, typed="", status=0):
        with mock.patch.object(sys, "stdin", io.StringIO(typed)):
            ended = main(words)
        printed = "".join(self._capsys.readouterr())
        assert ended == status, printed
        return printed

    def init(self, *words, **more):
        return self.run("init", "--yes", "--no-service", *words, **more)


@pytest.fixture
def home(tmp_path, monkeypatch, capsys):
    """Its systemctl and launchctl only note what they are told."""
    for folder in ("home", "bin"):
        (tmp_path / folder).mkdir()
    for program in ("systemctl", "launchctl"):
        (tmp_path / "bin" / program).write_text(f'#!/bin/sh\necho {program} "$@" >> {tmp_path}/told\n')
        (tmp_path / "bin" / program).chmod(0o700)
    environment = {"HOME": str(tmp_path / "home"), "TRIGATE_HOME": str(tmp_path / "state")}
    environment["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    monkeypatch.chdir(tmp_path / "home")
    with mock.patch.dict(os.environ, environment, clear=True), ExitStack() as cleanup:
        yield Home(tmp_path / "home", capsys, cleanup)


@pytest.fixture
def offline(home, db, monkeypatch):
    """That home with the tests' database, and without a running gate. `test_live.py` has the real one."""
    monkeypatch.setattr("governance.startup.open_database", lambda: None)
    monkeypatch.setattr(LocalGate, "start", lambda gate: False)
    monkeypatch.setattr("governance.onboarding.setup.sample_call", lambda *_, **__: iter(()))
    monkeypatch.setattr("governance.onboarding.doctor.connection_problem", lambda settings: "")
    return home
