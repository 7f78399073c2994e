"""Without a dialect, text is read in every way that the common ones would quote and split it."""

import re

from gate.policy.carried.doubt import unreadable
from gate.policy.carried.sql import UNREADABLE
from gate.policy.carried.sql.statements import COMMON_DIALECTS, Reader, is_known
from gate.policy.carried.sql.tokens import Statement, statements_in
from gate.policy.verdict import Loss

_READ_DIFFERENTLY = re.compile(r"[\\#`\[$]|/\*|--\S|^[ \t]*(?:GO|DELIMITER)\b", re.IGNORECASE | re.MULTILINE)
_JSON_OPERATOR = re.compile(r"#(?:>>?|-) *(?:'|ARRAY|\$)", re.IGNORECASE)
_DOLLAR_QUOTE = re.compile(r"\$\w*\$")
_MOST_DEPTH = 4


def losses_in(text: str, dialect: str | None, depth: int = 0) -> list[Loss]:
    if depth > _MOST_DEPTH:
        return [unreadable("SQL", "it is nested too deeply", UNREADABLE)]
    grammars = (dialect,) if dialect else COMMON_DIALECTS
    reader = Reader(grammars, lambda inner: losses_in(inner, dialect, depth + 1), is_nested=depth > 0)
    readings = [statements_in(text, each) for each in ([dialect] if dialect else _dialects_for(text))]
    found = [_losses(reader, *reading) for reading in readings]
    clear = (
        losses
        for (statements, _), losses in zip(readings, found, strict=True)
        if all(loss.rule != UNREADABLE for loss in losses) and not any(map(_splits_a_dollar_quote, statements))
    )
    best = next(clear, found[0])
    others = [statements for (statements, _), losses in zip(readings, found, strict=True) if set(losses) - set(best)]
    return best + [loss for statements in others for loss in _until_it_fails(reader, statements)]


def _dialects_for(text: str) -> list[str]:
    if not _READ_DIFFERENTLY.search(text):
        return ["postgres"]
    # MySQL would take PostgreSQL's #> for a comment, and miss the WHERE behind it.
    if 0 < len(_JSON_OPERATOR.findall(text)) == text.count("#") and "\\" not in text and "/*" not in text:
        return ["postgres", "sqlite", "tsql"]
    return ["postgres", "mysql", "sqlite", "tsql"]


def _losses(reader: Reader, statements: list[Statement], is_whole: bool) -> list[Loss]:
    losses = [loss for statement in statements for loss in reader.losses(statement)]
    return losses if is_whole else [*losses, unreadable("SQL", "a quote or comment is never closed", UNREADABLE)]


def _until_it_fails(reader: Reader, statements: list[Statement]) -> list[Loss]:
    """What a server of another dialect would destroy before it met its first syntax error."""
    found: list[Loss] = []
    for statement in statements:
        losses = reader.losses(statement)
        if any(loss.rule == UNREADABLE for loss in losses) or not _is_sound(statement, bool(losses)):
            break
        found += losses
    return found


def _splits_a_dollar_quote(statement: Statement) -> bool:
    """Elsewhere than in PostgreSQL, `$$` is an error unless it is a column's alias."""
    return any(
        _DOLLAR_QUOTE.match(word) and (statement.word(0), statement.word(index - 1)) != ("SELECT", "AS")
        for index, word in enumerate(statement.words)
    )


def _is_sound(statement: Statement, is_destructive: bool) -> bool:
    if _splits_a_dollar_quote(statement):
        return False
    if statement.word(0) in ("SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "CREATE", "COMMENT"):
        return statement.tree(statement.dialect) is not None
    return is_destructive or is_known(statement.word(0))
