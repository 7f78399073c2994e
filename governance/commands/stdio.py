"""Serve MCP on standard input and output, by way of the gate at TRIGATE_URL.

The agent's key comes from TRIGATE_KEY_FILE or TRIGATE_KEY. `trigate connect` sets a client up to run this.
"""

import argparse
import os
import sys
from contextlib import redirect_stdout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    import asyncio

    from gate.client.bridge.pipes import bridge
    from gate.client.settings import Settings

    settings = Settings()
    if sys.stdin.isatty():
        print("Waiting for MCP messages. A client normally starts this: see `trigate connect`.", file=sys.stderr)
    # A reader of its own: Python could not end while a thread held the lock of sys.stdin.
    source, sink = os.fdopen(sys.stdin.fileno(), "rb", closefd=False), sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        asyncio.run(bridge(settings, source, sink))
