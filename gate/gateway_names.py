"""The names under which tools and prompts are offered.

Each tool always answers to its `exposed_name`, which depends on nothing but the server's name and its own. Lists show
a name without the hash instead, unless two reviewed tools would get the same one.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

MAX_LENGTH = 48
RESUME = "trigate__resume"

_FITS = re.compile(rf"\w{{1,{MAX_LENGTH}}}", re.ASCII)
_UNSAFE = re.compile(r"\W", re.ASCII)
_SUFFIXED = re.compile(r"__[0-9a-f]{8}\Z")
_SERVER_SHARE = 12


def exposed_name(server: str, name: str) -> str:
    plain = f"{server}__{name}"
    # Plain only if it reads back as this pair alone, and cannot be mistaken for a suffixed name.
    if _FITS.fullmatch(plain) and plain.partition("__")[0] == server and not _SUFFIXED.search(plain):
        return plain
    suffix = "__" + hashlib.sha256(f"{server}/{name}".encode(errors="surrogatepass")).hexdigest()[:8]
    room = MAX_LENGTH - len(suffix)
    # The tool's name tells a model more, so a long server name gives way first.
    stem = f"{server[: max(_SERVER_SHARE, room - len(name) - 2)]}__{name}"[:room]
    return _UNSAFE.sub("_", stem) + suffix


def listed_names(reviewed: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """By server and tool. Only reviewed tools take part, so that no server can rename a tool by listing another."""
    readable = {pair: _readable_name(*pair) for pair in reviewed}
    uses = Counter(readable.values())
    return {pair: name if uses[name] == 1 else exposed_name(*pair) for pair, name in readable.items()}


def _readable_name(server: str, name: str) -> str:
    readable = _UNSAFE.sub("_", f"{server[: max(_SERVER_SHARE, MAX_LENGTH - len(name) - 2)]}__{name}")
    is_usable = _FITS.fullmatch(readable) and not _SUFFIXED.search(readable) and readable != RESUME
    return readable if is_usable else exposed_name(server, name)
