"""An installed Trigate runs from any folder. Its dependencies are borrowed, so nothing is downloaded."""

import re
import shutil
import subprocess
import sysconfig
import tomllib
import venv

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.live import LiveGate
from tests.support.paths import ROOT
from tests.support.requirements import PATH, require_program


def run(*words, folder):
    env = {"PATH": PATH, "HOME": str(folder.parent), "UV_OFFLINE": "1", "UV_NO_CONFIG": "1"}
    finished = subprocess.run(list(map(str, words)), cwd=folder, env=env, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    git = require_program("git")
    folder = tmp_path_factory.mktemp("source") / "trigate"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "node_modules", "tests"))
    shutil.copy(ROOT / ".gitignore", folder)
    run(git, "init", folder=folder)
    run(git, "add", ".", folder=folder)
    run(git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All", folder=folder)
    return folder


@pytest.mark.live
@pytest.mark.once
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_trigate_serves_its_pages_and_their_files(source, repository, tmp_path):
    uv, environment = require_program("uv"), tmp_path / "environment"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    # Python does not read the .pth files of a borrowed folder, so the checkout itself stays out of reach.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-build-isolation", "--python", environment / "bin" / "python"]
    if source == "wheel":
        run(uv, "build", *offline, "--out-dir", tmp_path, folder=repository)
    target = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    run(uv, "pip", "install", *offline, "--no-deps", target, folder=repository)

    with LiveGate() as gate:
        gate.command = [environment / "bin" / "trigate"]
        gate.start()
        page = gate.http.get("/sign-in/")
        files = re.findall(r'"(/static/[^"]+)"', page.text)

        assert page.status_code == 200
        assert {gate.http.get(file).status_code for file in files} == {200}
        assert len(gate.log().splitlines()) == 2
    for name in ("gate", "registry", "templates"):
        installed = packages / ("governance/templates" if name == "templates" else name)
        assert files_in(repository / name) == files_in(installed)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [line for line in (ROOT / "pins.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in applicable(lines)}

    assert not [line for line in lines if "://" in line]
    for wanted in applicable(project["dependencies"] + project["optional-dependencies"]["dev"]):
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned and pinned in wanted.specifier, f"{wanted} is not pinned: run `make pins`"


def applicable(lines):
    return [one for one in map(Requirement, lines) if one.marker is None or one.marker.evaluate()]
