"""Accept the catalog's settings and the suggestions for a server's new tools, and activate them.

A tool with a warning is passed over, and so is one that someone has begun to review.
"""

import argparse

from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", metavar="SERVER", help="the server's name")
    parser.add_argument("--unlabelled", action="store_true", help="also activate tools that seem to need no label")


def run(options: argparse.Namespace) -> int:
    with operating("accept"):
        from registry.documents.entries import look_up
        from registry.models import Server
        from registry.services.acceptance import server_accept_suggestions
        from registry.text import printable

        server = look_up(options.server, {each.name: each for each in Server.objects.all()}, "server")
        accepted = server_accept_suggestions(server=server, unlabelled=options.unlabelled)
    print(f"{server}: {len(accepted.activated)} activated, {len(accepted.passed_over)} left for review.")
    for name, why in accepted.passed_over.items():
        print(f"  {name}: {printable(why)}")
    return 0
