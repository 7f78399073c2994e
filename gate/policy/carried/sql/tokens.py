"""Cuts SQL into statements, as one dialect would."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from gate.policy.text import excerpt

# Its warnings quote the SQL, which may hold secrets.
logging.getLogger("sqlglot").disabled = True

TEXT, NAME = "'", '"'
"""What stands in `words` for a literal and for a name that is quoted or qualified."""

_ROUTINES = frozenset({"FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT"})
_UNCOUNTED_BLOCKS = frozenset({"IF", "LOOP", "WHILE", "REPEAT"})
_EXECUTED_COMMENT = re.compile(r"/\*M?!\d*((?:(?!/\*|\*/).)*)\*/", re.DOTALL)
_DELIMITER = re.compile(r"^[ \t]*DELIMITER[ \t]+(\S{1,8})[ \t\r]*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Statement:
    tokens: list[Token]
    words: list[str]
    """One for each token, in upper case."""
    source: str
    dialect: str

    def part(self, start: int, end: int | None = None) -> "Statement":
        return Statement(self.tokens[start:end], self.words[start:end], self.source, self.dialect)

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    @property
    def text(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end + 1] if self.tokens else ""

    @property
    def shown(self) -> str:
        return excerpt(" ".join(self.text[:400].split()), 100)

    def outermost(self) -> Iterator[tuple[int, str]]:
        """The words outside all brackets, with their places."""
        depth = 0
        for index, word in enumerate(self.words):
            depth += (word == "(") - (word == ")")
            if depth == 0 and word != ")":
                yield index, word

    def find(self, *wanted: str) -> int | None:
        return next((index for index, word in self.outermost() if word in wanted), None)

    def tree(self, dialect: str) -> exp.Expr | None:
        """None if sqlglot cannot model it."""
        try:
            tree = Dialect.get_or_raise(dialect).parser().parse(self.tokens, self.source)[0]
        except Exception:  # Odd input makes the parser raise more than its own errors.
            return None
        return None if isinstance(tree, exp.Command) else tree


def statements_in(text: str, dialect: str) -> tuple[list[Statement], bool]:
    """The statements, and whether they reach the end: an open quote or comment cuts them short."""
    text = text.removeprefix("\ufeff")
    if dialect == "mysql":
        text = _as_mysql_runs_it(text)
    tokenizer, is_whole = _tokenizer(dialect)(dialect=dialect), True
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:
        tokens, is_whole = tokenizer.tokens, False
    words = [_word(token, tokens[index - 1] if index else None) for index, token in enumerate(tokens)]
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


def _word(token: Token, before: Token | None) -> str:
    if token.token_type.name.endswith("STRING"):
        return TEXT
    if token.token_type is TokenType.IDENTIFIER or (before and before.token_type is TokenType.DOT):
        return NAME
    return token.text.upper()


def _split(whole: Statement) -> Iterator[Statement]:
    """At semicolons, except those in the body of a routine that is being defined."""
    start, blocks, in_routine = 0, 0, False
    for index, word in enumerate(whole.words):
        if word in _ROUTINES and whole.word(start) in ("CREATE", "ALTER") and index - start < 10:
            in_routine = in_routine or not {"TABLE", "VIEW", "INDEX", "ON"} & set(whole.words[start:index])
        elif in_routine and word in ("BEGIN", "CASE") and whole.word(index - 1) != "END":
            blocks += whole.word(index + 1) not in ("TRAN", "TRANSACTION")
        elif in_routine and word == "END" and whole.word(index + 1) not in _UNCOUNTED_BLOCKS:
            blocks -= 1
        elif (word == ";" and blocks <= 0) or (word == "GO" and _is_alone_on_its_line(whole, index)):
            if index > start:
                yield whole.part(start, index)
            start, blocks, in_routine = index + 1, 0, False
    # A body that never closes must not swallow the statements after it.
    for index in [*(index for index in range(start, len(whole.words)) if whole.words[index] == ";"), len(whole.words)]:
        if index > start:
            yield whole.part(start, index)
        start = index + 1


def _is_alone_on_its_line(whole: Statement, index: int) -> bool:
    token = whole.tokens[index]
    around = whole.tokens[max(index - 1, 0) : index + 2]
    return whole.dialect == "tsql" and all(other is token or other.line != token.line for other in around)
