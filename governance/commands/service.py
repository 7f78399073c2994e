"""Run the local gate in the background, or as a user service of systemd or launchd.

A gate that has been set up here also starts by itself, when a hook, `wrap` or `stdio` needs it.
"""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING

from governance.cli import CommandError
from governance.commands import serve

if TYPE_CHECKING:
    from governance.service.local_gate import LocalGate

_ACTIONS = {
    "install": "start the gate now, and at every login",
    "uninstall": "stop the gate, and no longer start it at login",
    "start": "start the gate in the background, and wait until it answers",
    "stop": "stop the gate, until a client needs it",
    "status": "say whether it runs; exits with 1 if it does not",
    "run": "be the gate, in the foreground; this is what the service runs",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    for name, text in _ACTIONS.items():
        action = actions.add_parser(name, help=text, description=f"{text.capitalize()}.")
        if name in ("install", "start"):
            action.add_argument("--port", type=serve.port_number, help="default: the port that was last used here")


def run(options: argparse.Namespace) -> int:
    from governance.service.local_gate import LocalGate

    gate = LocalGate()
    if options.action == "status":
        return _status(gate)
    if options.action == "stop":
        print("Stopped the gate. It starts again when a client needs it." if gate.stop() else _not_running(gate))
    elif options.action == "uninstall":
        print(f"Removed {gate.manager.file}" if gate.uninstall() else "No service was installed.")
    elif options.action == "run":
        _be_the_gate(gate)
    else:
        _start(gate, options.port, install=options.action == "install")
    return 0


def _start(gate: LocalGate, port: int | None, *, install: bool) -> None:
    if port and gate.settings and port != gate.settings.port and gate.has_clients:
        raise CommandError(f"Clients point at {gate.settings.url}. `trigate init --port {port}` moves them too.")
    if install or port or not gate.settings:
        gate.configure(gate.settings_for(port or (gate.settings.port if gate.settings else _last_port())))
    if install:
        print(f"{'Installed' if gate.install() else 'Already installed:'} {gate.manager.file}")
    assert gate.settings
    print(f"The gate {'is now' if gate.start() else 'was already'} running at {gate.settings.url}")
    print("For a one-time sign-in link, run: trigate link")


def _last_port() -> int | None:
    """That of the last local `serve`, which clients may already point at."""
    from governance.state.home import remembered_url

    found = re.fullmatch(r"http://127\.0\.0\.1:(\d+)", remembered_url())
    return int(found[1]) if found else None


def _be_the_gate(gate: LocalGate) -> None:
    if not gate.settings:
        raise CommandError("No gate is set up here. Run `trigate init` or `trigate service start`.")
    if gate.occupy():
        serve.run(argparse.Namespace(host="127.0.0.1", port=gate.settings.port, workers=1, no_tasks=False))
    else:
        print("The gate is already running.")


def _not_running(gate: LocalGate) -> str:
    if gate.settings and gate.is_ready:
        return f"The gate at {gate.settings.url} was not started by `trigate service`. Stop it where it was started."
    return "The gate was not running."


def _status(gate: LocalGate) -> int:
    if not gate.settings:
        print("No gate is set up here. Run `trigate init` or `trigate service start`.")
        return 1
    if is_ready := gate.is_ready:
        print(f"The gate is running at {gate.settings.url}" + (f", as process {gate.pid}" if gate.pid else ""))
    elif gate.pid is None:
        print(f"The gate is stopped. It starts at {gate.settings.url} when a client needs it. {gate.failure}".strip())
    else:
        print(f"The gate (process {gate.pid}) does not answer at {gate.settings.url}")
    manager = gate.manager
    print(f"{manager.title} starts it at login: {manager.file}" if manager.is_installed else "No service is installed.")
    print(f"Its log is {gate.log}")
    return int(not is_ready)
