"""Check that the settings, the keys and the database are fit to serve other machines."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--local", action="store_true", help="leave out what matters only behind a TLS proxy")


def run(options: argparse.Namespace) -> int:
    from governance.startup import open_database

    open_database()
    from governance.checks import described, findings

    found = findings(deploy=not options.local)
    for finding in found:
        print(f"{'Error' if finding.is_serious() else 'Warning'}: {described(finding)}")
    if not found:
        print("No problems found.")
    return 1 if found else 0
