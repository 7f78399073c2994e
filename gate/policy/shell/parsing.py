"""Parses a script with tree-sitter-bash, which is given an outline: each simple command stands as the word `c`.

Given the text itself, the grammar rejects some valid scripts and misreads others without reporting an error. It joins
a line that starts with `\\rm` to the line before, ends a heredoc early, merges neighbouring backticks and overlooks an
indented substitution in a heredoc. Each of those would hide a command, so words are read here and it sees none.
"""

import re
import threading

import tree_sitter_bash
from tree_sitter import Language, Parser

from gate.policy.shell.marks import UNKNOWN, Unreadable
from gate.policy.shell.syntax import Part, Redirect, Script, Simple, Word
from gate.policy.shell.words import WordReader

_BASH = Language(tree_sitter_bash.language())
_MOST_STAGES = 64

_BLANK = re.compile(r"(?:[ \t]+|\\\n)*+(?:#[^\n]*)?")
_TOKEN = re.compile(
    r"(?:[ \t]+|\\\n)*+(?:#[^\n]*)?"
    r"(&&|\|\||;;&?|;&|\|&?|&(?!>)|[;\n()]"
    r"|(?:if|then|elif|else|fi|while|until|do|done|for|select|case|esac|function|coproc|\[\[|[{}]|!(?=\s)"
    r"|time(?:[ ]-p)?(?![ ]+-))(?=[ \t\n;&|()<>]|\Z)|)"
)
_PLAIN_WORDS = re.compile(r"""(?:[ \t]*+(?!#)[^\s|&;()<>'"\\$`{]++(?=[ \t\n|&;)]|\Z))++""")
_COMMAND_END = re.compile(r"[ \t]*+(?:[\n;|)]|&&|\Z)")
_REDIRECT = re.compile(r"([0-9]*+|\{\w++\})(<<<|<<-|<<|&>>|&>|>>|>\||>&|<&|<>|[<>](?!\())[ \t]*")
_FUNCTION_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_IN = re.compile(r"\s*+in(?=[\s;]|\Z)")
_TEST_OPERATORS = re.compile(r"(?:[\s|&;()]|[<>](?!\()|\\\n)*+")
_CASE_END = re.compile(r"esac(?=[\s;&|)<>]|\Z)")
_OPENERS = frozenset({"if", "while", "until", "{"})
_DIVIDERS = frozenset({"then", "elif", "else", "do"})
_CLOSERS = frozenset({"fi", "done", "esac", "}"})


class _Parsers(threading.local):
    """A parser holds state, so each thread has its own."""

    def __init__(self) -> None:
        self.bash = Parser(_BASH)


_parsers = _Parsers()


def parse(text: str, depth: int = 0) -> Script:
    return _Reader(text, depth).script()


def _invalid() -> Unreadable:
    return Unreadable("is not valid shell syntax")


class _Outline:
    def __init__(self, enclosed: bool) -> None:
        self.enclosed = enclosed
        self.source = bytearray()
        self.simples: dict[int, Simple] = {}
        self.redirects: dict[int, list[Redirect]] = {}
        self.after_command = False
        self.open: list[str] = []
        self.stages = 0

    def add(self, token: str, *, ends_command: bool = False) -> None:
        self.source += f" {token}".encode()
        self.after_command = ends_command

    def stand_in(self, simple: Simple) -> None:
        self.simples[len(self.source) + 1] = simple
        self.source += b" c"
        self.after_command = True

    def end_command(self) -> None:
        if self.after_command:
            self.add(";")
            self.stages = 0

    def join(self, operator: str) -> None:
        if not self.after_command:
            raise _invalid()
        self.stages = self.stages + 1 if operator == "|" else 0
        if self.stages >= _MOST_STAGES:
            raise Unreadable(f"has a pipeline of more than {_MOST_STAGES} commands")
        self.add(operator)

    def parsed(self) -> Script:
        if self.open:
            raise _invalid()
        self.end_command()
        root = _parsers.bash.parse(bytes(self.source)).root_node
        if root.has_error:
            raise _invalid()
        return Script(root, self.simples, self.redirects)


class _Reader(WordReader):
    def script(self, *, enclosed: bool = False) -> Script:
        outline = _Outline(enclosed)
        # A heredoc that was announced outside a substitution starts after it.
        outer, self.heredocs = self.heredocs, []
        with self.deeper():
            while found := _TOKEN.match(self.text, self.at):
                token, self.at = found[1], found.end()
                if token == ")" and enclosed and not outline.open:
                    break
                if token:
                    self._token(token, outline)
                elif self.at < len(self.text):
                    self._command(outline)
                elif enclosed:
                    raise Unreadable("has an unclosed substitution")
                else:
                    break
        self.heredocs = outer + self.heredocs if self.heredocs else outer
        return outline.parsed()

    def _token(self, token: str, outline: _Outline) -> None:
        if token == "\n":
            outline.end_command()
            if self.heredocs:
                self.read_heredocs(enclosed=outline.enclosed)
        elif token in ("&&", "||", "|", "|&"):
            outline.join(token.replace("|&", "|"))
        elif token in (";", "&"):
            if not outline.after_command:
                raise _invalid()
            outline.end_command()
        elif token[0] == ";":
            outline.source = outline.source.removesuffix(b" ;")
            outline.add(";;")
            self._case_pattern(outline)
        elif token in _DIVIDERS:
            if not outline.open:
                raise _invalid()
            outline.end_command()
            outline.add(token)
        elif token in _CLOSERS or token == ")":
            self._close(token, outline)
        elif outline.after_command:
            raise _invalid()
        else:
            self._open(token, outline)

    def _open(self, token: str, outline: _Outline) -> None:
        if token == "(":
            self.at -= 1
            if arithmetic := self.arithmetic():
                outline.stand_in(Simple(["let", [arithmetic]]))
                return
            self.at += 1
        if token in _OPENERS or token == "(":
            outline.open.append(token)
            outline.add(token)
        elif token in ("for", "select"):
            self._loop_head(outline)
        elif token == "case":
            self._case_head(outline)
        elif token == "function":
            self.take(_BLANK)
            name = self.word()
            self.take(_FUNCTION_PARENTHESES)
            self._function_head(name, outline)
        elif token == "[[":
            outline.stand_in(self._test())

    def _close(self, token: str, outline: _Outline) -> None:
        if not outline.open:
            raise _invalid()
        outline.open.pop()
        outline.end_command()
        outline.add(token, ends_command=True)
        redirects: list[Redirect] = []
        self.take(_BLANK)
        while self._redirect(redirects):
            self.take(_BLANK)
        if redirects:
            outline.redirects[len(outline.source)] = redirects

    def _command(self, outline: _Outline) -> None:
        start = self.at
        simple = self._simple()
        if self.at == start or outline.after_command:
            raise _invalid()
        if len(simple.words) == 1 and self.take(_FUNCTION_PARENTHESES):
            self._function_head(simple.words[0], outline)
        else:
            outline.stand_in(simple)

    def _simple(self) -> Simple:
        simple = Simple([], [])
        text = self.text
        while True:
            if plain := _PLAIN_WORDS.match(text, self.at):
                simple.words += plain[0].split()
                self.at = plain.end()
                if _COMMAND_END.match(text, self.at):
                    return simple
            self.take(_BLANK)
            if text[self.at : self.at + 1] in "\n;|)":
                return simple
            if not self._redirect(simple.redirects):
                if not (parts := self.word()):
                    return simple
                simple.words.append(parts)

    def _redirect(self, redirects: list[Redirect]) -> bool:
        found = _REDIRECT.match(self.text, self.at)
        if not found:
            return False
        self.at = found.end()
        redirect = Redirect(found[1], found[2], "")
        if found[2] in ("<<", "<<-"):
            self.expect_heredoc(redirect)
        else:
            self.take(_BLANK)
            redirect.target = self.word()
            if not redirect.target:
                raise _invalid()
        redirects.append(redirect)
        return True

    def _function_head(self, name: Word, outline: _Outline) -> None:
        outline.stand_in(Simple([name]))
        outline.add("()")

    def _loop_head(self, outline: _Outline) -> None:
        self.take(_BLANK)
        if arithmetic := self.arithmetic():
            head = Simple(["_", [arithmetic]])
        else:
            name = self.word()
            head = Simple([name, *(self._simple().words if self.take(_IN) else [UNKNOWN])])
        outline.open.append("for")
        outline.add("for x in")
        outline.stand_in(head)

    def _case_head(self, outline: _Outline) -> None:
        self.take(_BLANK)
        subject = self.word()
        if not self.take(_IN):
            raise _invalid()
        outline.open.append("case")
        outline.add("case")
        outline.stand_in(Simple([subject]))
        outline.add("in")
        self._case_pattern(outline)

    def _case_pattern(self, outline: _Outline) -> None:
        self.take(_BLANK)
        while self.skip("\n"):
            self.read_heredocs(enclosed=outline.enclosed)
            self.take(_BLANK)
        if _CASE_END.match(self.text, self.at):
            return
        self.skip("(")
        patterns = self._simple()
        while self.skip("|"):
            patterns.words += self._simple().words
        if not self.skip(")"):
            raise _invalid()
        outline.stand_in(patterns)
        outline.add(")")

    def _test(self) -> Simple:
        """Between `[[` and `]]`, operators are only words."""
        words: list[Word] = ["[["]
        parts: list[Part] = []
        while parts != ["]]"]:
            self.take(_TEST_OPERATORS)
            if not (parts := self.word()):
                raise _invalid()
            words.append(parts)
        return Simple(words, self._simple().redirects)
