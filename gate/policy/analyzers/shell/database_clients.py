"""Hands what a database client is given on to the SQL rules."""

import re

from gate.policy.analyzers.shell.rules import CommandRule
from gate.policy.analyzers.shell.summaries import filled
from gate.policy.analyzers.shell.unknowns import FILE_TEXT, MARK
from gate.policy.analyzers.sql import GAP, sql_losses
from gate.policy.model import Severity
from gate.policy.verdict import Loss

# What a client reads itself: psql's and mysql's backslash commands, up to the \\ after which psql takes SQL again;
# sqlite's dot commands; and the rows of a COPY.
_CLIENT_LINE = re.compile(
    r"^[ \t]*+(?:\\(?!copy.*\bstdin).*?(?:\\\\|$)|\.[a-z].*)|\\(?:g|G|gx|gset|gexec)[ \t]*$", re.MULTILINE
)
_COPIED_ROWS = re.compile(r"^\\?copy\b[^\n]{0,500}\bstdin\b[^\n]*\n(?s:.*?)(?:^\\\.$|\Z)", re.MULTILINE | re.IGNORECASE)
_COPIED_QUERY = re.compile(r"^[ \t]*+\\(copy[ \t]*+\(.*\))[ \t]*+to\b.*", re.MULTILINE | re.IGNORECASE)
_WHOLE_FILES = re.compile(rf"(?:^|;)[ \t]*+(?:{re.escape(FILE_TEXT)}[ \t]*+)++", re.MULTILINE)


def client_losses(code: str, rule: CommandRule, program: str) -> list[Loss]:
    code = _COPIED_QUERY.sub(r";\1 TO STDOUT;", _COPIED_ROWS.sub(";", _WHOLE_FILES.sub(";", code)))
    code = _CLIENT_LINE.sub(";", code)
    if any(MARK.fullmatch(statement.strip()) for statement in code.split(";")):
        summary = filled("Gives {} SQL that is not known until it runs", lambda _: [program])
        return [Loss(Severity.IRREVERSIBLE, summary, rule.outcome.id)]
    code = MARK.sub(lambda mark: GAP + (mark[1] if mark[1][:1] not in "." else "…"), code)
    if not code.strip("; \t\n"):
        return []
    return [Loss(loss.severity, loss.summary, rule.outcome.id) for loss in sql_losses(code, rule.dialect)]
