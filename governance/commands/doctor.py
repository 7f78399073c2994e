"""Check the gate, the keys, the hooks and the servers, and say how to mend what is wrong.

It starts a stopped local gate, and each governed server once. It exits with 1 if something is wrong.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> int:
    from gate.client.machine import Machine
    from governance.onboarding.doctor import diagnose
    from governance.onboarding.findings import Level

    problems, subject = 0, ""
    for about, finding in diagnose(Machine()):
        if about != subject:
            print(subject := about)
        print(f"  {finding.level.value:<6}{finding.text}", flush=True)
        problems += finding.level is Level.WRONG
    print(f"{problems} {'thing is' if problems == 1 else 'things are'} wrong." if problems else "Nothing is wrong.")
    return int(bool(problems))
