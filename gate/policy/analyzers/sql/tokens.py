"""Cuts SQL into statements, as one dialect would."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from gate.policy.analyzers.sql.losses import GAP
from gate.policy.text import excerpt

TEXT, NAME, PLACEHOLDER = "'", '"', "\0"
"""In `Statement.words`, these stand for a string, a quoted or qualified name, and a placeholder or variable.

A placeholder's token is a quoted name that starts with PLACEHOLDER, which every grammar accepts as a value or a table.
"""

_PLACEHOLDER = re.compile(
    r"""(?<![\w)\]'"`<@:])(?:\?\d*(?![|&#-]| *'| +[$:%])|%s\b|%\(\w+\)s|:(?:\w+|'\w+'|"\w+")|[@#]{1,2}\w+"""
    r"""|\$\w++(?!\$)|\$\(\w+\)|\{\{[^{}]{1,80}\}\}|\$?\{\w+(?::[A-Z]\w*)?\})"""
    rf"|{GAP}"
)
_MAX_NAME_TOKENS = 24
_TEXT_TYPES = frozenset(each for each in TokenType if each.name.endswith("STRING"))
# After a backslash, psql and mysql accept these in place of a semicolon.
_SEND_COMMANDS = frozenset({"G", "GX", "GSET", "GDESC", "WATCH", "CROSSTABVIEW", ";"})
_ROUTINES = frozenset({"FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT"})
_UNCOUNTED_BLOCKS = frozenset({"IF", "LOOP", "WHILE", "REPEAT"})
_EXECUTED_COMMENT = re.compile(r"/\*M?!\d*((?:(?!/\*|\*/).)*)\*/", re.DOTALL)
_DELIMITER = re.compile(r"^[ \t]*DELIMITER[ \t]+(\S{1,8})[ \t\r]*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Statement:
    tokens: list[Token]
    words: list[str]
    """There is one word for each token, in upper case."""
    source: str
    dialect: str

    def part(self, start: int, end: int | None = None) -> "Statement":
        return Statement(self.tokens[start:end], self.words[start:end], self.source, self.dialect)

    def picked(self, places: Iterable[int]) -> "Statement":
        kept = list(places)
        return Statement([self.tokens[at] for at in kept], [self.words[at] for at in kept], self.source, self.dialect)

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    @property
    def text(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end + 1] if self.tokens else ""

    @property
    def shape(self) -> tuple[str, ...]:
        """The statement's words, with every number replaced by 0."""
        return tuple(["0" if word[:1].isdigit() else word for word in self.words])

    @property
    def shown(self) -> str:
        return excerpt(" ".join(self.text[:400].split()), 100)

    def outermost(self) -> Iterator[tuple[int, str]]:
        """Yields the words outside all brackets, with their indexes."""
        depth = 0
        for index, word in enumerate(self.words):
            depth += (word == "(") - (word == ")")
            if depth == 0 and word != ")":
                yield index, word

    def find(self, *wanted: str) -> int | None:
        return next((index for index, word in self.outermost() if word in wanted), None)

    def closing(self, opening: int) -> int:
        """Returns the index of the matching closing bracket, or the statement's length if there is none."""
        depth = 0
        for index in range(opening, len(self.words)):
            depth += (self.words[index] == "(") - (self.words[index] == ")")
            if depth <= 0:
                return index
        return len(self.words)

    def name_end(self, start: int) -> int:
        """Returns the index after a name such as `shop.public.orders`, or BigQuery's `my-project.shop.orders`."""
        end = start + 1
        while self.word(end) in (".", "-") and end < start + _MAX_NAME_TOKENS:
            end += 1 if self.word(end + 1) == "." else 2
        return end


def words_of(text: str) -> frozenset[str]:
    """Splits the text into a set of words. `ORDER+BY` stands for the single token `ORDER BY`."""
    return frozenset(word[0] + word[1:].replace("+", " ") for word in text.split())


def statements_in(text: str, dialect: str) -> tuple[list[Statement], bool]:
    """Returns the statements, and whether they cover the whole text. An unclosed quote or comment cuts them short."""
    text = text.removeprefix("\ufeff")
    if dialect == "mysql":
        text = _as_mysql_runs_it(text)
    tokenizer, is_whole = _tokenizer(dialect)(dialect=dialect), True
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:
        tokens, is_whole = tokenizer.tokens, False
    tokens = _with_placeholders(tokens, text)
    words = _words(tokens)
    statements = list(_split(Statement(tokens, words, text, dialect)))
    return (statements if is_whole or words[-1:] == [";"] else statements[:-1]), is_whole


def _as_mysql_runs_it(text: str) -> str:
    text = _EXECUTED_COMMENT.sub(r" \1 ", text)
    if custom := next((found[1] for found in _DELIMITER.finditer(text) if found[1] != ";"), None):
        return _DELIMITER.sub("", text).replace(custom, ";")
    return text


@cache
def _tokenizer(dialect: str) -> Any:
    """sqlglot keeps what follows EXPLAIN, DO and their like as one string; this one goes on reading."""
    usual = Dialect.get_or_raise(dialect).tokenizer_class
    return type("Tokenizer", (usual,), {"COMMANDS": set()})


def _with_placeholders(tokens: list[Token], text: str) -> list[Token]:
    placeholders = {found.start(): found.end() for found in _PLACEHOLDER.finditer(text)}
    if not placeholders:
        return tokens
    merged: list[Token] = []
    end = 0
    for token in tokens:
        if token.start < end:
            continue
        if (token.start in placeholders or GAP in token.text) and _may_be_placeholder(
            token, merged[-1] if merged else token
        ):
            end = max(token.end + 1, placeholders.get(token.start, 0))
            token = Token(
                TokenType.IDENTIFIER, PLACEHOLDER + text[token.start : end], token.line, token.col, token.start, end - 1
            )
        merged.append(token)
    return merged


def _may_be_placeholder(token: Token, before: Token) -> bool:
    is_json_operator = token.text == "?" and before.token_type is TokenType.VAR
    return not (is_json_operator or token.token_type in _TEXT_TYPES or token.token_type is TokenType.IDENTIFIER)


def _words(tokens: list[Token]) -> list[str]:
    words: list[str] = []
    before = ""
    for token in tokens:
        if token.token_type in _TEXT_TYPES:
            word = TEXT
        elif token.token_type is TokenType.IDENTIFIER:
            word = PLACEHOLDER if token.text.startswith(PLACEHOLDER) else NAME
        else:
            word = token.text.upper()
            # A keyword is a mere name after a dot, and as in `SELECT 1 AS limit, 2`.
            if before == "." and word not in (".", "(", ")", ",", "[", "`"):
                word = NAME
                if token.text.isalpha():
                    token.token_type = TokenType.VAR
            elif word in (",", ")", "FROM") and len(words) > 1 and words[-2] == "AS" and _may_be_alias(before):
                words[-1], tokens[len(words) - 1].token_type = NAME, TokenType.VAR
        words.append(before := word)
    return words


def _may_be_alias(word: str) -> bool:
    return word.isalpha() and word not in ("DELETE", "SELECT")


def _split(whole: Statement) -> Iterator[Statement]:
    """Splits at terminators, except those in the body of a routine that is being defined."""
    ends = _terminators(whole)
    start = 0
    while start < len(whole.words):
        end = _statement_end(whole, start, ends)
        if end is None:
            # A body that never closes must not swallow the statements after it.
            yield from _split_plainly(whole, start, ends)
            return
        if end > start:
            yield whole.part(start, end)
        start = ends.get(end, end + 1)


def _split_plainly(whole: Statement, start: int, ends: dict[int, int]) -> Iterator[Statement]:
    for end, following in ends.items():
        if end > start:
            yield whole.part(start, end)
        start = max(start, following)


def _terminators(whole: Statement) -> dict[int, int]:
    """Maps the index of each terminator, such as a semicolon or GO, to the index at which the next statement starts."""
    ends = {}
    for index, word in enumerate(whole.words):
        if word == ";":
            ends[index] = index + 1
        elif word == "\\" and whole.word(index + 1) in _SEND_COMMANDS:
            # In psql, these commands may take a file name or a number.
            takes = whole.dialect != "mysql" and whole.word(index + 1) != ";" and _ends_its_line(whole, index + 2)
            ends[index] = index + 2 + takes
        elif word == "GO" and whole.dialect == "tsql" and _ends_its_line(whole, index - 1, among=False):
            last = index + whole.word(index + 1).isdigit()
            if _ends_its_line(whole, last, among=False):
                ends[index] = last + 1
    ends[len(whole.words)] = len(whole.words) + 1
    return ends


def _ends_its_line(whole: Statement, index: int, *, among: bool = True) -> bool:
    """Whether the token is the last on its line. With `among`, it must not also be the first."""
    lines = [whole.tokens[at].line if 0 <= at < len(whole.tokens) else -at - 9 for at in range(index - 1, index + 2)]
    return lines[1] != lines[2] and (not among or lines[0] == lines[1])


def routine_kind(statement: Statement, start: int = 0) -> int | None:
    """Returns the index of FUNCTION, TRIGGER or the like, if the statement defines such a routine."""
    if statement.word(start) in ("CREATE", "ALTER"):
        for index, word in enumerate(statement.words[start : start + 10], start):
            if word in _ROUTINES:
                return index
            if word in ("TABLE", "VIEW", "INDEX", "ON", ";", "SCHEMA", "DATABASE", "SEQUENCE", "TYPE", "USER", "ROLE"):
                break
    return None


def _statement_end(whole: Statement, start: int, ends: dict[int, int]) -> int | None:
    """Returns the index at which the statement ends, after any routine body, or None if that body never closes."""
    kind, blocks, fills_batch = routine_kind(whole, start), 0, False
    for index in range(start, len(whole.words) + 1):
        word = whole.word(index)
        if index in ends and (word == "GO" or (blocks <= 0 and not (fills_batch and word == ";"))):
            return index
        if kind is None:
            continue
        if word == "AS" and whole.dialect == "tsql" and whole.word(kind) in ("PROC", "PROCEDURE", "TRIGGER"):
            fills_batch = whole.word(index + 1) != TEXT
        elif word == "BEGIN" and whole.word(index - 1) in ("(", ","):
            continue  # A parameter of that name.
        elif word in ("BEGIN", "CASE") and whole.word(index - 1) != "END":
            blocks += whole.word(index + 1) not in ("TRAN", "TRANSACTION")
        elif word == "END" and whole.word(index + 1) not in _UNCOUNTED_BLOCKS:
            blocks -= 1
    return None
