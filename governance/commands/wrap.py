"""Run a stdio MCP server here, and have the gate decide each call as NAME/tool.

It takes the place of the server's command in a client's settings: trigate wrap files -- mcp-server-filesystem .
"""

import argparse
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

from governance.cli import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s NAME [options] -- COMMAND…"
    parser.add_argument("name", metavar="NAME", help="the server's name in the registry and in the client's settings")
    parser.add_argument("--url", default="", help="the gate's address (default: TRIGATE_URL)")
    parser.add_argument(
        "--key-file", default="", metavar="FILE", help="the agent's key (default: TRIGATE_KEY_FILE, or TRIGATE_KEY)"
    )
    parser.add_argument("--timeout", metavar="SECONDS", help="how long to wait for the gate (default: 20)")
    parser.add_argument(
        "--guard", action="append", default=[], metavar="PATH", help="one more path that no call may name"
    )


def shortcut(words: list[str]) -> int | None:
    """The command is split off first, since argparse would drop a `--` of the server's own."""
    if "--" not in words:
        return None
    from governance import usage

    at = words.index("--")
    return run(usage.options_for("wrap", sys.modules[__name__], words[:at]), words[at + 1 :])


def run(options: argparse.Namespace, command: list[str] | None = None) -> int:
    import asyncio

    from gate.client.settings import Settings
    from gate.client.wrap.relay import wrap

    if not command:
        raise CommandError("Give the server's command after --, as in: trigate wrap files -- mcp-server-filesystem .")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", options.name):
        raise CommandError("NAME is up to 32 lower-case letters, digits, _ and -, and starts with a letter.")
    settings = Settings(url=options.url, key_file=options.key_file, timeout=options.timeout)
    paths = filter(None, [settings.key_file, os.environ.get("TRIGATE_HOME"), *options.guard])
    guarded = [*(str(Path(path).expanduser().absolute()) for path in paths), settings.url]
    # A reader of its own: Python could not end while a thread held the lock of sys.stdin.
    source, sink = os.fdopen(sys.stdin.fileno(), "rb", closefd=False), sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        return asyncio.run(
            wrap(settings, name=options.name, command=command, guarded=guarded, source=source, sink=sink)
        )
