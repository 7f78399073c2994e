"""The names under which tools and prompts are offered.

A name depends on nothing but the server's name and the tool's, so it stays when other tools come and go. Changing
this rule would rename tools in every client's saved permissions.
"""

import hashlib
import re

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
