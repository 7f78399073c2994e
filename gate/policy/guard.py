"""Keeps calls away from the gate's own key, state, hook settings and address."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from gate.policy import paths
from gate.policy.arguments import texts_in
from gate.policy.model import WRITES, Call, Target, Tool
from gate.policy.targets import ANY, PATH, readings
from gate.policy.text import excerpt
from gate.policy.verdict import Reason, Refusal

_THIS_MACHINE = r"localhost|127(?:\.\d{1,3}){1,3}|0\.0\.0\.0|\[::1?\]"
# The subdomains attach to localhost alone, the first alternative.
LOOPBACK = r"(?:[\w-]+\.)*" + _THIS_MACHINE
_HARMLESS = ("-h", "--help", "help", "--version", "classify")
_PROCESS_MANAGERS = ("systemctl", "launchctl", "pkill", "killall")
_OWN_SERVICE = re.compile(r"(?<![\w-])trigate(?:\Z|[ .*]|-[0-9a-f*?]+(?![\w-]))")
_SHOWS = {"status", "is-active", "is-enabled", "list", "print"}


def check_call(call: Call, tool: Tool, touched: Sequence[Target], *, labels: frozenset[str], may_change: bool) -> None:
    """Refuses a call whose arguments name a guarded path or address."""
    carries = tool.settings.carries
    edits_files = carries.kind == "patch" if carries else WRITES in labels and bool(tool.settings.targets.get(PATH))
    # Where the gate can tell which files a call changes, the client's settings may stand anywhere else in it.
    tells_changes = carries.derive and carries.kind in ("shell", "patch") if carries else edits_files or not may_change
    guarded = _guarded(for_reading(call) if tells_changes else call)
    # A to-do list may well quote an approval's link, and a file's text the address of the project's own server.
    if not labels or (edits_files and call.readable):
        guarded = tuple(name for name in guarded if "://" not in name)
    _check_texts(call, guarded, call.arguments)
    _check_targets(call if may_change else for_reading(call), tool, touched)


def for_reading(call: Call) -> Call:
    """The call with only what it may not even read."""
    if not call.readable:
        return call
    return replace(call, guarded=tuple(name for name in call.guarded if name not in call.readable))


def check_settings(call: Call, texts: object) -> None:
    """Refuses texts that name the client's settings."""
    _check_texts(call, call.readable, texts)


def _check_texts(call: Call, guarded: tuple[str, ...], texts: object) -> None:
    patterns = _patterns(guarded, call.home or call.server_home)
    for text in texts_in(texts):
        for name, pattern in patterns:
            if pattern.search(text):
                raise _refusal(name)


def _check_targets(call: Call, tool: Tool, touched: Sequence[Target]) -> None:
    """Where nobody has declared which arguments are paths, any text that looks like one counts."""
    if PATH in tool.settings.targets or not call.server_folders:
        check_paths(call, (name for kind, name in touched if kind == PATH))
    else:
        check_paths(call, (text for text in texts_in(call.arguments) if "/" in text and "\n" not in text))


def check_paths(call: Call, named: Iterable[str], *, whole_folders: bool = False) -> None:
    """Refuses paths, or globs, that lead to a guarded path. With `whole_folders`, also a folder that holds one."""
    own = [(name, paths.normalize(name).lower().split("/")) for name in _guarded(call) if "://" not in name]
    roots = {call.folders.project, call.home, call.server_home, *call.server_folders}
    for path in {each for given in named for each in readings(given, call)} - {ANY}:
        parts = path.lower().split("/")
        for name, guarded in own:
            is_holder = whole_folders and len(parts) == len(guarded) - 1 and name.rpartition("/")[0] not in roots
            if (len(parts) >= len(guarded) or is_holder) and all(map(_could_be, guarded, parts)):
                raise _refusal(name)


def check_program(program: str, arguments: list[str]) -> None:
    """The gate's own command opens the state folder without naming it, and could grant or approve anything."""
    own = arguments if program == "trigate" else _own_arguments(program, arguments)
    if own and own[0] not in _HARMLESS and own[1:] != ["--help"]:
        raise _refusal("the trigate command")
    if program in _PROCESS_MANAGERS and any(map(_OWN_SERVICE.search, arguments)) and not _SHOWS & set(arguments):
        raise _refusal("the trigate service")


def _own_arguments(program: str, arguments: list[str]) -> list[str]:
    """Those of the gate's command, where Python runs it as a module."""
    if program.startswith("python"):
        for at, word in enumerate(arguments):
            if word == "-mgovernance" or (word == "governance" and arguments[at - 1] == "-m"):
                return arguments[at + 1 :]
    return []


def _guarded(call: Call) -> tuple[str, ...]:
    """With the folder that is kept for keys: copying or searching it reads them. Git Bash spells `C:` as `/c`."""
    folders = (name.rpartition("/")[0] for name in call.guarded if name.endswith(".key"))
    guarded = (
        *call.guarded,
        *(each for each in folders if each.endswith(("/trigate", "/trigate/clients")) and each != call.folders.project),
    )
    return (*guarded, *(f"/{name[0]}{paths.normalize(name)[2:]}" for name in guarded if paths.DRIVE.match(name)))


def _could_be(name: str, written: str) -> bool:
    # As in a shell, a wildcard does not match a leading dot.
    return name == written or (name.startswith(".") == written.startswith(".") and fnmatchcase(name, written))


@lru_cache(maxsize=256)
def _patterns(guarded: tuple[str, ...], home: str) -> list[tuple[str, re.Pattern[str]]]:
    spelled = ((name, _address(name) if "://" in name else _path(name, home)) for name in guarded)
    return [(name, re.compile(pattern, re.IGNORECASE)) for name, pattern in spelled if pattern]


def _path(path: str, home: str) -> str:
    path = path.rstrip("/")
    if home and paths.is_inside(path, home):
        homes = rf"(?:{_either_slash(home.rstrip('/'))}|~|\$env:USERPROFILE|%USERPROFILE%|\$HOME\"?|\$\{{HOME\}}\"?)"
        return homes + _either_slash(path[len(home.rstrip("/")) :]) + r"(?![\w-]|\.\w)"
    return path and rf"(?<![\w.-]){_either_slash(path)}(?![\w-]|\.\w)"


def _either_slash(path: str) -> str:
    """Windows takes both, and code doubles a backslash."""
    return re.escape(path).replace("/", r"(?:/|\\{1,2})")


def _address(url: str) -> str:
    try:
        parts = urlsplit(url)
        host, port = parts.netloc.rpartition("@")[2].removesuffix(f":{parts.port}"), parts.port
    except ValueError:
        return ""
    hosts = _THIS_MACHINE if re.fullmatch(LOOPBACK, host) else re.escape(host)
    ending = rf"[:/ ]{port}(?!\d)" if port not in (None, 80, 443) else r"(?![\w-]|\.\w|:(?!80\b|443\b)\d)"
    return host and rf"(?<![\w-])(?:{hosts}){ending}"


def _refusal(name: str) -> Refusal:
    return Refusal(Reason.GUARDED, f"The call names {excerpt(name)}, which belongs to the gate itself.")
