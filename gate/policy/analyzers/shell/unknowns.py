"""A resolved word is text in which each part that cannot be known is a name between two NULs.

No command line holds a NUL, and a mark holds no shell syntax, so marks survive `sh -c` and `eval`.
"""

import posixpath
import re

MARK = re.compile(r"\x00([\w.]*)\x00")
WILDCARD = re.compile(r"[*?[]")
UNKNOWN = "\0\0"
"""What some command prints."""
FILE_TEXT = "\0.\0"
"""What some file holds."""
UNCOMMITTED = "\0.diff\0"
"""The changes in the working tree, as a patch."""
TEARDOWN = "\0.destroy\0"
"""A saved Terraform plan that destroys what it covers."""

MAX_CHARACTERS = 256_000
MAX_DEPTH = 32


class Unreadable(Exception):
    """The message completes "Runs a shell command that …"."""


def too_deep() -> Unreadable:
    return Unreadable(f"is nested more than {MAX_DEPTH} deep")


def unknown(name: str) -> str:
    return f"\0{name}\0" if name.isidentifier() or name.isdigit() else UNKNOWN


def is_known(word: str) -> bool:
    return "\0" not in word


def shown(word: str) -> str:
    """For people: `$NAME` for a variable, and an ellipsis for anything else unknown."""
    if "\0" not in word:
        return word
    pieces = MARK.split(word)
    for at in range(1, len(pieces), 2):
        pieces[at] = f"${pieces[at]}" if pieces[at][:1] not in "." else "…"
    return "".join(pieces).replace("\0", "")


def located(path: str, folder: str) -> str:
    """The path from where the whole command began. One that starts with an unknown part could be anywhere."""
    if not path.startswith(("/", "~", "\0")):
        path = f"{folder}/{path}"
    if ".." in path and (path[0] == "~" or "\0" in path) and ".." in path.split("/"):
        below = posixpath.normpath(path[2:]) if path.startswith("~/") and "\0" not in path else ".."
        return f"{UNKNOWN}/{path}" if below.startswith(("..", "/")) else f"~/{below}".removesuffix("/.")
    if "/." not in path and "//" not in path and not path.endswith("/"):
        return path.removeprefix("./") if not path.startswith(("./~", "./\0")) else path
    # normpath stops at a NUL on some versions of Python.
    return posixpath.normpath(path.replace("\0", "\ud800")).replace("\ud800", "\0")
