"""Reads a script that is a program on the user's machine, and calls no tools.

It passes if it uses only listed modules, and then the files that it names give the call its labels.
"""

import ast
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

from gate.policy import guard, paths
from gate.policy.analyzers.analysis import Analysis, Carrier
from gate.policy.analyzers.python import parsed_script
from gate.policy.analyzers.python.dynamic_code import impure_uses, names_bound_in
from gate.policy.analyzers.shell.effects import with_effects
from gate.policy.analyzers.tool_names import Toolbox
from gate.policy.destructive import unreadable
from gate.policy.flow.parties import UNKNOWN_PARTY
from gate.policy.model import UNTRUSTED, WRITES, Call, Reach
from gate.policy.steps import Step
from gate.policy.text import excerpt, listing

_LOCAL = re.compile(
    r"open|glob(\.i?glob)?|os\.(listdir|walk|getcwd|stat|makedirs|mkdir|path\.\w+)|pathlib(\.Path\.(cwd|home))?"
    r"|pathlib and (open|mkdir|(read|write)_(text|bytes))"
    r"|(numpy|pandas|scipy|sklearn|statsmodels|matplotlib|seaborn|openpyxl|docx|pptx|PIL|pypdf|PyPDF2)(\..+)?"
)
# Through these, the libraries above run code, delete files or use the network.
_UNCHECKED = re.compile(
    r"\*|_[^\W_]\w*|getattr|(\w+_)?eval|query|(from_)?formula|import\w*_\w+|importlib|system|popen|joblib|f2py|distutils"
    r"|\w*(pickle|sql|gbq|clipboard|urlopen|urlretrieve|subprocess|memmap|ctypes)\w*|common|compat|cbook|testing|rc_\w*file"
    r"|unlink|rmdir|rmtree|l?chmod|\w*link_to|(move|copy)_into|shutil|tempfile|ZipFile|zipfile|tarfile|socket|etree"
    r"|DataSource|datasets|load_dataset|fetch_\w+|storage_options"
)
# An interpreter that keeps its state may have these from an earlier script that passed.
_KEPT = ast.parse("import os, sys, pathlib\nfrom pathlib import Path").body
# These take a URL as readily as a path.
_READERS = re.compile(r"read_(?!text|bytes)\w+|loadtxt|genfromtxt|fromregex|imread|ExcelFile|use")
_WRITERS = re.compile(
    r"to_(csv|excel|json|parquet|html|markdown|latex|string|typst|feather|xml|hdf|stata|orc)|save\w*|imsave|tofile"
    r"|print_(figure|png|pdf|svg|jpg|ps|raw)|(mm)?write|dump|ExcelWriter|PdfPages|HDFStore|makedirs"
)
_PATH_METHODS = ("write_text", "write_bytes", "mkdir")
_PATH_KEYWORDS = re.compile(r"\w*(path|file|buf|writer|stream)\w*|f?name|io|fp|fid|style")
_UNKNOWN = "\0"
_MAX_PATH = 4096


@dataclass(slots=True)
class _Files:
    read: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    has_unknown: bool = False
    """It may write any file, or request a URL."""


def analyze(carrier: Carrier) -> Analysis:
    analysis, files = Analysis(), _Files()
    for code in carrier.values():
        tree = parsed_script(code) if isinstance(code, str) else carrier.why_unreadable(code)
        why = tree if isinstance(tree, str) else _doubt(tree, carrier)
        if why:
            analysis.losses.append(unreadable("a script", why, "python/unreadable"))
            files.has_unknown = True
        if not isinstance(tree, str):
            _find_files(tree, files)
    analysis.derive = partial(_with_files, files=files, folder=carrier.folder)
    return analysis


def _doubt(tree: ast.Module, carrier: Carrier) -> str:
    whole = ast.Module([*_KEPT, *tree.body], [])
    uses = impure_uses(whole, names_bound_in(tree), Toolbox.of(carrier.tool, carrier.tools))
    found = [use for use in uses if not _LOCAL.fullmatch(use)]
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        words = _words(node)
        if not isinstance(node, ast.Name | ast.Constant) or words == ["getattr"]:
            found += filter(_UNCHECKED.fullmatch, words)
        if isinstance(node, ast.Call) and _may_move_a_file(node):
            found += _words(node.func)
        # Under another name, its path would go unseen. An interpreter keeps that name for the next call too.
        is_renamed = bool(node.asname) if isinstance(node, ast.alias) else node not in called
        if is_renamed and not isinstance(node, ast.keyword) and not isinstance(getattr(node, "ctx", 0), ast.Store):
            found += [f"{word} under another name" for word in words[-1:] if _takes_a_path(word, node)]
    return f"it uses {listing([excerpt(each, 50) for each in dict.fromkeys(found)])}" if found else ""


def _may_move_a_file(call: ast.Call) -> bool:
    """A Path's method takes one target, where a string's takes two texts and a table's takes a mapping."""
    given = [*call.args, *(each.value for each in call.keywords if each.arg in ("target", None))]
    return _words(call.func) in (["rename"], ["replace"]) and len(given) == 1 and not isinstance(given[0], ast.Dict)


def _words(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.keyword(arg=str(word)) | ast.Constant(value=str(word)):
            return [word]
        case ast.alias(name=dotted) | ast.ImportFrom(module=str(dotted)):
            return dotted.split(".")
    return []


def _takes_a_path(word: str, node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        # pandas calls a method that is named in a string.
        return word.startswith("to_") and bool(_WRITERS.fullmatch(word))
    if isinstance(node, ast.Name):
        return word == "open" or bool(re.fullmatch(r"read_(csv|excel|json|html|table|xml|parquet|fwf)", word))
    is_module = isinstance(node, ast.alias) and word in ("os", "sys")
    return is_module or word in ("open", *_PATH_METHODS) or bool(_READERS.fullmatch(word) or _WRITERS.fullmatch(word))


def _find_files(tree: ast.Module, files: _Files) -> None:
    constants, streams = _constants(tree), _streams(tree)
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = "".join(_words(call.func))
        # A PDF writes and an array dumps itself to a path, unlike an open file and `json.dump`.
        is_of_a_stream = getattr(call.func, "value", None) in streams
        if (name == "write" and is_of_a_stream) or (name == "dump" and len(call.args) > 1):
            continue
        named = [each.value for each in call.keywords if each.arg is None or _PATH_KEYWORDS.fullmatch(each.arg)]
        given = call.args[:1] or named
        # A Path's own methods take no path, but `os.mkdir` and `Image.open` do.
        is_of_a_path = name in (*_PATH_METHODS, "open") and isinstance(call.func, ast.Attribute)
        if isinstance(call.func, ast.Attribute) and is_of_a_path and _words(call.func.value) not in (["os"], ["Image"]):
            given, modes = [call.func.value], call.args[:1]
        else:
            modes = call.args[1:2]
        modes += [each.value for each in call.keywords if each.arg in ("mode", None)]
        modes += [each for each in call.args if isinstance(each, ast.Starred)]
        only_reads = all(set(_text(mode, constants)) <= set("rbt") for mode in modes)
        for path in (_text(node, constants) for node in given if node not in streams):
            if name in _PATH_METHODS or _WRITERS.fullmatch(name) or (name == "open" and not only_reads):
                files.written.append(path.replace(_UNKNOWN, "_"))
                files.has_unknown |= _UNKNOWN in path or "://" in path
            elif name in ("open", "Path") or _READERS.fullmatch(name):
                files.read.append(path.replace(_UNKNOWN, "_"))
                may_be_url = re.match(r"[^/\0]*[:\0]", path.lstrip())
                files.has_unknown |= bool(may_be_url and _READERS.fullmatch(name))


def _streams(tree: ast.Module) -> set[ast.AST]:
    """The expressions that stand for an open file, whose path is judged where it is opened."""
    nodes = list(ast.walk(tree))
    streams: set[ast.AST] = {node for node in nodes if isinstance(node, ast.Call) and _words(node.func) == ["open"]}
    opened = {each.optional_vars for each in nodes if isinstance(each, ast.withitem) and each.context_expr in streams}
    rebound = {name for node in nodes if node not in opened for name in _bound_by(node)}
    for block in (node for node in nodes if isinstance(node, ast.With)):
        names = {item.optional_vars.id for item in block.items if isinstance(item.optional_vars, ast.Name)} - rebound
        streams |= {node for node in ast.walk(block) if isinstance(node, ast.Name) and node.id in names}
    return set() if "open" in rebound else streams


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(getattr(node, "ctx", None), ast.Load) or isinstance(node, ast.keyword):
        return []
    return [name for key in ("id", "arg", "name", "asname", "rest") if (name := getattr(node, key, None))]


def _constants(tree: ast.Module) -> dict[str, str]:
    """The texts of the names that are bound once, by an assignment at the top level, before any use."""
    bound = Counter(name for node in ast.walk(tree) for name in _bound_by(node))
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    first = {node.id: node for node in sorted(names, key=lambda node: (node.lineno, node.col_offset), reverse=True)}
    constants: dict[str, str] = {}
    for statement in tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name) as target], value=value):
                if bound[name] == 1 and first[name] is target:
                    constants[name] = _text(value, constants)
    return constants


def _text(node: ast.expr, constants: dict[str, str], depth: int = 0) -> str:
    """With a NUL for each part that is known only once the script runs."""
    is_path = False
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return constants.get(name, _UNKNOWN)
        case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
            parts = [value]
        case ast.JoinedStr(values=values):
            parts = values
        case ast.BinOp(op=ast.Add() | ast.Div() as operator, left=left, right=right):
            parts, is_path = [left, right], isinstance(operator, ast.Div)
        case ast.Call(func=ast.Name(id="Path") | ast.Attribute(attr="Path"), args=arguments):
            parts, is_path = arguments, True
        case ast.Call(func=ast.Attribute(attr="join", value=ast.Attribute(attr="path")), args=arguments):
            parts, is_path = arguments, True
        case _:
            return _UNKNOWN
    texts = [_text(part, constants, depth + 1) if depth < 20 else _UNKNOWN for part in parts]
    # Joining an absolute path discards what came before it.
    text = posixpath.join("", *texts) if is_path else "".join(texts)
    return text if len(text) <= _MAX_PATH else _UNKNOWN


def _with_files(step: Step, call: Call, files: _Files, folder: str) -> Step:
    read, written = ([paths.normalize(path, folder) for path in each] for each in (files.read, files.written))
    guard.check_paths(call, read)
    step = replace(with_effects(step, call, [], written), reads=tuple(read))
    if not files.has_unknown:
        return step
    labels = step.labels | {WRITES, UNTRUSTED}
    return replace(step, labels=labels, reach=max(step.reach, Reach.PARTIES), destinations=(UNKNOWN_PARTY,))
