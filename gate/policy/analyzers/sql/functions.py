"""Which SQL functions only compute. Any other may read or write tables that the statement does not name."""

import re

from sqlglot.dialects.dialect import Dialect

from gate.policy.analyzers.sql.tokens import words_of

# sqlglot knows most built-in functions. These are the usual ones that it leaves out.
_ALSO_PURE = words_of(
    "AGE ARRAY_LENGTH ARRAY_TO_JSON BTRIM CARDINALITY CLOCK_TIMESTAMP COL_DESCRIPTION CURRENT_DATABASE DATE_PART "
    "DATEADD DATEPART DATENAME DAYNAME EVERY FIELD FIND_IN_SET FORMAT_TYPE FROM_UNIXTIME GEN_RANDOM_UUID GETDATE "
    "JULIANDAY MAKE_DATE MAKE_INTERVAL MAKE_TIMESTAMP MOD NOW OBJ_DESCRIPTION OCTET_LENGTH PERIOD_DIFF PG_TYPEOF "
    "PG_DATABASE_SIZE PG_INDEXES_SIZE PG_RELATION_SIZE PG_SIZE_PRETTY PG_TABLE_SIZE PG_TOTAL_RELATION_SIZE "
    "PG_GET_CONSTRAINTDEF PG_GET_EXPR PG_GET_INDEXDEF PG_GET_VIEWDEF PLAINTO_TSQUERY PRINTF QUOTE QUOTE_IDENT "
    "QUOTE_LITERAL REGEXP_MATCH REGEXP_MATCHES REGEXP_SPLIT_TO_ARRAY REGEXP_SPLIT_TO_TABLE ROW ROW_TO_JSON "
    "SQLITE_VERSION STRFTIME STRPOS TIMEDIFF TIMEZONE TO_DATE TO_JSON TO_JSONB TO_TIMESTAMP TO_TSQUERY TO_TSVECTOR "
    "TOTAL TRUNC TS_RANK UNIX_TIMESTAMP UNIXEPOCH VERSION WEEKDAY YEARWEEK"
)
_PURE_FAMILIES = re.compile(r"JSONB?_\w+|ST_\w+|PRAGMA_(?:TABLE|INDEX|FOREIGN_KEY)_\w+")
# sqlglot knows these too, but they reach files, models or sequences, or take a table's name as text.
_REACHES_OUT = re.compile(
    r"READ|_SCAN|FILE|LOAD|^(?:AI|ML)_|GENERATE(?:$|_(?:TEXT|TABLE|BOOL|INT|DOUBLE))|EMBED|PREDICT|FORECAST|NEXT_?VAL"
    r"|^(?:IDENTIFIER|TABLE|SECRET|VECTOR_SEARCH)$"
)


def only_computes(name: str, grammar: str) -> bool:
    name = name.upper()
    is_known = name in Dialect.get_or_raise(grammar).parser_class.FUNCTIONS or name in _ALSO_PURE
    return bool(is_known or _PURE_FAMILIES.fullmatch(name)) and not _REACHES_OUT.search(name)
