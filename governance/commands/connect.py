"""Print the set-up that points a client at the gate, or install it.

With --write, the agent's key comes from --agent, TRIGATE_KEY_FILE, TRIGATE_KEY or standard input, and goes into a
private file.
"""

import argparse
import getpass
import os
import sys
from contextlib import suppress
from pathlib import Path

from gate.client.adapters import all_adapters
from gate.client.adapters.base import HookAdapter
from gate.client.connect.edits import Edit, Launch, gateway_edits, hook_edits, own_command, servers_file
from gate.client.files import home_folder
from gate.client.machine import Machine
from gate.client.settings import LONGEST_KEY, ClientError, Settings, checked_key
from governance.cli import CommandError

_CHECK_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", metavar="CLIENT", choices=list(all_adapters()), help=", ".join(all_adapters()))
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="edit the client's settings, after making a backup")
    action.add_argument("--undo", action="store_true", help="take that edit back, and keep any made since")
    parser.add_argument("--project", action="store_true", help="for the project in this folder, not for the user")
    hooks = parser.add_mutually_exclusive_group()
    hooks.add_argument("--hooks", action="store_true", help="also the hook, which only vscode does not get by default")
    hooks.add_argument("--no-hooks", action="store_true", help="only the gateway: leave the client's own tools alone")
    parser.add_argument("--agent", metavar="NAME", help="issue a key for this agent; needs the gate's state here")
    parser.add_argument("--url", help="the gate's address (default: TRIGATE_URL, else the one last used here)")


def run(options: argparse.Namespace) -> None:
    from gate.client.connect.bypasses import bypass_notes
    from gate.client.connect.installer import Installation
    from gate.client.transport import connection_problem

    if options.agent is not None and not options.write:
        raise CommandError("--agent issues a key, so it needs --write.")
    adapter, machine, project = all_adapters()[options.client], Machine(), Path.cwd() if options.project else None
    installation = Installation(options.client, servers_file(adapter, machine, project))
    if options.undo:
        for line in installation.undo():
            print(line)
        return

    known_urls = [_local_url()] if options.agent else [installation.url, _local_url()]
    settings = Settings(url=next(filter(None, [options.url, os.environ.get("TRIGATE_URL"), *known_urls]), ""))
    key_file = Path(settings.key_file).absolute() if settings.key_file and not options.write else installation.key_file
    launch = Launch(own_command(), settings.url, key_file, os.environ.get("TRIGATE_TIMEOUT", ""))
    edits, notes = gateway_edits(adapter, machine, project, launch), []
    is_hooked = False
    if isinstance(adapter, HookAdapter) and not options.no_hooks:
        for_hook = hook_edits(adapter, machine, project, launch)
        # A hook that is there already has to follow a new address.
        is_hooked = options.hooks or adapter.is_hooked_by_default or installation.has_made_any(for_hook)
        edits += for_hook if is_hooked else []
        notes += (
            _hook_notes(adapter) if is_hooked else [f"{adapter.title}'s own tools bypass the gate without --hooks."]
        )
    elif options.hooks:
        raise CommandError(f"{adapter.title} has no hooks. Leave --hooks out.")
    notes += bypass_notes(adapter, machine, project, settings.url, is_hooked=is_hooked)
    if project:
        notes.append(f"The file names paths on this machine, so think before committing it. {adapter.project_note}")
    if settings.url.startswith("http:") and not settings.is_local:
        notes.append(f"{settings.url} is not HTTPS, so the key crosses the network unencrypted.")

    if options.write:
        installation.rehearse(edits)
        key = _issued_key(options.agent, key_file) if options.agent is not None else _given_key(settings, key_file)
        for line in installation.install(edits, url=settings.url, key=key):
            print(line)
        undo = f"trigate connect {options.client}{' --project' if project else ''} --undo"
        print(f"The key is in {key_file}\nRestart {adapter.title} to use the gate. To take this back: {undo}")
        problem = connection_problem(Settings(url=settings.url, key_file=str(key_file), timeout=_CHECK_SECONDS))
        notes += filter(None, [problem])
    else:
        _show(edits, key_file)
    sys.stdout.flush()
    for note in notes:
        print(f"Note: {note.strip()}", file=sys.stdout if options.write else sys.stderr)


def _hook_notes(adapter: HookAdapter) -> list[str]:
    needs = (
        "The hook blocks every built-in tool that the gate does not grant. The policy needs the server "
        f"{{name: {adapter.name}, catalog: {adapter.name}, vetted: true}} and a grant of {adapter.name}/*."
    )
    return [needs, adapter.hook_note] if adapter.hook_note else [needs]


def _show(edits: list[Edit], key_file: Path) -> None:
    """Only the settings go to standard output, so that they can be piped."""
    from gate.client.connect.installer import preview

    for path, text in preview(edits):
        print(f"Add this to {path}:\n", file=sys.stderr)
        print(text, flush=True)
    print(f"The agent's key goes in {key_file}, readable only by you. --write does all of this.", file=sys.stderr)


def _local_url() -> str:
    with suppress(OSError):
        return (home_folder() / "last-url").read_text(encoding="utf-8").strip()
    return ""


def _stored_key(key_file: Path) -> str:
    with suppress(ClientError):
        return Settings(key_file=str(key_file)).key()
    return ""


def _given_key(settings: Settings, key_file: Path) -> str:
    if settings.has_key:
        return settings.key()
    if not sys.stdin.isatty() and (piped := sys.stdin.buffer.read(LONGEST_KEY + 1).strip()):
        return checked_key(piped.decode(errors="replace"), "Standard input")
    if stored := _stored_key(key_file):
        return stored
    if sys.stdin.isatty():
        with suppress(EOFError):
            return checked_key(getpass.getpass("The agent's key (from `trigate key AGENT`): "), "What you typed")
    raise CommandError(
        "There is no agent key. Give --agent NAME on the gate's machine, "
        "or give a key in TRIGATE_KEY_FILE, TRIGATE_KEY or standard input."
    )


def _issued_key(name: str, key_file: Path) -> str:
    from governance.commands._operator import operating
    from governance.commands.key import working_agent

    if not (os.environ.get("TRIGATE_DATABASE_URL") or (home_folder() / "trigate.sqlite3").exists()):
        raise CommandError(
            f"--agent needs the gate's state, and {home_folder()} holds none. "
            "Run `trigate key AGENT` where the gate is, and give that key on standard input."
        )
    with operating("connect"):
        from registry.models import AgentKey
        from registry.services.credentials import agent_key_issue, digest_of, usable

        agent, stored = working_agent(name), _stored_key(key_file)
        is_good = usable(AgentKey.objects.filter(agent=agent, digest=digest_of(stored))).exists()
        return stored if is_good else agent_key_issue(agent=agent)
