"""Times the SQL classifier on text of several shapes and sizes, in processor time. None is executed.

Run it as: python -m tests.benchmarks.sql
"""

import sys
from functools import partial

from gate.policy.analyzers.sql import MAX_CHARACTERS, UNREADABLE, sql_losses
from tests.benchmarks.classifying import milliseconds

SIZES = (2_000, 20_000, MAX_CHARACTERS - 200)
REPORT = """\
, month_{n} AS (
    SELECT c.region, date_trunc('month', o.placed_at) AS month, sum(o.total - coalesce(r.amount, 0)) AS revenue
    FROM orders o JOIN customers c ON c.id = o.customer_id LEFT JOIN refunds r ON r.order_id = o.id
    WHERE o.status IN ('paid', 'shipped') AND o.total > {n} GROUP BY c.region, month
)"""
SHAPES = {
    "report": ("WITH first AS (SELECT 1)", REPORT, " SELECT * FROM first"),
    "one insert": ("INSERT INTO people VALUES (0, '', '', 0)", ", ({n}, 'Person {n}', 'p{n}@example.org', NULL)", ""),
    "inserts": ("", "INSERT INTO people (id, name, email) VALUES ({n}, 'Person {n}', 'p{n}@example.org');\n", ""),
    "updates": ("", "UPDATE people SET email = 'p{n}@example.org', checked = true WHERE id = {n};\n", ""),
    "batch updates": ("", "UPDATE samples SET state = 'done' WHERE batch = {n} AND site = 'north';\n", ""),
    "tables": ("", "CREATE TABLE part_{n} (id bigint PRIMARY KEY, name varchar(80) NOT NULL DEFAULT '');\n", ""),
    "quoted insert": ("INSERT INTO `people` VALUES (0, '', '', 0)", ", ({n}, 'Person #{n}', 'C:\\\\{n}', NULL)", ""),
}


def text_of(shape, size):
    start, unit, end = SHAPES[shape]
    pieces, length = [start], len(start) + len(end)
    while length + len(unit) < size:
        pieces.append(unit.replace("{n}", str(len(pieces))))
        length += len(pieces[-1])
    return "".join(pieces) + end


def main():
    print(f"{'ms, at':<26}", *(f"{round(size / 1000):>4} kB" for size in SIZES))
    is_linear = True
    for shape in SHAPES:
        for dialect in ("mysql", None):
            texts = [text_of(shape, size) for size in SIZES]
            times = [milliseconds(partial(sql_losses, dialect=dialect), text, UNREADABLE) for text in texts]
            print(f"{shape:<14}{dialect or 'no dialect':<12}", *(f"{each:7.1f}" for each in times))
            is_linear &= times[-1] / len(texts[-1]) < 2 * times[0] / len(texts[0])
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
