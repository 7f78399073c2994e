"""File paths as text. Symbolic links are the server's to check."""

import posixpath
import re
from urllib.parse import unquote

_MAX_DEPTH = 64
DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def normalize(path: str, cwd: str = "") -> str:
    """Resolves `.`, `..` and repeated slashes. A relative path stays relative unless the folder is known."""
    if path[:8].lower() == "file:///":
        path = unquote(path[7:])
    if cwd and not is_rooted(path):
        path = f"{cwd}/{path}"
    if DRIVE.match(path):
        return path[0].upper() + ":" + normalize(path[2:].replace("\\", "/"))
    normal = posixpath.normpath(path)
    return "/" + normal.lstrip("/") if normal.startswith("/") else normal


def at_home(path: str, home: str) -> str:
    """With `~` spelled out, if the home folder is known."""
    return normalize(home + path[1:]) if home and (path == "~" or path.startswith("~/")) else path


def is_rooted(path: str) -> bool:
    return path.startswith(("/", "~")) or bool(DRIVE.match(path))


def is_plain(path: str) -> bool:
    """False where a server might read the path differently than `normalize` does."""
    if "\0" in path or (path.startswith("~") and not normalize(path).startswith(path.partition("/")[0])):
        return False
    return not climbs(normalize(path))


def climbs(text: str) -> bool:
    """Whether a `..` segment remains, counting backslashes and percent-encoding."""
    return ".." in re.split(r"[\\/]", unquote(text))


def lineage(path: str) -> list[str]:
    """A normalized path and the folders that it is in, as far down as any real one goes."""
    parts = path.split("/", _MAX_DEPTH)
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


def is_inside(path: str, folder: str) -> bool:
    """Compares two normalized paths by whole segments."""
    if folder == ".":
        return not is_rooted(path) and path != ".." and not path.startswith("../")
    return path == folder or path.startswith(folder.rstrip("/") + "/")
