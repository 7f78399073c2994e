"""A real server on the scene. `python -m tests.gate.admin.serving` is the half that runs with the server's settings."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.live import LiveGate
from tests.support.paths import ROOT


def stage(gate):
    command = [sys.executable, "-m", "tests.gate.admin.serving"]
    env = gate.env | {"TRIGATE_ALLOWED_HOSTS": "testserver"}
    subprocess.run(command, env=env, cwd=ROOT, check=True)


@contextmanager
def served_scene():
    with LiveGate() as gate:
        stage(gate)
        gate.start()
        yield gate


if __name__ == "__main__":
    from governance.startup import open_database

    open_database()
    from tests.gate.admin.scene import make_scene

    make_scene()
