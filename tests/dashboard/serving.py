"""A real server on the scene. `python -m tests.dashboard.serving` is the half that runs with the server's settings."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.live import LiveGate


def stage(gate):
    command = [sys.executable, "-m", "tests.dashboard.serving"]
    env = gate.env | {"TRIGATE_ALLOWED_HOSTS": "testserver"}
    subprocess.run(command, env=env, cwd=Path(__file__).parents[2], check=True)


@contextmanager
def served_scene():
    with LiveGate() as gate:
        stage(gate)
        gate.start()
        yield gate


if __name__ == "__main__":
    from governance.startup import open_database

    open_database()
    from tests.dashboard.scene import make_scene

    make_scene()
