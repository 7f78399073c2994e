"""Ways for a script to act that reading its calls would not show."""

import ast
from collections.abc import Iterator

from gate.policy.text import excerpt

_REFLECTION = frozenset(
    {"eval", "exec", "compile", "globals", "locals", "vars", "getattr", "setattr", "delattr", "breakpoint", "open"}
)
_PLAIN_DUNDERS = frozenset({"__name__", "__init__", "__doc__"})
_INTERNALS = ("f_globals", "f_locals", "f_builtins", "f_back", "gi_frame", "cr_frame", "ag_frame", "tb_frame")
# What the modules below import or offer, and that reaches outside the script.
_WAYS_OUT = (
    "sys",
    "os",
    "builtins",
    "subprocess",
    "create_subprocess_shell",
    "create_subprocess_exec",
    "open_connection",
)
_COMPUTING_MODULES = frozenset(
    {"__future__", "asyncio", "base64", "bisect", "calendar", "collections", "contextlib", "copy", "csv"}
    | {"dataclasses", "datetime", "decimal", "difflib", "enum", "fnmatch", "fractions", "functools", "hashlib"}
    | {"heapq", "html", "itertools", "json", "math", "operator", "pprint", "random", "re", "statistics", "string"}
    | {"textwrap", "time", "traceback", "typing", "unicodedata", "urllib.parse", "uuid", "zoneinfo"}
)


def tricks_in(tree: ast.Module) -> list[str]:
    nodes = list(ast.walk(tree))
    called = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    used = [excerpt(name, 40) for node in nodes for name in _suspects(node, called, own)]
    return [f"it uses {name}" for name in list(dict.fromkeys(used))[:5]]


def _suspects(node: ast.AST, called: dict[ast.expr, ast.Call], own: set[str]) -> Iterator[str]:
    match node:
        case ast.Name(id=name) if name in _REFLECTION:
            if not (_is_plain_use(name, called[node]) if node in called else name in own):
                yield name
        case ast.Name(id=name) if _is_dunder(name):
            yield name
        case ast.Attribute(attr=name) if _is_internal(name):
            yield name
        case ast.Import(names=aliases):
            yield from (f"the module {each.name}" for each in aliases if not _only_computes(each.name))
        case ast.ImportFrom(module=module, names=aliases):
            paths = [f"{module}.{each.name}" for each in aliases]
            yield from (path for path in paths if not _only_computes(path))


def _is_plain_use(name: str, call: ast.Call) -> bool:
    """`getattr(row, "name", None)` is only `row.name`."""
    match name, call.args:
        case "getattr", [_, ast.Constant(value=str(attribute)), *_]:
            return not _is_internal(attribute) and attribute != "call_tool"
    return False


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in _PLAIN_DUNDERS


def _is_internal(name: str) -> bool:
    return _is_dunder(name) or name.lstrip("_") in (*_INTERNALS, *_WAYS_OUT, "attrgetter", "methodcaller")


def _only_computes(path: str) -> bool:
    is_known = any(f"{path}.".startswith(f"{module}.") for module in _COMPUTING_MODULES)
    return is_known and not any(map(_is_internal, path.split(".")))
