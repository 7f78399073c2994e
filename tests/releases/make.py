"""Records what a release stores. Usage: python -m tests.releases.make NAME VENV, where VENV has that release.

`fill.py` and `surface.py` follow today's code, so this records the release that is being made.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tests.releases.support import HERE, MADE_AT, clock_at


def make(folder, programs):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        state = Path(home, "state")
        env = {"HOME": home, "USER": "operator", "TRIGATE_HOME": str(state), **clock_at(MADE_AT)}

        def run(program, *words):
            return subprocess.check_output([programs / program, *words], env=env, cwd=home, text=True)

        (folder / "known.json").write_text(run("python", HERE / "fill.py", HERE / "policy.yaml"))
        run("trigate", "backup", "--force", folder / "trigate.backup")
        (folder / "export.yaml").write_text(run("trigate", "export", "--defaults"))
        run("python", HERE / "surface.py", folder / "surface")
        with ZipFile(folder / "state.zip", "w", ZIP_DEFLATED) as archive:
            for path in sorted(state.rglob("*")):
                if path.is_file() and path.suffix != ".lock":
                    archive.write(path, path.relative_to(state))


if __name__ == "__main__":
    make(HERE / sys.argv[1], Path(sys.argv[2], "bin").absolute())
