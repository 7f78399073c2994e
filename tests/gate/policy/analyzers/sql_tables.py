"""Reads the tables in sql_cases/.

A line such as `[none mysql]` gives the verdict and the dialect of the cases below it. `any` is plain SQL. A line that
starts with `┆` continues a case. Those in runnable.txt fit the tables of test_sql_databases.py.
"""

import re
from pathlib import Path

from gate.policy.analyzers.sql import UNREADABLE, sql_losses


def cases(name="*"):
    found = []
    for file in sorted((Path(__file__).parent / "sql_cases").glob(f"{name}.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[(none|irreversible|unreadable) (\w+)\]", line):
                verdict, dialect = heading.groups()
            elif line.startswith("┆"):
                found[-1] = (f"{found[-1][0]}\n{line[1:]}", dialect, verdict)
            elif line:
                found.append((line, dialect, verdict))
    return found


def verdict_of(sql, dialect):
    rules = {loss.rule for loss in sql_losses(sql, dialect)}
    return "irreversible" if rules - {UNREADABLE} else "unreadable" if rules else "none"
