"""Add the servers in a client's config, or in a server.json.

They are added paused: none is started or contacted until you say so, here with --start or in the admin. A wrong entry
is named and the rest are imported. A second import changes nothing.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from governance.cli import CommandError
from governance.commands._operator import operating

if TYPE_CHECKING:
    from registry.importing import Config, ImportedServer
    from registry.importing.store import Proposal
    from registry.models import Server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a config, or - for standard input")
    parser.add_argument("--dry-run", action="store_true", help="say what would be added, and change nothing")
    parser.add_argument(
        "--json", action="store_true", help="print each entry's name, transport, command, args and url, unmasked"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="a placeholder's value; NAME alone takes it from the environment, and NAME= goes without it",
    )
    parser.add_argument("--only", action="append", metavar="NAME", help="import this server alone; repeatable")
    parser.add_argument("--start", action="store_true", help="run or contact them now, to discover their tools")


def run(options: argparse.Namespace) -> int:
    values = dict(map(_value, options.set))
    configs = [_read(file) for file in options.files]
    for config in configs:
        for sentence in config.problems:
            print(f"trigate: not imported: {sentence}", file=sys.stderr)
        for sentence in config.left_out:
            print(f"trigate: left out: {sentence}", file=sys.stderr)
    entries = [entry for config in configs for entry in config.entries]
    if options.json and options.dry_run and not options.only:
        if not entries:
            print("There is no server to import.", file=sys.stderr)
        _print_json([entry for entry in entries if not entry.alternative])
        return 0
    with operating("import"):
        return _import(entries, values, options)


def _value(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    if not has_value and name not in os.environ:
        raise CommandError("A --set names a variable that is not in the environment. Export it, or write NAME=VALUE.")
    return name, value if has_value else os.environ[name]


def _read(file: str) -> Config:
    from governance.state.home import remembered_url
    from registry.importing import MAX_BYTES, config_read

    try:
        own = [os.environ.get("TRIGATE_PUBLIC_URL") or remembered_url(), os.environ.get("TRIGATE_URL", "")]
        if file == "-":
            return config_read(sys.stdin.buffer.read(MAX_BYTES + 1), name="standard input", own=own)
        with Path(file).open("rb") as opened:
            return config_read(opened.read(MAX_BYTES + 1), name=file, path=Path(file).resolve(), own=own)
    except OSError as error:
        raise CommandError(f"Cannot read {error.filename or file}: {error.strerror}.") from None


def _print_json(entries: list[ImportedServer]) -> None:
    print(json.dumps([entry.as_written() for entry in entries], indent=2))


def _import(entries: list[ImportedServer], values: dict[str, str], options: argparse.Namespace) -> int:
    from django.core.exceptions import ValidationError
    from django.db import transaction

    from governance.commands.sync import sync_all
    from registry.importing.store import import_plan

    proposals, started, done = _chosen(import_plan(entries), options.only), [], []
    unused = values.keys() - {name for each in proposals for name in each.connection.missing}
    if unused:
        raise CommandError(f"No server here has a placeholder named {', '.join(sorted(unused))}. Try --dry-run.")
    report = sys.stderr if options.json else sys.stdout
    with transaction.atomic():
        for each in proposals:
            if each.entry.alternative and not options.only and not each.same_as:
                print(f"{each.name}: another way to run it, imported only by --only\n  {each.shown}", file=report)
                continue
            try:
                lines, to_sync = _import_one(each, values, options)
            except ValidationError as error:
                print(f"trigate: not imported: {each.name}: {' '.join(error.messages)}", file=sys.stderr)
                continue
            print("\n  ".join(lines), file=report)
            done.append(each)
            started += to_sync
        transaction.set_rollback(options.dry_run)
    if options.json:
        _print_json([each.entry for each in done])
    if not proposals:
        print("There is no server to import.", file=report)
    elif not (options.start or options.dry_run) and not all(each.same_as for each in done):
        print("Nothing was started. Repeat this with --start, or start each server in the admin.", file=report)
    has_failed = bool(proposals and not done)
    return int(has_failed or bool(started and not options.dry_run and sync_all(started, output=report)))


def _chosen(proposals: list[Proposal], only: list[str] | None) -> list[Proposal]:
    def names(each: Proposal) -> set[str]:
        return {each.same_as or each.name, *([] if each.entry.alternative else [each.entry.name])}

    if unknown := set(only or ()).difference(*map(names, proposals)):
        raise CommandError(f"There is no entry named {', '.join(sorted(unknown))}. Try --dry-run.")
    return [each for each in proposals if not only or names(each) & set(only)]


def _import_one(each: Proposal, values: dict[str, str], options: argparse.Namespace) -> tuple[list[str], list[Server]]:
    from registry.importing.store import server_fill, server_import, server_start, values_missing
    from registry.models import Server

    if each.same_as and (server := Server.objects.filter(name=each.same_as).first()):
        server_fill(server=server, values=values)
        lines = [f"{server.name}: already there"]
    else:
        server = server_import(proposal=each, values=values)
        renamed = f" (from {each.written_name})" if each.name != each.entry.name else ""
        lines = [f"{server.name}: {'would be added' if options.dry_run else 'added'}{renamed}", each.shown]
        lines += [f"stored encrypted: {', '.join(each.secret_names)}"] * bool(each.secret_names)
        lines += [f"note: {note}" for note in each.notes]
    missing = values_missing(server) if server.paused else []
    lines += [f"needs a value: --set {name}=…  {each.hints.get(name, '')}".rstrip() for name in missing]
    # One that was started once, and has been paused or retired since, stays as that person left it.
    is_ready = server.paused and not (server.retired or missing or each.entry.disabled or server.tools.exists())
    if options.start and is_ready:
        server_start(server=server)
    return lines, [server] if options.start and is_ready else []
