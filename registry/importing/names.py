"""Fits the names that clients allow to the ones that Trigate does."""

import re
from collections.abc import Container, Sequence
from itertools import count

from django.utils.text import slugify

from registry.mcp.launchers import package_of, program_name
from registry.spec import RESERVED_SERVER_NAMES

_LONGEST = 32
_SAYS_NOTHING = {"mcp", "server", "api", "www", "index", "main", "dist", "build", "src"}


def name_fit(written: str) -> str:
    *owners, last = written.rstrip("/").split("/")
    # Of io.example/mcp, the owner is the part that says something.
    if owners and set(re.split(r"[-_]", last.lower())) <= _SAYS_NOTHING:
        last = owners[-1].rpartition(".")[2]
    name = slugify(re.sub(r"[^\w-]+", " ", last))
    if not name[:1].isalpha():
        name = f"server-{name}"
    return name[:_LONGEST].rstrip("-_")


def name_unique(name: str, taken: Container[str]) -> str:
    numbered = (f"{name[: _LONGEST - len(str(number)) - 1]}-{number}" for number in count(2))
    is_free = name not in taken and name not in RESERVED_SERVER_NAMES
    return name if is_free else next(each for each in numbered if each not in taken)


def name_guess(command: Sequence[str], url: str) -> str:
    """For an entry that was pasted without its name. It takes nothing from a place where a secret may stand."""
    if host := re.match(r"\w+://(?:[^/]*@)?([^/:?#]+)", url):
        labels = [label for label in host[1].split(".") if label not in _SAYS_NOTHING]
        return labels[0] if labels and not labels[0].isdecimal() else "server"
    if package := package_of(command):
        return name_fit(package.name)
    return program_name(command[0]) if command else "server"
