"""Put this machine's clients and their servers behind a local gate.

It shows what it will do before it starts any server or changes any file. Run it again after adding a server.
"""

from __future__ import annotations

import argparse
import shlex
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from gate.client.adapters import all_adapters
from gate.client.adapters.base import Adapter, HookAdapter
from gate.client.machine import Machine
from gate.client.settings import ClientError, Settings
from governance.cli import CommandError
from governance.commands._operator import operating
from governance.commands.serve import port_number

if TYPE_CHECKING:
    from gate.client.connect.installer import Installation
    from gate.client.on_demand import ServiceSettings
    from governance.onboarding.survey import Client, Found
    from governance.service.local_gate import LocalGate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    clients = ", ".join(all_adapters())
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=f"{clients} (default: those that are installed)")
    parser.add_argument("--yes", action="store_true", help="ask nothing, and take the catalog and the suggestions")
    parser.add_argument("--port", type=port_number, help="the gate's port (default: a free one from 18744 on)")
    parser.add_argument("--no-service", action="store_true", help="start the gate on demand only, not at login")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="SERVER", help="leave this server's entry as it is; repeatable"
    )
    parser.add_argument("--undo", action="store_true", help="restore the clients' files, and stop the gate")


def run(options: argparse.Namespace) -> int:
    if sys.platform == "win32":
        raise CommandError("The gate needs Linux or macOS. On Windows, run this under WSL, or use `trigate connect`.")
    from governance.service.local_gate import LocalGate
    from governance.state.home import remember_url

    if unknown := set(options.clients) - all_adapters().keys():
        raise CommandError(f"There is no client named {min(unknown)!r}. Clients: {', '.join(all_adapters())}.")
    named = [all_adapters()[name] for name in dict.fromkeys(options.clients)]
    machine, gate = Machine(), LocalGate()
    if options.undo:
        return _undo(named or list(all_adapters().values()), machine, gate)

    service = gate.settings_for(options.port)
    if named and gate.has_clients and gate.settings and gate.settings.port != service.port:
        raise CommandError(f"The gate moves to port {service.port}, which concerns every client. Name none.")
    clients = _survey(named, machine, service.url, options.keep)
    _show_plan(clients, gate, service, machine, at_login=not options.no_service)

    def agrees(question: str) -> bool:
        return options.yes or _ask(question)

    if not agrees("Go on?"):
        raise CommandError("Nothing was changed. To go on without a question, give --yes.")
    gate.configure(service)
    gate.share_settings()
    remember_url(service.environment.get("TRIGATE_PUBLIC_URL", service.url))
    with operating("init"):
        from governance.onboarding.setup import clients_set_up

        if not options.no_service:
            _install_service(gate)
        gate.start()
        print(f"The gate is running at {service.url}", flush=True)
        clients_set_up(clients, machine, service.url, agrees)
    return int(len(clients) < len(named))


def _survey(named: list[Adapter], machine: Machine, url: str, kept: list[str]) -> list[Client]:
    """The clients that can be set up. One with a file that cannot be edited does not hold up the others."""
    from governance.onboarding.client_edits import edits_for
    from governance.onboarding.survey import Survey, is_installed

    adapters = named or [each for each in all_adapters().values() if is_installed(each, machine)]
    if not adapters:
        raise CommandError(f"No client has settings in {machine.home}. Name yours: {', '.join(all_adapters())}.")
    survey, clients = Survey(machine, url, kept), []
    for adapter in adapters:
        try:
            client = survey.client(adapter)
            if (other := client.installation.url) and not Settings(url=other).is_local:
                raise ClientError(f"It uses the gate at {other}. `trigate connect {adapter.name} --undo` ends that.")
            client.installation.take_over()
            client.installation.rehearse(edits_for(client, machine, url))
            clients.append(client)
        except ClientError as error:
            print(f"trigate: {adapter.title} is not set up. {error}", file=sys.stderr)
    if not clients:
        raise CommandError("No client can be set up, so nothing was changed.")
    if unknown := set(kept) - {found.key for client in clients for found in client.servers}:
        raise CommandError(f"--keep names no server of these clients: {', '.join(sorted(unknown))}.")
    return clients


def _show_plan(
    clients: list[Client], gate: LocalGate, service: ServiceSettings, machine: Machine, *, at_login: bool
) -> None:
    from governance.onboarding.client_edits import edits_for

    when = f"at login by {gate.manager.title}, and " if at_login else ""
    print(f"The gate will run at {service.url}, started {when}when a client needs it. Its state is in {gate.folder}")
    for client in clients:
        print(f"\n{client.adapter.title}")
        if isinstance(client.adapter, HookAdapter):
            print(f"  Its own shell, file and web tools: decided by a hook. {client.adapter.hook_note}".rstrip())
        for found in client.servers:
            print(f"  {found.title}: {_route_in_words(client, found)}\n      {_without_secrets(found)}")
        for sentence in client.passed_over:
            print(f"  {sentence}")
        for file in client.installation.rehearse(edits_for(client, machine, service.url)):
            print(f"  Edits {file}")
    print("\nEach new server is started or contacted once, to list its tools. Each file is backed up.", flush=True)


def _route_in_words(client: Client, found: Found) -> str:
    from governance.onboarding.survey import Route

    if found.route is Route.WRAP:
        return "already under `trigate wrap`" if found.is_wrapped else "runs where it does now, under `trigate wrap`"
    if found.route is Route.GATEWAY:
        return "moves behind the gateway with its headers, if the gate can reach it"
    effect = "the hook decides its calls" if client.is_hooked else "it bypasses the gate"
    return f"stays as it is, since {found.why}; {effect}"


def _without_secrets(found: Found) -> str:
    from registry.secrets.placeholders import connection_of
    from registry.text import printable

    connection = connection_of(found.entry)[0]
    return printable(shlex.join(connection.command) or connection.url)


def _ask(question: str) -> bool:
    with suppress(EOFError):
        return input(f"{question} [Y/n] ").strip().lower() in ("", "y", "yes")
    print()
    return False


def _install_service(gate: LocalGate) -> None:
    try:
        if gate.install():
            print(f"Installed {gate.manager.file}")
    except CommandError as error:
        print(f"Note: No service was installed, so the gate starts when a client needs it. {error}")


def _undo(adapters: list[Adapter], machine: Machine, gate: LocalGate) -> int:
    """The files come first, and need no database: a broken gate must not keep anyone from their client."""
    from governance.onboarding.survey import installation_of

    keys, has_failed, is_any = [], False, False
    gate.share_settings()
    for adapter in adapters:
        try:
            installation = installation_of(adapter, machine)
            if installation.is_from_init:
                is_any = True
                keys += _undo_client(adapter, installation)
        except ClientError as error:
            has_failed = True
            print(f"trigate: {adapter.title} is still set up. {error}", file=sys.stderr)
    if gate.settings and not gate.has_clients:
        gate.forget()
        print(f"Stopped the gate, which no longer starts by itself. Its policy and log stay in {gate.folder}")
    elif not (is_any or has_failed):
        print("Nothing to undo: `trigate init` has not set this up.")
    if keys:
        with operating("init"):
            from governance.onboarding.registration import key_revoke

            for key in keys:
                key_revoke(key)
        print("Revoked the deleted keys.")
    return int(has_failed)


def _undo_client(adapter: Adapter, installation: Installation) -> list[str]:
    """Gives the key that was deleted, if there was one."""
    keys = []
    with suppress(ClientError):
        keys.append(Settings(key_file=str(installation.key_file)).key())
    for line in installation.restore_files():
        print(line)
    if in_use := installation.hand_back():
        print(f"Put back what `trigate connect` had set up, for the gate at {installation.url}")
    print(f"Restart {adapter.title}.")
    return [key for key in keys if key != in_use]
