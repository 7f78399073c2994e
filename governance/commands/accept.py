"""Accept the catalog's settings and the suggestions for a server's new tools, and activate them.

A tool with a warning is passed over, and so is one that someone has begun to review.
"""

import argparse

from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", metavar="SERVER", help="the server's name")
    parser.add_argument("--unlabelled", action="store_true", help="also activate tools that seem to need no label")
    parser.add_argument(
        "--seen-by",
        choices=["self", "organization", "public", "unknown"],
        help="who sees what the server writes; it also holds for the tools that are active already",
    )


def run(options: argparse.Namespace) -> int:
    with operating("accept"):
        from registry.documents.entries import look_up
        from registry.models import Server
        from registry.services import audience
        from registry.services.acceptance import server_accept_suggestions
        from registry.services.review import offers_for
        from registry.text import printable

        server = look_up(options.server, {each.name: each for each in Server.objects.all()}, "server")
        accepted = server_accept_suggestions(server=server, unlabelled=options.unlabelled)
        listed = server.tools.filter(listed=True).select_related("server").prefetch_related("labels")
        concerned = audience.tools_concerned(offers_for(list(listed.exclude(pin=""))))
        answered = audience.audience_set(tools=concerned, answer=options.seen_by) if options.seen_by else []
        is_open = bool(concerned) and audience.answer_given(concerned) == audience.UNKNOWN
    print(f"{server}: {len(accepted.activated)} activated, {len(accepted.passed_over)} left for review.")
    for name, why in accepted.passed_over.items():
        print(f"  {name}: {printable(why)}")
    if options.seen_by:
        print(f"Seen by {options.seen_by}: {', '.join(tool.name for tool in answered) or 'no tool takes an answer'}.")
    elif is_open:
        print(f"{audience.QUESTION} To be asked less, say: trigate accept {server} --seen-by self|organization|public")
    if not server.vetted:
        print(f"No tool of {server} can be called until it is vetted, on its page in the admin or in the policy file.")
    return 0
