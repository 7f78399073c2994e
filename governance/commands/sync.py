"""Discover tools now, and report the new, changed and removed.

Exits with 1 if a server could not be synced; the others are synced all the same.
"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING, TextIO

from governance.cli import CommandError
from governance.commands._operator import operating

if TYPE_CHECKING:
    from registry.mcp.discovery import SyncReport
    from registry.models import Server

_AT_ONCE = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", nargs="?", metavar="SERVER", help="one server's name (default: every server)")
    parser.add_argument("--start", action="store_true", help="agree to run or contact this server, if it is paused")


def run(options: argparse.Namespace) -> int:
    if options.start and not options.server:
        raise CommandError("--start takes the name of the server to start.")
    with operating("sync"):
        if options.start:
            from registry.importing.store import server_start

            server_start(server=_chosen(options.server)[0])
        return sync_and_report(options.server)


def sync_and_report(name: str | None) -> int:
    servers = _chosen(name)
    if not servers:
        print("There is no server to contact.")
        return 0
    return sync_all(servers, output=sys.stdout)


def sync_all(servers: list[Server], *, output: TextIO) -> int:
    # Its threads are daemons, so Ctrl-C does not wait for a hung server.
    from multiprocessing.pool import ThreadPool

    has_failed = False
    with ThreadPool(min(len(servers), _AT_ONCE)) as pool:
        for server, report, failure in pool.imap_unordered(_sync, servers):
            if report:
                print("\n".join(_lines(server, report)), file=output, flush=True)
            if failure:
                has_failed = True
                print(f"trigate: {server.name}: {failure}", file=sys.stderr, flush=True)
    return int(has_failed)


def _chosen(name: str | None) -> list[Server]:
    from registry.mcp.discovery.sync import why_not_contacted
    from registry.models import Server

    servers = list(Server.objects.all())
    if name is None:
        return [server for server in servers if not why_not_contacted(server)]
    if named := [server for server in servers if server.name == name]:
        return named
    raise CommandError(f"There is no server named {name!r}. Servers: {', '.join(map(str, servers)) or 'none'}.")


def _sync(server: Server) -> tuple[Server, SyncReport | None, str]:
    from django.db import DatabaseError, connection

    from registry.mcp.discovery import UpstreamError, server_sync

    try:
        report = server_sync(server=server)
    except (UpstreamError, DatabaseError) as error:
        return server, None, " ".join(str(error).split())
    finally:
        connection.close()
    return server, report, report.incomplete


def _lines(server: Server, report: SyncReport) -> list[str]:
    pinned = server.tools.filter(name__in=report.changed).exclude(pin="")
    held = {tool.name: f" (held until {tool.fingerprint} is accepted)" for tool in pinned if tool.has_changed}
    return [
        f"{server.name}: {report.summary}",
        *(f"  new      {name}" for name in report.new),
        *(f"  changed  {name}{held.get(name, '')}" for name in report.changed),
        *(f"  removed  {name}" for name in report.removed),
        *(f"  refused  {refusal}" for refusal in report.refused),
        *([f"  note     {report.note}"] if report.note else []),
    ]
