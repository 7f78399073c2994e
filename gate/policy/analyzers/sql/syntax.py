"""Whether a statement is malformed.

sqlglot alone cannot say. It has no grammar for many valid statements, and accepts many broken ones. So each
statement's words are checked for what no database allows, and a query must also parse, unless it uses a form that
sqlglot lacks.
"""

import re
from collections.abc import Iterable
from itertools import pairwise, product

from gate.policy.analyzers.sql.first_words import has_valid_start
from gate.policy.analyzers.sql.tokens import PLACEHOLDER, TEXT, Statement, words_of
from gate.policy.analyzers.sql.trees import parsed, without_modifiers, without_repeats, without_special_calls

_CHECKED_DIALECTS = words_of("postgres mysql sqlite tsql duckdb")
_STRICT_ABOUT_COMMAS = words_of("postgres mysql sqlite tsql")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_COMPARISONS = words_of("= <> != < <= >= LIKE ILIKE")
_NEEDS_AN_OPERAND = _COMPARISONS | words_of("AND OR WHERE HAVING JOIN INTO FROM GROUP+BY ORDER+BY BETWEEN ::")
NEEDS_MORE = _NEEDS_AN_OPERAND | words_of(", ( . > + - / || SELECT NOT IN IS AS ON WHEN THEN UNION EXCEPT INTERSECT")
_STARTS_NO_OPERAND = words_of(", ) AND OR WHERE HAVING JOIN FROM INTO GROUP+BY ORDER+BY UNION THEN")
_END = ""
_IMPOSSIBLE = frozenset(
    {
        *product(_NEEDS_AN_OPERAND, _STARTS_NO_OPERAND | {_END}),
        *product(words_of(", ( + || NOT IS WHEN THEN ELSE LIMIT"), words_of(", AND OR WHERE THEN")),
        *product(words_of("+ || NOT IS WHEN THEN ELSE UNION"), {")"}),
        *product(words_of("AND OR WHERE HAVING SELECT SET"), words_of("= <> != <= >= ,")),
        *product(
            words_of(", . > + - / || SELECT INSERT WITH NOT IN IS AS WHEN THEN UNION JOIN LIMIT ADD COLUMN"), {_END}
        ),
        *product(words_of("SELECT UNION INSERT TABLE CREATE ALTER"), words_of("SELECT INSERT TABLE CREATE ALTER")),
        *product(words_of("INTO"), words_of("VALUES SELECT")),
        *((word, word) for word in words_of("= AS BY IN IS JOIN TO WHEN INTO VALUES LIMIT")),
        ("SET", "WHERE"),
        ("::", ":"),
    }
    - {("UNION", "SELECT"), ("UNION", "TABLE"), ("INSERT", "TABLE"), ("TABLE", "SELECT"), ("TABLE", "ALTER")}
    - {("CREATE", "TABLE"), ("ALTER", "TABLE"), ("SELECT", "TABLE"), ("SELECT", ","), ("SET", ","), ("LIMIT", ",")}
    - {("(", "WHERE"), ("SET", "=")}
)
_TRAILING_COMMAS = frozenset(product({","}, words_of(") FROM GROUP+BY ORDER+BY HAVING")))
# After these words, a placeholder can only be a value. Elsewhere it may stand for any text, such as a whole clause.
_BEFORE_A_VALUE = _COMPARISONS | words_of("> , LIMIT OFFSET")
_WITH_CLAUSES = words_of("SELECT WITH INSERT REPLACE UPDATE DELETE")
_AFTER_WHERE = words_of("GROUP+BY ORDER+BY HAVING")
_LACKS_FROM = re.compile(r'SELECT \* [\w"]+(?: WHERE|$)')
_QUERIES = words_of("SELECT WITH INSERT REPLACE VALUES (")
# A statement with one of these words is not checked further. Operators appear as names after OPERATOR and EXCLUDE, and
# a semicolon shows a routine's body, which has a language of its own.
_FREE_FORM = words_of("OPERATOR EXCLUDE ;")
_UNMODELLED_FORMS = (
    # PostgreSQL's many operators, and its literals that follow a type's name.
    r"[-+*/<>=~!@#%^&|?]*(?:[@#?^]|&[&<>]|[<>]\||\|[>&/]|<<|<->|~[<=>])[-+*/<>=~!@#%^&|?]*",
    r"[~<>|&%] [~<>|&%=]\S*|USING [~<>]|OPERATOR \(|COLLATION FOR|VARIADIC|OVERRIDING|BETWEEN A?SYMMETRIC|\| /",
    r"(?:BOX|CIDR|CIRCLE|INET|LINE|LSEG|MACADDR8?|PATH|POINT|POLYGON|XML|TS\w+|REG\w+|\w+RANGE|[BXNU]|_\w+|&) '",
    r"IS (?:NOT )?(?:DOCUMENT|NORMALIZED|NFK?[CD]|OF)|ROWS FROM|CYCLE|SEARCH (?:DEPTH|BREADTH)",
    r"^INSERT .{0,2000}? \( VALUES|^INSERT INTO [^(]*\( [^)]*[.\[]",
    # MySQL and MariaDB
    r"AGAINST|PROCEDURE|OUTFILE|DUMPFILE|SOUNDS LIKE|FOR SYSTEM_TIME|ROWS EXAMINED|(?:NEXT|PREVIOUS) VALUE",
    r"\{ (?:FN|OJ|D|TS?|DATE)",
    # SQLite and DuckDB
    r"ON CONFLICT .{0,2000}? ON CONFLICT|LAMBDA|\* \*|/ /",
    # ClickHouse
    r"FORMAT [A-Z]+$|^INSERT .{0,2000}? FORMAT|SETTINGS \w+ =",
    # SQL Server
    r"OUTPUT (?:INSERTED|DELETED|\x00)|OPTION \(|\) WITH \(|XMLNAMESPACES|! [<>]|FOR (?:XML|BROWSE)",
    r"^INSERT .{0,2000}? EXEC(?:UTE)?",
)
_UNMODELLED = re.compile(f"(?:^| )(?:{'|'.join(_UNMODELLED_FORMS)})(?: |$)")


def has_syntax_error(statement: Statement, dialect: str | None) -> bool:
    """Whether the statement's words alone show an error. `dialect` is the one that the tool declares."""
    words = statement.words
    if not _are_brackets_paired(words):
        return True
    if not _FREE_FORM.isdisjoint(words):
        return False
    pairs = set(pairwise([*words, _END]))
    if not _IMPOSSIBLE.isdisjoint(pairs) or (words[0] in _WITH_CLAUSES and _has_misplaced_words(statement, pairs)):
        return True
    if (dialect is None or dialect in _STRICT_ABOUT_COMMAS) and not _TRAILING_COMMAS.isdisjoint(pairs):
        # SQL Server and SQLite allow one after a table's last column.
        return words[0] != "CREATE" or dialect in ("postgres", "mysql")
    is_judged = (dialect is None or dialect in _CHECKED_DIALECTS) and PLACEHOLDER not in (*words[1:8], words[-1])
    return is_judged and not has_valid_start(statement)


def _has_misplaced_words(query: Statement, pairs: set[tuple[str, str]]) -> bool:
    """Finds errors that sqlglot accepts: clauses in the wrong order, and values with no comma between them."""
    if ("ON", _END) in pairs or _LACKS_FROM.match(" ".join(query.words[:4])):
        return True
    if query.word(0) in ("INSERT", "REPLACE") and "SELECT" not in query.words:
        return any(first[:1].isdigit() and (second[:1].isdigit() or second == TEXT) for first, second in pairs) or (
            (")", "(") in pairs and "WITH" not in query.words and ("(", "VALUES") not in pairs
        )
    if "WHERE" not in query.words:
        return False
    is_too_late = False
    for _, word in query.outermost():
        if word == "WHERE" and is_too_late:
            return True
        is_too_late = word in _AFTER_WHERE or (is_too_late and word not in ("SELECT", "FROM", "CONFLICT", "|>"))
    return False


def _are_brackets_paired(words: list[str]) -> bool:
    awaited = []
    for word in words:
        if word in _BRACKETS:
            awaited.append(_BRACKETS[word])
        elif word in (")", "]", "}") and (not awaited or awaited.pop() != word):
            return False
    return not awaited


def fails_to_parse(query: Statement, grammars: Iterable[str]) -> bool:
    if query.word(0) not in _QUERIES:
        return False
    short = without_repeats(without_special_calls(without_modifiers(query)))
    return not (
        _has_clause_placeholder(short.words) or parsed(short, grammars) or _UNMODELLED.search(" ".join(short.words))
    )


def _has_clause_placeholder(words: list[str]) -> bool:
    return PLACEHOLDER in words and any(
        word == PLACEHOLDER and before not in _BEFORE_A_VALUE and (before, after) != ("(", ",")
        for before, word, after in zip(words, words[1:], [*words[2:], _END], strict=False)
    )
