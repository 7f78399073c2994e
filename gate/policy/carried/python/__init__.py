"""The tool calls that a Python script may make, found without running it."""

import ast
import textwrap
import warnings
from dataclasses import dataclass

from gate.policy.carried.python.statements import Interpreter
from gate.policy.carried.python.tricks import tricks_in
from gate.policy.carried.python.values import TooIntricate

MOST_CHARACTERS = 100_000

_FILE_NAME = "<carried script>"
# The parser's warnings quote the script, which may hold secrets.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@dataclass(frozen=True, slots=True)
class Script:
    calls: list[tuple[object, object]]
    """Each tool's name and arguments. Either may be UNKNOWN, and so may any value in the arguments."""
    doubts: list[str]
    """Why it may make other calls too."""


def read_script(code: str) -> Script:
    if len(code) > MOST_CHARACTERS:
        return Script([], [f"it is longer than {MOST_CHARACTERS:,} characters"])
    try:
        tree = _parsed(code.removeprefix("\ufeff"))
    except SyntaxError as error:
        return Script([], [f"it does not parse as Python (line {error.lineno or 1})"])
    except (ValueError, RecursionError, MemoryError, SystemError):
        return Script([], ["it does not parse as Python"])
    interpreter, doubts = Interpreter(), tricks_in(tree)
    try:
        interpreter.run(tree)
    except (TooIntricate, RecursionError):
        doubts.append("it is too intricate to follow")
    return Script(list(interpreter.calls.values()), list(dict.fromkeys([*doubts, *interpreter.doubts])))


def _parsed(code: str) -> ast.Module:
    try:
        return ast.parse(code, _FILE_NAME)
    except IndentationError:
        # Servers often paste a script into a function's body, where its own indentation does no harm.
        return ast.parse(textwrap.dedent(code), _FILE_NAME)
