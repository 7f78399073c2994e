"""List the catalog's entries, take one's settings, or write one from a server that you have curated."""

import argparse
import sys
from typing import TYPE_CHECKING

from governance.cli import CommandError
from governance.commands._operator import operating

if TYPE_CHECKING:
    from registry.catalog import Match
    from registry.models import Server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", metavar="SERVER", nargs="?", help="print an entry with this server's settings")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--save", metavar="NAME", help="put that entry in your catalog folder, under this name")
    action.add_argument("--diff", action="store_true", help="instead, show what --take would change")
    action.add_argument("--take", action="store_true", help="instead, give the server its entry's settings")


def run(options: argparse.Namespace) -> int:
    if not options.server and (options.take or options.diff or options.save is not None):
        raise CommandError("Name the server, as in: trigate catalog SERVER --take.")
    with operating("catalog"):
        if not options.server:
            return _list()
        server = _server(options.server)
        if options.take:
            _take(server)
        elif options.diff:
            _diff(server)
        elif options.save is not None:
            _save(server, options.save)
        else:
            sys.stdout.buffer.write(_text(server, server.catalog or server.name))
    return 0


def _list() -> int:
    from registry.catalog import catalog_load, catalog_match
    from registry.models import Server
    from registry.text import printable

    catalog = catalog_load()
    rows = [("ENTRY", "TOOLS", "FROM", "LABELLED BY", "WRITTEN FOR")]
    for entry in catalog.entries.values():
        written_for = " ".join([*entry.packages[:1], ", ".join(entry.versions)])
        origin = "Trigate" if entry.is_shipped else "your folder"
        rows.append((entry.name, str(len(entry.tools)), origin, printable(entry.labelled_by), printable(written_for)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    problems = list(catalog.problems)
    for server in Server.objects.filter(retired=False):
        if match := catalog_match(server):
            print(_standing(server, match))
        elif server.catalog:
            problems.append(
                f"{server} uses the entry {server.catalog}, which is missing or bad. It keeps its settings."
            )
    for problem in problems:
        print(f"trigate: {problem}", file=sys.stderr)
    return 1 if problems else 0


def _standing(server: "Server", match: "Match") -> str:
    counts = {
        "matching": match.matching,
        "differing": match.differing,
        "unknown": match.unknown,
        "not yet set up": match.new,
        "with newer settings on offer": match.outdated,
    }
    tools = ", ".join(f"{len(names)} {kind}" for kind, names in counts.items() if names) or "none yet"
    advice = ""
    if match.new or match.outdated:
        advice = f" To take them: trigate catalog {server} --take (--diff shows the changes first)"
    return f"Server {server} {'uses' if server.catalog else 'is offered'} {match.entry.name}. Tools: {tools}.{advice}"


def _server(name: str) -> "Server":
    from registry.documents.entries import look_up
    from registry.models import Server

    return look_up(name, {server.name: server for server in Server.objects.all()}, "server")


def _match(server: "Server") -> "Match":
    from registry.catalog import catalog_entry, catalog_match

    if server.catalog:
        # This names the cause if the server's own entry is missing or bad.
        catalog_entry(server.catalog)
    if match := catalog_match(server):
        return match
    raise CommandError(f"No entry matches {server}. If it has not been synced yet, run: trigate sync {server}")


def _diff(server: "Server") -> None:
    from registry.catalog import catalog_diff
    from registry.text import printable

    match = _match(server)
    for line in catalog_diff(server, match):
        print(printable(line))
    print(_standing(server, match))


def _take(server: "Server") -> None:
    from registry.catalog import catalog_apply
    from registry.models import Change
    from registry.policyfile.report import change_lines
    from registry.services.changes import current_actor

    name = _match(server).entry.name
    last_change = Change.objects.values_list("pk", flat=True).first() or 0
    applied = catalog_apply(server=server, name=name)
    for line in change_lines(Change.objects.filter(pk__gt=last_change, via=current_actor().via).order_by("pk")):
        print(line)
    print(f"Tools of {server}, from the entry {name}: {applied.summary}.")


def _text(server: "Server", name: str) -> bytes:
    from registry.catalog.export import entry_written
    from registry.policyfile import policy_text

    return policy_text(entry_written(server=server, name=name)).encode()


def _save(server: "Server", name: str) -> None:
    from django.conf import settings

    from registry.spec import SERVER_NAME

    if not SERVER_NAME.fullmatch(name):
        raise CommandError("Name the entry with up to 32 lower-case letters, digits, - and _, starting with a letter.")
    text, path = _text(server, name), settings.TRIGATE_CATALOG_DIR / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text)
    except FileExistsError:
        raise CommandError(f"{path} exists already. Remove it first, or choose another name.") from None
    print(f"Wrote {path}.")
