"""Finds the tool calls that a Python script may make, without running it.

The reader is an abstract interpreter. It follows the script's syntax tree, and keeps for each variable the set of
things that the variable may be. Start with `read_script` below, then read `values`, which defines those sets.

`Interpreter` is one object, since following an expression may call a function, whose body holds statements. Its methods
are divided into layers. Each layer inherits from the one listed before it:

1. `memory.Memory` holds variables and containers, and merges them where branches and loops meet.
2. `deferred_calls.Scheduler` runs coroutines, generators and callbacks.
3. `calls.Calls` binds arguments and follows calls.
4. `objects.Objects` adds attributes and simple classes.
5. `conditions.Conditions` splits the state at a condition.
6. `expressions.Expressions` has an `_on_<node>` method for each kind of expression.
7. `statements.Interpreter` has one for each kind of statement, and `run`.

A layer uses only those before it, except through three abstract methods: `call_with_any_arguments`, `body_of` and
`value`. Four methods are extended by a later layer for its own kinds of value: `_escape`, `_items`, `_call` and
`_call_method`.

The other modules stand beside the interpreter. `sandbox` recognizes tool calls and records them. `library` and
`methods` model built-in functions and methods, so support for another one goes there. `dynamic_code` is a separate pass
that looks for `eval`, `subprocess` and other ways to act that the interpreter would miss. `program` uses
that pass alone, for a script that calls no tools.
"""

import ast
import textwrap
import warnings
from dataclasses import dataclass

from gate.policy.analyzers.python.dynamic_code import dynamic_code_in, names_bound_in
from gate.policy.analyzers.python.statements import Interpreter
from gate.policy.analyzers.python.values import TooComplex
from gate.policy.analyzers.tool_names import InnerCall, Toolbox

MAX_CHARACTERS = 100_000

# Each try has a work budget, and the length of the longest loop that it follows item by item. The second try is made
# when the first runs out of budget or finds too many calls.
_TRIES = ((100_000, 200), (200_000, 0))
_MAX_CALLS = 400
_FILE_NAME = "<carried script>"


@dataclass(frozen=True, slots=True)
class Script:
    calls: list[InnerCall]
    """A name or the arguments may be UNKNOWN, and so may any value in the arguments."""
    doubts: list[str]
    """The reasons why the script may make other calls too."""


def parsed_script(code: str) -> ast.Module | str:
    """Its syntax tree, or why it has none."""
    if len(code) > MAX_CHARACTERS:
        return f"it is longer than {MAX_CHARACTERS:,} characters"
    try:
        return _parsed(code.removeprefix("\ufeff"))
    except SyntaxError as error:
        return f"it does not parse as Python (line {error.lineno or 1})"
    except (ValueError, RecursionError, MemoryError, SystemError):
        return "it does not parse as Python"


def read_script(code: str, toolbox: Toolbox) -> Script:
    if isinstance(tree := parsed_script(code), str):
        return Script([], [tree])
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
    # A warning, such as the one for '\d', would reach the log or be raised. The filter is set on every call because
    # anyone's `catch_warnings` can undo it. We cannot use `catch_warnings` here, since it is not thread-safe.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        return ast.parse(code, _FILE_NAME)
    except IndentationError:
        # Servers often paste a script into a function's body, where its own indentation does no harm.
        return ast.parse(textwrap.dedent(code), _FILE_NAME)
