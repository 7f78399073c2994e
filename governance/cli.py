"""The `trigate` command. Each module of `governance.commands` is one subcommand.

Every hook call pays for what is imported here, so it is only the chosen command and what Python has loaded anyway.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType


class CommandError(Exception):
    """A failure whose message is all that the user needs."""


def main(argv: "Sequence[str] | None" = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return reporting_errors(lambda: _dispatch(words))


def reporting_errors(work: "Callable[[], int | None]") -> int:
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
    command = _command(words[0]) if words and words[0] in names else None
    # argparse alone costs about as much as starting Python, so a command may read its usual form itself.
    if command and hasattr(command, "shortcut") and (status := command.shortcut(words[1:])) is not None:
        return int(status)
    from governance import usage

    if command:
        return int(command.run(usage.options_for(words[0], command, words[1:])) or 0)
    usage.overview({name: _command(name) for name in names}, words)
    return 0


def _command(name: str) -> "ModuleType":
    return __import__(f"governance.commands.{name}", fromlist=["run"])


def _command_names() -> list[str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))  # noqa: PTH118, PTH120, PTH208
    return sorted(name.removesuffix(".py") for name in files if name.endswith(".py") and not name.startswith("_"))
