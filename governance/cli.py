"""The `trigate` command. Each module of `governance.commands` is one subcommand.

Only the chosen command is imported, so the agent-side ones start without Django. Every import here is paid for by every
hook call, which is why there is no pathlib, shutil or typing.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Callable, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class CommandError(Exception):
    """A failure whose message is all that the user needs."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        self.exit(2, f"trigate: {' '.join(message.split())}. See `{self.prog} --help`.\n")


class _HelpFormatter(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to measure the terminal, argparse imports shutil even when it prints no help.
        super().__init__(prog, width=100)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return reporting_errors(lambda: _dispatch(words))


def reporting_errors(work: Callable[[], int | None]) -> int:
    """The work's exit status. A failure becomes one line on standard error."""
    try:
        status = work() or 0
        sys.stdout.flush()
        return status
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


def one_line(error: Exception) -> str:
    text = " ".join(" ".join(getattr(error, "messages", [str(error)])).split())
    if isinstance(error, CommandError) or hasattr(error, "messages"):
        return text
    return f"{type(error).__name__}: {text}"


def _dispatch(words: list[str]) -> int:
    names = _command_names()
    if words and words[0] in names:
        command = importlib.import_module(f"governance.commands.{words[0]}")
        parser = _Parser(prog=f"trigate {words[0]}", description=command.__doc__, formatter_class=_HelpFormatter)
        command.add_arguments(parser)
        return int(command.run(parser.parse_args(words[1:])) or 0)
    parser = _overview(names)
    if not parser.parse_args(words).version:
        parser.error(f"choose a command: {', '.join(names)}")
    from importlib.metadata import version

    print(f"trigate {version('trigate')}")
    return 0


def _overview(names: list[str]) -> _Parser:
    parser = _Parser(
        prog="trigate", description="Decides whether an AI agent's tool call may run.", formatter_class=_HelpFormatter
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in names:
        summary = (importlib.import_module(f"governance.commands.{name}").__doc__ or "").partition("\n")[0]
        commands.add_parser(name, help=summary)
    return parser


def _command_names() -> list[str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))  # noqa: PTH118, PTH120, PTH208
    return sorted(name.removesuffix(".py") for name in files if name.endswith(".py") and not name.startswith("_"))
