"""Finds dynamic code, reflection and I/O, through which a script can act without a visible tool call."""

import ast
from collections.abc import Iterator

from gate.policy.analyzers.tool_names import Toolbox
from gate.policy.text import excerpt, listing

_MAX_MEANINGS = 3
_REFLECTION = frozenset(
    {"eval", "exec", "compile", "globals", "locals", "vars", "getattr", "setattr", "delattr", "breakpoint", "open"}
)
_PLAIN_DUNDERS = frozenset({"__name__", "__init__", "__doc__"})
_INTERNALS = ("f_globals", "f_locals", "f_builtins", "f_back", "gi_frame", "cr_frame", "ag_frame", "tb_frame")
# The pure modules below offer or import these names, which reach outside the script.
_IO_FUNCTIONS = ("create_subprocess_shell", "create_subprocess_exec", "open_connection")
_SYSTEM_ACCESS = ("sys", "os", "builtins", "subprocess", *_IO_FUNCTIONS)
_PURE_MODULES = frozenset(
    {"__future__", "asyncio", "base64", "bisect", "calendar", "collections", "contextlib", "copy", "csv"}
    | {"dataclasses", "datetime", "decimal", "difflib", "enum", "fnmatch", "fractions", "functools", "hashlib"}
    | {"heapq", "html", "itertools", "json", "math", "operator", "pprint", "random", "re", "statistics", "string"}
    | {"textwrap", "time", "traceback", "typing", "unicodedata", "urllib.parse", "uuid", "zoneinfo"}
    | {"abc", "binascii", "cmath", "ipaddress", "numbers", "secrets", "struct", "warnings", "zlib"}
)
# These modules can do I/O, so only the listed members count as pure.
_PURE_MEMBERS = {
    "ast": "literal_eval",
    "concurrent.futures": "ThreadPoolExecutor as_completed wait",
    "dateutil": "parser relativedelta",
    "gzip": "compress decompress",
    "inspect": "isawaitable iscoroutine iscoroutinefunction",
    "io": "BytesIO StringIO",
    "logging": "basicConfig getLogger debug info warning error exception critical DEBUG INFO WARNING ERROR",
    "os": "linesep sep",
    "os.path": "basename dirname join normpath split splitext",
    "pathlib": "Path PurePath PurePosixPath",
    "sys": "exc_info exit maxsize stderr stdout version version_info",
    "tqdm": "tqdm",
    "types": "SimpleNamespace",
    "xml.etree.ElementTree": "fromstring",
    "yaml": "safe_dump safe_load",
}
_PURE = _PURE_MODULES | {f"{module}.{name}" for module, names in _PURE_MEMBERS.items() for name in names.split()}
_PARENTS = frozenset(path.rsplit(".", count)[0] for path in _PURE for count in (1, 2, 3))
# A sandbox may have imported these modules for the script.
_OFTEN_PREIMPORTED = ("os", "sys", "subprocess", "shutil", "pathlib", "socket", "urllib", "requests", "httpx")
_PATH_ACTIONS = frozenset(
    {"open", "read_text", "read_bytes", "write_text", "write_bytes", "touch", "mkdir", "unlink", "rmdir", "rename"}
    | {"replace", "move", "move_into", "copy", "copy_into", "chmod", "lchmod", "symlink_to", "hardlink_to", "link_to"}
)


def dynamic_code_in(tree: ast.Module, own: set[str], toolbox: Toolbox) -> list[str]:
    used = dict.fromkeys(impure_uses(tree, own, toolbox))
    # Once `pandas` is listed, `pandas.DataFrame` adds nothing.
    shown = [excerpt(name, 50) for name in used if "." not in name or name.partition(".")[0] not in used]
    return [f"it uses {listing(shown)}"] if shown else []


def impure_uses(tree: ast.Module, own: set[str], toolbox: Toolbox) -> list[str]:
    nodes = list(ast.walk(tree))
    named = {node.id for node in nodes if isinstance(node, ast.Name)}
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    imports = [pair for node in nodes for pair in _imports(node, toolbox)]
    modules: dict[str, set[str]] = {name: {name} for name in _OFTEN_PREIMPORTED if name not in own}
    for name, path in imports:
        modules.setdefault(name, set()).add(path)
    used = [path for path in _imported(nodes, imports) if not (_is_pure(path) or path in _PARENTS)]
    crowded = [name for name, paths in modules.items() if len(paths) > _MAX_MEANINGS]
    used += [f"{name} for many imports" for name in crowded]
    for node in nodes:
        used += _reflection_in(node, parents, own)
        if isinstance(node, ast.Name) and len(modules.get(node.id, ())) <= _MAX_MEANINGS:
            used += filter(None, (_impure_use(node, path, parents) for path in sorted(modules.get(node.id, ()))))
    if any(path.startswith("pathlib") for name, paths in modules.items() if name in named for path in paths):
        used += _path_actions(nodes)
    return used


def names_bound_in(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                names.add(name)
    return names


def is_library(path: str) -> bool:
    return "." in path and _is_pure(path)


def is_internal(name: str) -> bool:
    return _is_dunder(name) or name.lstrip("_") in (*_INTERNALS, *_SYSTEM_ACCESS, "attrgetter", "methodcaller")


def _imports(node: ast.AST, toolbox: Toolbox) -> Iterator[tuple[str, str]]:
    """Yields each name that an import binds, with its dotted path. Imports of tools' functions are left out."""
    if isinstance(node, ast.Import):
        for each in node.names:
            root = each.name.partition(".")[0]
            yield (each.asname, each.name) if each.asname else (root, root)
    elif isinstance(node, ast.ImportFrom):
        holds_tools = toolbox.is_namespace((node.module or "").rpartition(".")[2])
        for each in node.names:
            if not (holds_tools and (each.name == "call_tool" or toolbox.functions(each.name))):
                yield each.asname or each.name, f"{node.module}.{each.name}"


def _imported(nodes: list[ast.AST], imports: list[tuple[str, str]]) -> list[str]:
    whole = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    return [*whole, *(path for _, path in imports)]


def _impure_use(node: ast.AST, path: str, parents: dict[ast.AST, ast.AST]) -> str:
    """Returns the dotted path that this use of a module reaches, or an empty string if that is pure."""
    while isinstance(parent := parents[node], ast.Attribute):
        node, path = parent, f"{path}.{parent.attr}"
    keywords = [each.arg for each in parent.keywords] if isinstance(parent, ast.Call) else []
    if path == "logging.basicConfig" and not set(keywords) <= {"level", "format", "datefmt", "stream", "force"}:
        return path
    return "" if _is_pure(path) else path


def _path_actions(nodes: list[ast.AST]) -> list[str]:
    """Path objects are not tracked, so any use of a method name such as `unlink` may be on one."""
    words = {getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes} & {*_PATH_ACTIONS, "getattr"}
    return [f"pathlib and {word}" for word in sorted(map(str, words))]


def _reflection_in(node: ast.AST, parents: dict[ast.AST, ast.AST], own: set[str]) -> Iterator[str]:
    match node:
        case ast.Name(id=name) if name in _REFLECTION:
            # A call of `getattr` is left to the interpreter, which can see whether it is given a constant name.
            if name != "getattr" if getattr(parents[node], "func", None) is node else name not in own:
                yield name
        case ast.Name(id=name) if _is_dunder(name) or (name in _IO_FUNCTIONS and name not in own):
            yield name
        case ast.Attribute(attr="__class__") if getattr(parents[node], "attr", None) == "__name__":
            pass
        case ast.Attribute(attr=name) if is_internal(name):
            yield name


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in _PLAIN_DUNDERS


def _is_pure(path: str) -> bool:
    parts = path.split(".")
    is_known = any(".".join(parts[:count]) in _PURE for count in (1, 2, 3, 4))
    return is_known and not any(map(is_internal, parts[1:]))
