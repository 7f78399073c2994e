"""How a word holds the parts that are not known until the script runs.

An expanded word is a string in which each unknown part is a name between two NULs. If the script never sets DIR,
`$DIR/out` becomes NUL, `DIR`, NUL, `/out`. No real command line holds a NUL, and an unknown part holds no shell syntax,
so it survives being parsed again by `sh -c` or `eval`.
"""

import posixpath
import re

from gate.policy.paths import DRIVE

UNKNOWN_PART = re.compile(r"\x00([\w.]*)\x00")
"""Matches one unknown part, and captures its name."""
WILDCARD = re.compile(r"[*?[]")
UNKNOWN = "\0\0"
"""An unknown part with no name, such as the output of a command."""
FILE_TEXT = "\0.\0"
"""The contents of a file that the script did not write."""
UNCOMMITTED = "\0.diff\0"
"""The changes in the working tree, as a patch."""
TEARDOWN = "\0.destroy\0"
"""A saved Terraform plan that destroys what it covers."""

MAX_CHARACTERS = 256_000
MAX_DEPTH = 32
_GIT_BASH_DRIVE = re.compile(r"/[A-Za-z]/")


class Unreadable(Exception):
    """The message completes "Runs a shell command that …"."""


class Malformed(Unreadable):
    """Bash itself would reject the text."""


def too_deep() -> Unreadable:
    return Unreadable(f"is nested more than {MAX_DEPTH} deep")


def unknown(name: str) -> str:
    return f"\0{name}\0" if name.isidentifier() or name.isdigit() else UNKNOWN


def is_known(word: str) -> bool:
    return "\0" not in word


def shown(word: str) -> str:
    """Spells a word for people, with `$NAME` for an unknown variable and an ellipsis for any other unknown part."""
    if "\0" not in word:
        return word
    pieces = UNKNOWN_PART.split(word)
    for at in range(1, len(pieces), 2):
        pieces[at] = f"${pieces[at]}" if pieces[at][:1] not in "." else "…"
    return "".join(pieces).replace("\0", "")


def located(path: str, folder: str) -> str:
    """Resolves a path against a folder. A path that starts with an unknown part could be anywhere, and stays so."""
    if not path.startswith(("/", "~", "\0")) and not DRIVE.match(path):
        path = f"{folder}/{path}"
    elif DRIVE.match(folder) and _GIT_BASH_DRIVE.match(path):
        path = f"{path[1]}:/{path[3:]}"
    if DRIVE.match(path):
        return path[:2].upper() + located("/" + path[2:].replace("\\", "/").lstrip("/"), "")
    if ".." in path and (path[0] == "~" or "\0" in path) and ".." in path.split("/"):
        below = posixpath.normpath(path[2:]) if path.startswith("~/") and "\0" not in path else ".."
        return f"{UNKNOWN}/{path}" if below.startswith(("..", "/")) else f"~/{below}".removesuffix("/.")
    if "/." not in path and "//" not in path and not path.endswith("/"):
        return path.removeprefix("./") if not path.startswith(("./~", "./\0")) else path
    # normpath stops at a NUL on some versions of Python.
    return posixpath.normpath(path.replace("\0", "\ud800")).replace("\ud800", "\0")
