"""What a server's command runs, and the ways in which that can change without anyone deciding so."""

import posixpath
import re
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from registry.text import printable

# The words that start a program which downloads what it runs, and the kind of package that follows.
_RUNNERS = {
    ("npx",): "npm",
    ("bunx",): "npm",
    ("pnpx",): "npm",
    ("bun", "x"): "npm",
    ("npm", "exec"): "npm",
    ("pnpm", "dlx"): "npm",
    ("yarn", "dlx"): "npm",
    ("dnx",): "npm",
    ("uvx",): "python",
    ("uv", "tool", "run"): "python",
    ("pipx", "run"): "python",
    ("docker", "run"): "image",
    ("podman", "run"): "image",
}
_NAMES_PACKAGE = {"npm": ("-p", "--package"), "python": ("--from", "--spec"), "image": ()}
_TAKES_VALUE = {
    "npm": r"--(registry|cache|prefix|userconfig|loglevel|node-options)",
    "python": r"-[pwicf]|--(python|with.*|.*index(-url)?|directory|project|env-file|constraints?|exclude-newer)",
    # Most of docker's options take one, so this names those that don't.
    "image": r"(?!(-[itdPq]+|--(rm|init|interactive|tty|detach|privileged|read-only|quiet))\Z)-.*",
}
_PINNED = {
    "npm": r".+@v?\d+\.\d+\.\d+([-+][\w.+-]+)?|.+#[0-9a-f]{7,}",
    "python": r".+(==|@)v?\d[\w.!+-]*|.+@[0-9a-f]{7,}(#.*)?",
    "image": r".+@sha256:\w+|.+:[^/]*\d[^/]*",
}
_TEMPORARY = re.compile(
    r"(/private)?(/tmp|/var/tmp|/var/folders)(/|\Z)|/dev/shm/|.*/(appdata/local|windows)/temp/|.*/_npx/|(%te?mp%|\$\{?tmpdir)",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r".*\.(py|[cm]?[jt]s|sh|rb|jar|dll|php|exe)")
# Also as an option's value, or as the host's side of a container's volume.
_RELATIVE = re.compile(r"(\A|=)\.\.?(\Z|[/\\:,])")
_FULL = re.compile(r"[/~$]|[A-Za-z]:")


@dataclass(frozen=True)
class Package:
    name: str
    is_pinned: bool


def program_name(path: str) -> str:
    return re.sub(r"\.(exe|cmd|bat)\Z", "", re.split(r"[/\\]", path)[-1].lower())


def package_of(command: Sequence[str]) -> Package | None:
    """The package or image that the command downloads, also behind `cmd /c`, `env` or `sh -c`."""
    words = _unwrapped(command)
    for at, word in enumerate(words):
        for (runner, *verbs), kind in _RUNNERS.items():
            start = at + 1 + len(verbs)
            if program_name(word) == runner and words[at + 1 : start] == verbs:
                spec = _first_operand(words[start:], kind)
                if not spec or spec.startswith((".", "/", "~", "file:", "$")):
                    return None
                name = re.split(r"(?<=.)[@=<>~\[:#]", re.sub(r"\A[\w+]+://([^/]*@)?|\?.*", "", spec))[0]
                return Package(name, bool(re.fullmatch(_PINNED[kind], spec)))
    return None


def command_warnings(command: Sequence[str], cwd: str = "") -> list[str]:
    warnings = []
    if (package := package_of(command)) and not package.is_pinned:
        warnings.append(
            f"The command names no exact version of {package.name}, so a new release would run unreviewed. "
            "A pin notices a changed definition, not changed behaviour."
        )
    if any(map(_is_temporary, _code_paths(_unwrapped(command), cwd))):
        warnings.append("The command's code lies in a temporary folder, where it can be replaced or cleared away.")
    if path := relative_path(command, cwd):
        warnings.append(
            f"The path “{printable(path, 80)}” is relative, so it means the folder that Trigate was started in, "
            "not your project. Give the server a working folder, in full."
        )
    return warnings


def relative_path(command: Sequence[str], cwd: str) -> str:
    """A working folder or an argument whose meaning depends on where Trigate was started."""
    if not command or _FULL.match(cwd):
        return ""
    return cwd or next(filter(_RELATIVE.search, _unwrapped(command)), "")


def _unwrapped(command: Sequence[str]) -> list[str]:
    if (
        len(command) >= 3
        and re.fullmatch(r"(ba|z|da)?sh|cmd", program_name(command[0]))
        and len(command[-1].split()) > 1
    ):
        try:
            return [*command[:-1], *shlex.split(command[-1])]
        except ValueError:
            pass
    return list(command)


def _first_operand(words: Sequence[str], kind: str) -> str:
    remaining = iter(words)
    for word in remaining:
        option, has_value, value = word.partition("=")
        if option in _NAMES_PACKAGE[kind]:
            return value if has_value else next(remaining, "")
        if not word.startswith("-"):
            return word
        if not has_value and re.fullmatch(_TAKES_VALUE[kind], option):
            next(remaining, "")
    return ""


def _code_paths(words: Sequence[str], cwd: str) -> list[str]:
    """The program and its scripts. A folder that the server is merely given to work on is not among them."""
    projects = [word for option, word in pairwise(words) if option in ("--directory", "--project")]
    paths = [
        *(word for word in words[:1] if re.search(r"[/\\]", word)),
        *(word for word in words[1:] if _SCRIPT.fullmatch(word)),
        *(projects if words and program_name(words[0]) == "uv" else ()),
    ]
    return [posixpath.join(cwd, path.replace("\\", "/")) for path in paths]


def _is_temporary(path: str) -> bool:
    path = posixpath.normpath(path)
    return bool(_TEMPORARY.match(path)) or path.startswith(f"{tempfile.gettempdir()}/")
