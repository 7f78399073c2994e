"""Parses a statement with sqlglot, after removing parts that sqlglot rejects and that do not affect any rows."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from gate.policy.analyzers.sql.tokens import Statement, words_of

# sqlglot's warnings quote the SQL, which may hold secrets.
logging.getLogger("sqlglot").disabled = True

_MAX_RETRIED_TOKENS = 20_000
_STEPS_PER_TOKEN = 20
_MAX_TYPE_DEPTH = 5
_MAX_COMPARED_TOKENS = 400
_WRITES = words_of("INSERT UPDATE DELETE REPLACE MERGE")
_MODIFIERS = words_of("LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK IGNORE")
_SELECT_OPTIONS = words_of(
    "SQL_CALC_FOUND_ROWS SQL_NO_CACHE SQL_CACHE SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT DISTINCTROW"
)
_TABLE_HINTS = words_of("HOLDLOCK TABLOCK TABLOCKX SERIALIZABLE UPDLOCK ROWLOCK PAGLOCK READPAST NOLOCK")
_CLAUSES = words_of(
    "SELECT FROM WHERE JOIN ON SET VALUES GROUP+BY ORDER+BY PARTITION+BY HAVING LIMIT INTO RETURNING WINDOW USING WITH"
)
# These functions' arguments have a grammar of their own, which differs from one database to the next.
_OWN_GRAMMAR = re.compile(
    r"XML\w*|JSON_?(?:TABLE|VALUE|QUERY|EXISTS|OBJECT|OBJECTAGG|ARRAY|ARRAYAGG|SERIALIZE)|(?:TRY_)?(?:CAST|CONVERT)"
    r"|COLUMN_(?:CREATE|ADD|GET)|WEIGHT_STRING|GROUP_CONCAT|SUBSTR(?:ING)?|TRIM|OVERLAY|POSITION|EXTRACT|NORMALIZE"
    r"|OPEN(?:ROWSET|JSON)|CHANGETABLE|COLUMNS|TREAT|CHAR|TRY_PARSE|PARSE|DEFAULT|CUBE|DELETE"
)


@dataclass(frozen=True, slots=True)
class Parsed:
    tree: exp.Expr
    grammar: str


def parsed(statement: Statement, grammars: Iterable[str]) -> Parsed | None:
    """Parses the statement with the first grammar that accepts it. A long statement gets fewer tries."""
    tries = max(1, _MAX_RETRIED_TOKENS // max(1, len(statement.tokens)))
    for grammar in list(dict.fromkeys([statement.dialect, *grammars]))[:tries]:
        try:
            tree = _parser(statement, grammar).parse(_tokens_for(statement, grammar), "")[0]
        except Exception:  # Odd input makes the parser raise more than its own errors.
            continue
        if tree is not None and not isinstance(tree, exp.Command):
            return Parsed(tree, grammar)
    return None


def _tokens_for(statement: Statement, grammar: str) -> list[Token]:
    """Each grammar has its own keywords. sqlglot has none for REPLACE, which is written like INSERT."""
    tokens = statement.tokens
    if grammar != statement.dialect:
        keywords = Dialect.get_or_raise(grammar).tokenizer_class.KEYWORDS
        tokens = [
            Token(keywords.get(word, TokenType.VAR), token.text) if word.isidentifier() else token
            for token, word in zip(tokens, statement.words, strict=True)
        ]
    return [Token(TokenType.INSERT, "INSERT"), *tokens[1:]] if statement.word(0) == "REPLACE" else tokens


def _parser(statement: Statement, grammar: str) -> Any:
    steps = _STEPS_PER_TOKEN * len(statement.tokens) + 200
    try:
        parser = _parser_class(grammar)(dialect=grammar)
    except TypeError:
        # sqlglot's optional compiled build allows no subclass. Its `max_nodes` limits backtracking everywhere except in
        # nested types, so those are refused here.
        if _depth_of_types(statement) > _MAX_TYPE_DEPTH:
            raise
        return Dialect.get_or_raise(grammar).parser(max_nodes=steps)
    parser.steps_left = steps
    return parser


def _depth_of_types(statement: Statement) -> int:
    """Returns how deeply types such as `struct(` and `array<` are nested."""
    depths, deepest = [0], 0
    for token, after in zip(statement.tokens, statement.words[1:], strict=False):
        is_type = token.token_type in Parser.TYPE_TOKENS
        if after in ("(", "[") or (after == "<" and token.token_type in Parser.NESTED_TYPE_TOKENS):
            depths.append(depths[-1] + is_type)
            deepest = max(deepest, depths[-1])
        elif after in (")", "]") and len(depths) > 1:
            depths.pop()
    return deepest


@cache
def _parser_class(grammar: str) -> Any:
    """Returns a parser class that knows no functions, since a wrong number of arguments is not a syntax error."""
    usual: Any = Dialect.get_or_raise(grammar).parser_class

    def advance(parser: Any, times: int = 1) -> None:
        # Without a limit, sqlglot's backtracking takes exponential time on nested types and joins.
        parser.steps_left -= 1
        if parser.steps_left < 0:
            raise TimeoutError
        usual._advance(parser, times)

    return type("Parser", (usual,), {"FUNCTIONS": {}, "_advance": advance})


@dataclass(slots=True)
class _List:
    """The items between commas, inside one pair of brackets."""

    start: int | None = None
    """Where the current item starts, if it follows a comma and starts no clause."""
    shapes: set[tuple[TokenType, ...]] = field(default_factory=set)


def without_repeats(statement: Statement) -> Statement:
    """Drops each list item that has the same token types as an earlier one, so that the statement parses faster."""
    kept: list[int] = []
    lists = [_List()]
    types = [token.token_type for token in statement.tokens]
    for index, word in enumerate(statement.words):
        if word == ",":
            current = lists[-1]
            if current.start is not None and len(kept) - current.start < _MAX_COMPARED_TOKENS:
                shape = tuple([types[at] for at in kept[current.start :]])
                if shape in current.shapes:
                    del kept[current.start :]
                    continue
                current.shapes.add(shape)
            current.start = len(kept) + 1
        elif word in ("(", "[", "{"):
            lists.append(_List())
        elif word in (")", "]", "}") and len(lists) > 1:
            lists.pop()
        elif word in _CLAUSES:
            lists[-1] = _List()
        kept.append(index)
    return statement.picked(kept)


def without_modifiers(statement: Statement) -> Statement:
    """Drops modifiers such as IGNORE and OR REPLACE. `TOP (5)` is kept only on a SELECT."""
    skipped: set[int] = set()
    for index, word in enumerate(statement.words):
        if word in _SELECT_OPTIONS and index:
            skipped.add(index)
        elif word == "WITH" and statement.word(index + 1) == "(" and statement.word(index + 2) in _TABLE_HINTS:
            skipped.update(range(index, index + statement.part(index, index + 40).closing(1) + 1))
        elif word in _WRITES:
            end = index + 1 + 2 * (statement.word(index + 1) == "OR")
            while statement.word(end) in _MODIFIERS:
                end += 1
            if (statement.word(end), statement.word(end + 1), statement.word(end + 3)) == ("TOP", "(", ")"):
                end += 4 + (statement.word(end + 4) == "PERCENT")
            skipped.update(range(index + 1, end))
    if statement.word(0) == "DELETE":
        # MySQL writes `DELETE t.* FROM t`.
        targets = statement.tokens[: statement.find("FROM") or 0]
        skipped.update(
            at - back
            for at, token in enumerate(targets)
            if token.text == "*"
            for back in (0, 1)
            if statement.word(at - 1) == "."
        )
    return _without(statement, skipped)


def without_extras(statement: Statement) -> Statement:
    """Drops a write's RETURNING or OUTPUT clause, its hints, and the forms that sqlglot cannot parse."""
    skipped: set[int] = set()
    froms, is_skipping = [], False
    for index, word in statement.outermost():
        after = statement.word(index + 1)
        if (word, after) == ("OPTION", "(") or word == "RETURNING" or (word, after) == ("LOG", "ERRORS"):
            statement = statement.part(0, index)
            break
        if word == "OUTPUT" and after not in ("=", ",") and not is_skipping:
            is_skipping, start = True, index
        elif is_skipping and word in ("FROM", "WHERE"):
            is_skipping = False
            skipped.update(range(start, index))
        if word == "FROM" and statement.word(index - 1) != "DISTINCT":
            froms.append(index)
        elif word in ("+", "-", "*", "/", "|", "&") and after == "=":
            skipped.add(index)
    if is_skipping:
        skipped.update(range(start, len(statement.words)))
    if len(froms) == 2 and statement.word(froms[0] - 1) == "DELETE":
        skipped.add(froms[0])
    return without_special_calls(_without(statement, skipped))


def _without(statement: Statement, skipped: set[int]) -> Statement:
    return statement.picked(at for at in range(len(statement.words)) if at not in skipped) if skipped else statement


def without_special_calls(statement: Statement) -> Statement:
    """Each call of a function with a grammar of its own becomes `f(x)`."""
    tokens, words, index = [], [], 0
    while index < len(statement.words):
        token, word = statement.tokens[index], statement.words[index]
        if index and statement.word(index + 1) == "(" and _OWN_GRAMMAR.fullmatch(word):
            end = min(statement.closing(index + 1), len(statement.words) - 1)
            tokens += [Token.var("f"), statement.tokens[index + 1], Token.var("x"), statement.tokens[end]]
            words += ["F", "(", "X", ")"]
            index = end
        else:
            tokens.append(token)
            words.append(word)
        index += 1
    return Statement(tokens, words, statement.source, statement.dialect)
