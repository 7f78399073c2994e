"""Turns the outline of a PowerShell script into the tree that `syntax` defines."""

import re
from dataclasses import dataclass

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from gate.policy.analyzers.shell.powershell.scanner import Outline, Scanner, not_powershell, unknown_after
from gate.policy.analyzers.shell.syntax import (
    Branches,
    For,
    Function,
    Group,
    Parameter,
    Part,
    Pattern,
    Pipeline,
    Quoted,
    Script,
    Simple,
    Substitution,
    While,
    Word,
)
from gate.policy.analyzers.shell.unknowns import Unreadable

_LANGUAGE = Language(tree_sitter_powershell.language())
_MAX_OUTLINE = 20_000
# PowerShell takes typographic quotes and dashes for plain ones.
_PLAIN = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015\r", "''''\"\"\"---\n")
_LOOPS = frozenset({"while_statement", "for_statement", "do_statement", "switch_statement"})
_BRACKETS = frozenset({"parenthesized_expression", "sub_expression", "array_expression"})
_WHOLE_PATH = frozenset({"fullname", "path", "pspath"})
# .NET can do anything, so only the methods that are known to compute are let through.
_COMPUTES = re.compile(
    r"\[(?:system\.)?(?:math|string|char|int\d*|double|regex|datetime|timespan|guid|convert|bitconverter|console|uri"
    r"|version|io\.path|text\.\w*encoding|collections\.[\w.\[\],]+)\]::\w+|\[[\w.]+\]::(?:exists|get\w+|is\w+)"
    r"|\.(?:to\w+|get(?:type|bytes|string|enumerator)|trim\w*|pad\w+|add\w*|contains\w*|\w*indexof|\w+swith|split"
    r"|substring|replace|where|insert|equals|compareto|(?:is)?match(?:es)?|append(?:line)?)"
)
_FILE_METHOD = re.compile(r"\[(?:system\.)?io\.(?:file|directory)\]::(readall|writeall|appendall|delete|createdir)\w*")
_FILE_CMDLETS = {
    "readall": ["Get-Content", "-path"],
    "writeall": ["Set-Content", "-path"],
    "appendall": ["Add-Content", "-path"],
    "delete": ["Remove-Item", "-recurse", "-path"],
    "createdir": ["New-Item", "-force", "-itemtype", "directory", "-path"],
}


def parse_powershell(text: str, depth: int = 0) -> Script:
    return Scanner(text.replace("\r\n", "\n").translate(_PLAIN), depth, _structure).script()


def _structure(outline: Outline) -> Script:
    if not outline.text.strip():
        return []
    if len(outline.text) > _MAX_OUTLINE:
        raise Unreadable("is more PowerShell than can be checked")
    # The grammar lacks the conditional operators, and wants a line's end after `param` and after a case of a switch.
    text = re.sub(r"\?\??| :(?= )", " -or ", outline.text)
    text = re.sub(r"\bparam *\([^()]*+\)|\}(?= *+(?:\$v|default|\d))", "\\g<0>\n", text)
    root = Parser(_LANGUAGE).parse(text.encode(errors="replace") + b"\n").root_node
    if root.has_error:
        raise not_powershell()
    return _Tree(outline).inside(root)


def _text(node: Node) -> str:
    return (node.text or b"").decode().strip().lower()


def _innermost(node: Node) -> Node:
    """The grammar wraps a node in one more for each level of precedence."""
    while node.child_count == 1 and node.named_child_count == 1 and node.type != "command":
        node = node.children[0]
    return node


@dataclass(frozen=True, slots=True)
class _Tree:
    outline: Outline

    def inside(self, node: Node) -> Script:
        return [each for child in node.named_children for each in self._statements(child)]

    def _statements(self, node: Node) -> Script:
        node = _innermost(node)
        kind, children = node.type, node.named_children
        if kind == "command":
            if not re.fullmatch(r"c\d+", _text(node)):
                raise not_powershell()
            return [self.outline.commands[int(_text(node)[1:])]]
        if kind == "pipeline_chain":
            return [Pipeline([Group(self._statements(child), False) for child in children])]
        if kind == "pipeline":
            return [*self._statements(children[0]), *(Branches([self._statements(child)]) for child in children[1:])]
        if kind == "assignment_expression":
            return self._assignment(children[0], _text(children[1]), self._value(children[-1]))
        if kind.endswith(("_expression", "_access", "_literal", "variable", "_operator")) and kind != "type_literal":
            return [Simple(["printf", "%s\n", self._value(node)], [])]
        return self._compound(node)

    def _compound(self, node: Node) -> Script:
        kind, children = node.type, node.named_children
        if kind == "foreach_statement":
            name, *_ = self._names(children[-3]) or ["_"]
            return [For(name, [self._value(children[-2])], self.inside(children[-1]))]
        if kind == "function_statement":
            return [Function(_text(children[0]), Group(self.inside(node), False))]
        if kind == "script_parameter":
            names = [name for child in children if child.type == "variable" for name in self._names(child)]
            return [Pattern([[Substitution(self.inside(node), True)]]), Simple(["unset", *names], [])]
        if kind in _LOOPS:
            return [While([], [Simple(["unset", "_"], [])] * (kind == "switch_statement") + self.inside(node))]
        if kind == "statement_block":
            return [Branches([self.inside(node)])]
        if kind in ("class_statement", "enum_statement"):
            raise Unreadable("defines a type in PowerShell")
        return self.inside(node)

    def _names(self, node: Node) -> list[str]:
        """The variables that an assignment to this node may change."""
        parts = (self.outline.values[int(number)][0] for number in re.findall(r"\$v(\d+)", _text(node)))
        return [part.name for part in parts if isinstance(part, Parameter)]

    def _assignment(self, target: Node, operator: str, value: list[Part]) -> Script:
        names = self._names(target)
        if names and operator == "=" and re.fullmatch(r"(?:\[\S*\])?\s*\$v\d+", _text(target)):
            return [Simple([*["export"] * names[0].isupper(), [f"{names[0]}=", *value]], [])]
        return [Pattern([value, self._value(target)]), Simple(["unset", *names], [])]

    def _value(self, node: Node) -> list[Part]:
        node = _innermost(node)
        kind, children = node.type, node.named_children
        if kind == "variable" and re.fullmatch(r"\$v\d+", _text(node)):
            return self.outline.values[int(_text(node)[2:])]
        if kind.endswith("integer_literal"):
            return [Quoted(_text(node))]
        if kind == "array_literal_expression":
            return [part for child in children for part in (Quoted("\n"), *self._value(child))][1:]
        if kind == "member_access" and _text(children[-1]) in _WHOLE_PATH:
            return self._value(children[0])
        if kind == "invokation_expression":
            return self._method(node)
        if kind in _BRACKETS:
            return [Substitution(self.inside(node), True)]
        if kind in ("command", "pipeline", "pipeline_chain", "assignment_expression", "script_block") or kind.endswith(
            ("_statement", "statement_list")
        ):
            return [Substitution(self._statements(node), True)]
        values = [self._value(child) for child in children]
        if kind == "additive_expression" and _text(node.children[1]) == "+" and isinstance(values[0][0], Quoted):
            return [part for value in values for part in value]
        return unknown_after([*values])

    def _method(self, node: Node) -> list[Part]:
        owner, *_, given = node.named_children
        name = _text(node)[: given.start_byte - node.start_byte]
        name = name if _innermost(owner).type == "type_literal" else "." + name.rpartition(".")[2]
        if found := _FILE_METHOD.fullmatch(name):
            arguments = [self._value(each) for listed in given.named_children for each in listed.named_children]
            words: list[Word] = [*_FILE_CMDLETS[found[1]], *arguments[: 1 + found[1].endswith("all")]]
            return [Substitution([Pattern([*arguments[2:]]), Simple(words, [])], True)]
        if not _COMPUTES.fullmatch(name):
            raise Unreadable(f"calls the .NET method {name.lstrip('.')}")
        return unknown_after([self._value(owner), self._value(given)])
