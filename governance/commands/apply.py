"""Create and update what a policy file names, in one transaction."""

import argparse
import sys

from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="YAML or JSON; - reads standard input")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and contact no server")
    parser.add_argument("--prune", action="store_true", help="also retire what the file does not name")


def run(options: argparse.Namespace) -> int:
    with operating("apply"):
        from registry.policyfile import PolicyFileError, policy_apply, policy_load
        from registry.policyfile.report import change_lines

        try:
            document = policy_load(sys.stdin.buffer if options.file == "-" else options.file)
            report = policy_apply(document, dry_run=options.dry_run, prune=options.prune)
        except PolicyFileError as error:
            for message in error.messages:
                print(f"trigate: {message}", file=sys.stderr)
            return 1
    for line in change_lines(report.changes):
        print(line)
    for note in report.notes:
        print(f"Note: {note}")
    if report.contacted:
        print(f"{'Would contact' if options.dry_run else 'Contacted'} {', '.join(report.contacted)} to pin tools.")
    print(_summary(len(report.changes), dry_run=options.dry_run))
    return 0


def _summary(count: int, *, dry_run: bool) -> str:
    if not count:
        return "Nothing to change."
    changes = "1 change" if count == 1 else f"{count:,} changes"
    return f"Dry run: would make {changes}." if dry_run else f"Made {changes}."
