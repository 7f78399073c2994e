"""Parses the command line, and explains it."""

import argparse
from collections.abc import Mapping
from types import ModuleType
from typing import NoReturn


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"trigate: {' '.join(message.split())}. See `{self.prog} --help`.\n")


def options_for(name: str, command: ModuleType, words: list[str]) -> argparse.Namespace:
    parser = _Parser(prog=f"trigate {name}", description=command.__doc__)
    command.add_arguments(parser)
    return parser.parse_args(words)


def overview(commands: Mapping[str, ModuleType], words: list[str]) -> None:
    """Answers a command line that names no command: with the help, the version or a usage error."""
    parser = _Parser(prog="trigate", description="Decides whether an AI agent's tool call may run.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    listing = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in commands.items():
        listing.add_parser(name, help=(command.__doc__ or "").partition("\n")[0])
    if not parser.parse_args(words).version:
        parser.error(f"choose a command: {', '.join(commands)}")
    from importlib.metadata import version

    print(f"trigate {version('trigate')}")
