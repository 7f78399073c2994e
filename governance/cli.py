"""The `trigate` command. Each module of `governance.commands` is one subcommand.

Only the chosen command is imported, so the agent-side ones start without Django.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence


class CommandError(Exception):
    """A failure whose message is all that the user needs."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        options = _parser(words[0] if words else "").parse_args(words)
        return int(options.run(options) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("TRIGATE_TRACEBACK"):
            raise
        print(f"trigate: {one_line(error)}", file=sys.stderr)
        return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="trigate", description="Decides whether an AI agent's tool call may run.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = _command_names()
    for name in [chosen] if chosen in names else names:
        command = importlib.import_module(f"governance.commands.{name}")
        subparser = subparsers.add_parser(
            name, help=(command.__doc__ or "").splitlines()[0], description=command.__doc__
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def _command_names() -> list[str]:
    # pathlib and pkgutil would add milliseconds to every hook call.
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))  # noqa: PTH118, PTH120, PTH208
    return sorted(name.removesuffix(".py") for name in files if name.endswith(".py") and not name.startswith("_"))


def one_line(error: Exception) -> str:
    text = " ".join(" ".join(getattr(error, "messages", [str(error)])).split())
    if isinstance(error, CommandError) or hasattr(error, "messages"):
        return text
    return f"{type(error).__name__}: {text}"
