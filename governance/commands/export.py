"""Print the policy as a file that `apply` reads, without its secrets."""

import argparse
import sys

from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write JSON instead of YAML")
    parser.add_argument("--defaults", action="store_true", help="also write the keys that are at their default")


def run(options: argparse.Namespace) -> None:
    with operating("export"):
        from registry.policyfile import policy_export, policy_text

        text = policy_text(policy_export(defaults=options.defaults), as_json=options.json)
    # Bytes, so that the file is UTF-8 whatever the terminal's encoding.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
