"""Work with the log of decisions."""

import argparse
import sys

from governance.cli import CommandError
from governance.commands._operator import operating

_FILTERS = {
    "outcome": "allow, ask or deny",
    "reason": "a reason's code, such as trifecta",
    "agent": "an agent's name",
    "tool": "server/tool, or a start such as 'mail/*'",
    "door": "the way by which calls came, such as api",
    "since": "a time (UTC unless it names an offset), or an age such as 90m, 24h, 7d or 2w",
    "until": "the same; decisions at this very time are left out",
    "search": "words in the tool, agent or message, or a decision's id",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    export = actions.add_parser("export", help="print decisions, oldest first")
    export.set_defaults(action=_export)
    export.add_argument("--format", choices=["jsonl", "csv"], default="jsonl", help="JSON Lines (the default) or CSV")
    for name, about in _FILTERS.items():
        export.add_argument(f"--{name}", default="", help=about)


def run(options: argparse.Namespace) -> int:
    with operating("audit"):
        status: int = options.action(options)
    return status


def _export(options: argparse.Namespace) -> int:
    from gate.audit.export import log_export
    from gate.audit.selection import Selection
    from gate.models import Decision
    from registry.models import Agent
    from registry.policyfile.entries import look_up

    selection = Selection({name: getattr(options, name) for name in _FILTERS} | {"q": options.search})
    if not selection.is_valid():
        raise CommandError(" ".join(selection.problems()))
    if name := selection.cleaned_data["agent"]:
        look_up(name, {agent.name: agent for agent in Agent.objects.all()}, "agent")
    sys.stdout.buffer.writelines(log_export(decisions=selection.narrow(Decision.objects.all()), format=options.format))
    sys.stdout.buffer.flush()
    return 0
