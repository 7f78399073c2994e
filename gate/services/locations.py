"""Tells the engine where a call's paths lie: on whose machine, and from which folders a relative one may start."""

from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import isdir, lexists
from pathlib import Path
from weakref import WeakKeyDictionary

from django.conf import settings

from gate.policy import paths
from gate.policy.arguments import texts_in
from gate.policy.model import Call
from gate.policy.targets import PATH
from gate.services.policies import Policy
from registry.mcp.errors import UpstreamError
from registry.mcp.server_spec import ServerSpec
from registry.models import Server


@dataclass(frozen=True, slots=True)
class _Launch:
    transport: str = Server.Transport.NONE
    cwd: str = ""
    home: str = ""
    arguments: tuple[str, ...] = ()
    candidates: tuple[Path, ...] = ()
    """Its working folder and each argument, as paths on the gate's machine. They may hold secrets."""


_launches: WeakKeyDictionary[Policy, dict[str, _Launch]] = WeakKeyDictionary()


def at_gateway(call: Call, policy: Policy) -> Call:
    """A stdio server runs beside the gate, so the state folder is within its reach."""
    launch = _launch_of(call, policy)
    if launch.transport != Server.Transport.STDIO:
        return call
    starts = list(filter(isdir, launch.candidates))
    if (tool := policy.get(call.tool)) and PATH not in tool.settings.targets:
        starts = [start if _is_likely_start(start, call) else Path("/") for start in starts]
    folders = _spellings(*starts)
    guarded = tuple(dict.fromkeys([*call.guarded, *_spellings(settings.TRIGATE_HOME)]))
    return replace(call, guarded=guarded, server_folders=folders, server_home=launch.home)


def at_hook(call: Call, policy: Policy, *, is_mcp: bool) -> Call:
    """A client starts a stdio server in the project, but the server resolves relative paths in its own way."""
    if not is_mcp:
        return replace(call, is_local=True)
    launch = _launch_of(call, policy)
    if launch.transport in (Server.Transport.HTTP, Server.Transport.SSE):
        return replace(call, cwd="", project="")
    named = (paths.at_home(word, call.home) for word in (call.cwd, call.project, launch.cwd, *launch.arguments))
    folders = tuple(dict.fromkeys(paths.normalize(word) for word in named if paths.is_rooted(word)))
    return replace(call, cwd="", project="", is_local=True, server_folders=folders)


def _is_likely_start(folder: Path, call: Call) -> bool:
    """From inside the state folder, any text with a slash would lead to it. There, one must name what exists."""
    if not folder.resolve().is_relative_to(settings.TRIGATE_HOME.resolve()):
        return True
    firsts = {paths.normalize(text).partition("/")[0] for text in texts_in(call.arguments) if "/" in text}
    return any(first and lexists(folder / first) for first in firsts)


def _launch_of(call: Call, policy: Policy) -> _Launch:
    if (tool := policy.get(call.tool)) is None:
        return _Launch()
    known = _launches.setdefault(policy, {})
    if tool.server not in known:
        known[tool.server] = _launch(Server.objects.get(name=tool.server))
    return known[tool.server]


def _launch(server: Server) -> _Launch:
    home, command = str(Path.home()), server.command
    # With a variable missing it cannot be started either, and the call will say why.
    with suppress(UpstreamError):
        spec = ServerSpec.of(server)
        home, command = spec.env.get("HOME", home), [spec.fill(word) for word in command]
    cwd = Path(server.cwd).absolute()
    candidates = (cwd, *(cwd / paths.at_home(word, home) for word in _arguments(command)))
    return _Launch(server.transport, server.cwd, home, _arguments(server.command), candidates)


def _arguments(command: list[str]) -> tuple[str, ...]:
    """An option counts by its value, as in `--root=/srv`."""
    return tuple(word.partition("=")[2] if word.startswith("-") else word for word in command[1:])


def _spellings(*folders: Path) -> tuple[str, ...]:
    """As given, and with symbolic links followed."""
    return tuple(dict.fromkeys(paths.normalize(str(each)) for folder in folders for each in (folder, folder.resolve())))
