"""What the hook learns from real git."""

import os
import subprocess

import pytest

from gate.client.repository import repository_report

pytestmark = pytest.mark.once


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": os.environ["PATH"], "HOME": str(tmp_path)})
    (root := tmp_path / "shop").mkdir()
    for name in ("clean.py", "changed é.py", "hidden.py", ".env", "new.py"):
        (root / name).write_text("1")
    (root / ".gitignore").write_text(".env\n")
    git(root, "init")
    git(root, "add", "clean.py", "changed é.py", "hidden.py", ".gitignore")
    git(root, "-c", "user.name=Ada", "-c", "user.email=ada@example.org", "commit", "-m", "Begin")
    return root


def git(root, *words):
    subprocess.run(["git", "-C", root, *words], check=True, capture_output=True, env=os.environ)


def test_it_tells_what_only_the_machine_knows(shop):
    git(shop, "remote", "add", "origin", "https://ada:hunter2@example.org/acme/shop.git")
    git(shop, "update-index", "--assume-unchanged", "hidden.py")
    git(shop, "worktree", "add", "../fix")
    git(shop, "init", "nested")
    (shop / "changed é.py").write_text("22")

    report = repository_report(str(shop), str(shop), "rm clean.py hidden.py new.py; mkdir -p trial/a", 30)

    assert report["remotes"] == ["origin https://example.org/acme/shop.git"]
    assert set(report["worktrees"]) == {str(shop), str(shop.parent / "fix")}
    assert set(report["foreign"]) == {f"{shop}/.env", f"{shop}/nested"}
    assert (report["changed"], report["untracked"]) == ([f"{shop}/changed é.py"], [f"{shop}/new.py"])
    assert report["tracked"] == [f"{shop}/clean.py"]
    assert f"{shop}/trial" in report["absent"] and f"{shop}/new.py" not in report["absent"]


def test_it_runs_no_program_that_the_repository_names(shop):
    (shop / ".gitattributes").write_text("*.py filter=own\n")
    for key in ("filter.own.clean", "core.fsmonitor"):
        git(shop, "config", key, f"touch {shop}/ran #")
    (shop / "clean.py").write_text("2")

    assert repository_report(str(shop), str(shop), "", 30)["changed"] == [f"{shop}/clean.py"]
    assert not (shop / "ran").exists()


def test_it_says_nothing_where_git_cannot_answer(shop):
    assert repository_report(str(shop.parent), str(shop.parent), "", 30) == {}
    assert repository_report(str(shop / "gone"), str(shop), "", 30) is None
    assert repository_report(str(shop), str(shop), "", 0) is None
    os.environ["PATH"] = str(shop)
    assert repository_report(str(shop), str(shop), "", 30) is None
