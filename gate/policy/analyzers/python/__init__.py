"""The tool calls that a Python script may make, found without running it."""

import ast
import textwrap
import warnings
from dataclasses import dataclass

from gate.policy.analyzers.python.dynamic_code import dynamic_code_in, names_bound_in
from gate.policy.analyzers.python.statements import Interpreter
from gate.policy.analyzers.python.values import TooComplex
from gate.policy.analyzers.tool_names import InnerCall, Toolbox

MAX_CHARACTERS = 100_000

# The work allowed, and the longest loop that is followed item by item. The second try is for what the first finds
# too intricate, or to be too many calls.
_TRIES = ((100_000, 200), (200_000, 0))
_MAX_CALLS = 400
_FILE_NAME = "<carried script>"


@dataclass(frozen=True, slots=True)
class Script:
    calls: list[InnerCall]
    """A name or the arguments may be UNKNOWN, and so may any value in the arguments."""
    doubts: list[str]
    """Why it may make other calls too."""


def read_script(code: str, toolbox: Toolbox) -> Script:
    if len(code) > MAX_CHARACTERS:
        return Script([], [f"it is longer than {MAX_CHARACTERS:,} characters"])
    try:
        tree = _parsed(code.removeprefix("\ufeff"))
    except SyntaxError as error:
        return Script([], [f"it does not parse as Python (line {error.lineno or 1})"])
    except (ValueError, RecursionError, MemoryError, SystemError):
        return Script([], ["it does not parse as Python"])
    own_names = names_bound_in(tree)
    dynamic_code = dynamic_code_in(tree, own_names, toolbox)
    for max_work, max_unrolled in _TRIES:
        interpreter = Interpreter(max_work, toolbox, max_unrolled)
        try:
            interpreter.run(tree, own_names)
        except (TooComplex, RecursionError):
            interpreter.doubts.append("it is too intricate to follow")
        else:
            if len(interpreter.sandbox.calls()) <= _MAX_CALLS:
                break
    return Script(interpreter.sandbox.calls(), list(dict.fromkeys([*dynamic_code, *interpreter.doubts])))


def _parsed(code: str) -> ast.Module:
    # A warning, as of the escape in '\d', would reach the log or be raised. The filter is set each time because
    # `catch_warnings` undoes it, and is not safe to use here with threads.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        return ast.parse(code, _FILE_NAME)
    except IndentationError:
        # Servers often paste a script into a function's body, where its own indentation does no harm.
        return ast.parse(textwrap.dedent(code), _FILE_NAME)
