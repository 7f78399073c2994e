"""Asks git what only this machine knows of the project. The hook loads this only for a prompt and a few commands."""

import os
import re
import subprocess
import time

from gate.client.adapters.base import Json

_MAX_PATHS = 1000
_MAX_WORDS = 100
_WORD = re.compile(r"""[^\s;&|<>()'"`$*?=]+""")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
# The hook runs outside the client's sandbox, so git must run no program that the repository's settings name.
_INERT = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "protocol.allow": "never"}
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


class _Git:
    def __init__(self, folder: str, seconds: float) -> None:
        self.folder, self.deadline, self.settings = folder, time.monotonic() + seconds, dict(_INERT)

    def lines(self, *words: str, end: str = "\0") -> list[str]:
        environment = {**os.environ, **_ENVIRONMENT, "GIT_CONFIG_COUNT": str(len(self.settings))}
        for at, (key, value) in enumerate(self.settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}
        command, seconds = ["git", "-C", self.folder, *words], self.deadline - time.monotonic()
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=True
        )
        return [line for line in os.fsdecode(done.stdout).split(end) if line]


def repository_report(project: str, cwd: str, command: str, seconds: float) -> Json | None:
    """None if git is missing, too old, too slow or has too much to say. The gate then takes the stricter side."""
    if not os.path.isabs(project):  # noqa: PTH117
        return None
    # Windows would otherwise run a git.exe that lies in the working folder.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        report = _report(_Git(project, seconds), cwd, command)
    except subprocess.CalledProcessError as error:
        return {} if b"not a git repository" in error.stderr else None
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return report if all(len(value) <= _MAX_PATHS for value in report.values()) else None


def _report(git: _Git, cwd: str, command: str) -> Json:
    # Unlike --show-toplevel, this spells the root as the client does, with any symbolic link in its path.
    root = git.folder = _joined(git.folder, "".join(git.lines("rev-parse", "--show-cdup", end="\n")))
    settings = git.lines("config", "--list", "-z")
    if "protocol.allow\nnever" not in settings:
        raise ValueError("Git before 2.31 takes no settings from the environment.")
    for name in {line.partition("\n")[0].rpartition(".")[0] for line in settings if line.startswith("filter.")}:
        git.settings |= {f"{name}.clean": "", f"{name}.process": "", f"{name}.required": "false"}

    report: Json = {"folder": root, "changed": [], "untracked": [], "foreign": []}
    shown = ("--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all", "--no-renames")
    for line in git.lines("status", "--porcelain", "-z", *shown):
        path = _joined(root, line[3:])
        is_foreign = line[0] == "!" or (line[0] == "?" and os.path.lexists(f"{path}/.git"))
        if not path.endswith("/__pycache__"):
            report["foreign" if is_foreign else "untracked" if line[0] == "?" else "changed"].append(path)
    remotes = (line.split()[:2] for line in git.lines("remote", "-v", end="\n"))
    report["remotes"] = sorted({_LOGIN.sub("", " ".join(words)) for words in remotes})
    listed = git.lines("worktree", "list", "--porcelain", end="\n")
    report["worktrees"] = [root, *(line[9:] for line in listed if line.startswith("worktree "))]

    words = [word for word in dict.fromkeys(_WORD.findall(command)) if word[0] != "-" and len(word) < 256][:_MAX_WORDS]
    named = [_joined(cwd, os.path.expanduser(word)) for word in words]  # noqa: PTH111
    # `mkdir -p` also makes the folders above a path.
    above = (path[:end] for path in named for end in range(len(root) + 1, len(path)) if path[end] == os.sep)
    report["absent"] = [path for path in dict.fromkeys([*named, *above]) if not os.path.lexists(path)]
    inside = [path[len(root) + 1 :] for path in named if path.startswith(root + os.sep) and os.path.isfile(path)]  # noqa: PTH113
    # A file that is marked assume-unchanged or skip-worktree has another letter, and may differ unseen.
    tracked = git.lines("ls-files", "-v", "-z", "--", *inside) if inside else []
    report["tracked"] = [_joined(root, line[2:]) for line in tracked if line[0] == "H"]
    return report


def _joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))  # noqa: PTH118
