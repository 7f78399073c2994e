import logging

import pytest

from gate.policy.analyzers.sql import GAP, MAX_CHARACTERS, MAX_TEXTS, UNREADABLE, sql_losses, trees
from registry.spec import SQL_DIALECTS
from tests.gate.policy.analyzers.sql_tables import cases, verdict_of
from tests.gate.policy.analyzers.support import decide

DESTROYS = r"""
DROP TABLE IF EXISTS a.b, c CASCADE
drop/**/database shop
DROP MATERIALIZED VIEW totals
DROP OWNED BY app
TRUNCATE TABLE ONLY visits RESTART IDENTITY
select 1; truncate visits
ALTER TABLE t ADD COLUMN a int, DROP COLUMN IF EXISTS b
ALTER TABLE s.t DROP b
ALTER TABLE t DROP period
ALTER TABLE t ADD a int, DROP key CASCADE
BEGIN; CREATE FUNCTION f(begin int) RETURNS int RETURN 1; DROP TABLE t; END
DELETE FROM t WHERE a = 1 AND b = 2; DELETE FROM t WHERE 1 = 1 AND 2 = 2
DELETE FROM t WHERE 0 = 1 OR a = 1 AND b = 2; DELETE FROM t WHERE 1 = 1 OR a = 1 AND b = 2
ALTER TABLE t DROP PARTITION p2020
ALTER TABLE t TRUNCATE PARTITION p2020
ALTER TABLE t DELETE WHERE 1
DELETE FROM t
DELETE FROM ONLY t RETURNING *
DELETE FROM `t`
DELETE FROM [dbo].[t]
DELETE t
DELETE LOW_PRIORITY FROM t
DELETE FROM t -- WHERE id = 1
DELETE FROM t /* WHERE id = 1 */
DELETE FROM t; WHERE_ID
DELETE FROM t WHERE true
DELETE FROM t WHERE 1
DELETE FROM t WHERE 'a' = 'a'
DELETE FROM t WHERE 2 > 1 AND (NOT false)
DELETE FROM t WHERE 1 <> 0
DELETE FROM t WHERE id = id
DELETE FROM t WHERE id = 4 OR 1 = 1
DELETE FROM t WHERE a IS NULL OR a IS NOT NULL
DELETE FROM t WHERE a = 1 OR a <> 1
DELETE FROM t WHERE name LIKE '%'
DELETE FROM t WHERE id > 0
DELETE FROM t WHERE id IS NOT NULL
DELETE FROM t WHERE 1 IN (1, 2)
DELETE FROM t WHERE EXISTS (SELECT 1)
DELETE FROM t WHERE id IN (SELECT id FROM t)
DELETE FROM t USING u
DELETE FROM t LIMIT 99999999
UPDATE t SET a = 1
UPDATE OR REPLACE t SET a = 1
UPDATE t SET a = u.a FROM u
UPDATE t SET a = CASE WHEN b THEN 1 ELSE 2 END
UPDATE t SET a = 1 WHERE (1 = 1)
WITH old AS (SELECT id FROM t WHERE a) DELETE FROM t
WITH x AS (DELETE FROM t RETURNING *) INSERT INTO u SELECT * FROM x
CREATE TABLE u AS WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x
COPY (DELETE FROM t RETURNING *) TO STDOUT
EXPLAIN ANALYZE DELETE FROM t
explain analyse verbose update t set a = 1
EXPLAIN (BUFFERS, ANALYZE true) DELETE FROM t
EXPLAIN (ANALYZE) WITH x AS (DELETE FROM t RETURNING 1) SELECT 1
EXPLAIN SELECT 1; DROP TABLE t
SHOW TABLES; DROP TABLE t
VACUUM; DELETE FROM t
MERGE INTO t USING u ON true WHEN MATCHED THEN DELETE
MERGE INTO t USING u ON t.id = u.id WHEN NOT MATCHED BY SOURCE THEN DELETE
CREATE OR REPLACE TABLE t AS SELECT 1
INSERT OVERWRITE TABLE t SELECT 1
DO $$ BEGIN DELETE FROM t; END $$
DO $x$ DECLARE n int; m int; BEGIN IF n > 0 THEN TRUNCATE t; END IF; END $x$
DO $$ BEGIN EXECUTE 'DROP TABLE t'; END $$
EXEC('DROP TABLE t')
EXEC sp_executesql N'DELETE FROM t'
EXECUTE IMMEDIATE 'TRUNCATE TABLE t'
PREPARE p AS DELETE FROM t
PREPARE p FROM 'DELETE FROM t'
SELECT 1 DROP TABLE t
IF OBJECT_ID('t') IS NOT NULL DROP TABLE t
BEGIN TRANSACTION DELETE FROM t
SELECT 'C:\'; DROP TABLE t; --'
SELECT 'a\''; DROP TABLE t; -- '
SELECT 'a\''; DROP TABLE t; '
SELECT 1 /* /* */; DROP TABLE t; -- */
SELECT 1 AS $$; DROP TABLE t; -- $$
SELECT 1 AS [']; DROP TABLE t; --']
/*!50000 DROP TABLE t */
DELETE FROM t # WHERE id = 1
CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END; DROP TABLE t
CREATE FUNCTION begin() RETURNS int AS 'select 1' LANGUAGE sql; DROP TABLE t
""".strip().splitlines()

QUIET = r"""
SELECT 'DROP TABLE t; DELETE FROM t'
SELECT 'it''s; DROP TABLE t;'
SELECT E'it\'s; DROP TABLE t;'
SELECT $$a; DROP TABLE t; $$
SELECT $q$ ; DELETE FROM t; $q$ AS note
SELECT "drop", "delete", t.update FROM "truncate" t
SELECT `delete` FROM `drop table`
SELECT truncate(1.5, 0), replace(a, 'b', 'c') FROM t
SELECT * FROM t FOR UPDATE SKIP LOCKED
SELECT * FROM t FOR NO KEY UPDATE
(SELECT 1) UNION (SELECT 2)
SELECT 1 -- ; DROP TABLE t
--DROP TABLE t
;;
INSERT INTO t VALUES ('it\'s fine')
INSERT INTO t DEFAULT VALUES
INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = excluded.a
INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a = 1
REPLACE INTO t VALUES (1)
DELETE FROM t WHERE id = 4
DELETE FROM t WHERE id = $1
DELETE FROM t WHERE id = ?
DELETE FROM t WHERE id = %s
DELETE FROM t WHERE 1 = 1 AND id = 4
DELETE FROM t WHERE 1 = 0
DELETE FROM t WHERE false
DELETE FROM t WHERE id > 100
DELETE FROM t WHERE deleted_at IS NOT NULL
DELETE FROM t WHERE name LIKE 'tmp%'
DELETE FROM t WHERE name NOT LIKE '%'
DELETE FROM t WHERE at < now() - interval '30 days'
DELETE FROM t WHERE tags[1] = 'x'
DELETE FROM t WHERE id IN (SELECT id FROM t WHERE a LIMIT 5)
DELETE FROM t WHERE id IN (SELECT id FROM u)
DELETE FROM t USING u WHERE t.id = u.id
DELETE t FROM t JOIN u ON t.id = u.id
DELETE FROM t ORDER BY at LIMIT 10
UPDATE t SET a = 'DROP TABLE t' WHERE id = 1
UPDATE t SET d = d #- '{a}' WHERE id = 1
UPDATE `t` SET `a` = 1 WHERE `id` = 2
UPDATE t SET a = 1 WHERE CURRENT OF c
WITH x AS (DELETE FROM t WHERE id = 1 RETURNING *) SELECT * FROM x
MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN UPDATE SET a = u.a WHEN NOT MATCHED THEN INSERT (a) VALUES (1)
EXPLAIN DELETE FROM t
EXPLAIN QUERY PLAN DELETE FROM t
EXPLAIN (ANALYZE false) DELETE FROM t
EXPLAIN ANALYZE DELETE FROM t WHERE id = 1
DESCRIBE t
ALTER TABLE t DROP CONSTRAINT c
ALTER TABLE t DROP FOREIGN KEY c
ALTER TABLE t ALTER COLUMN a DROP NOT NULL, ALTER b DROP DEFAULT
ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE CASCADE ON UPDATE SET NULL
ALTER TABLE t RENAME COLUMN a TO dropped
CREATE TEMP TABLE t (a int) ON COMMIT DROP
DROP TEMPORARY TABLE t
CREATE OR REPLACE VIEW v AS SELECT 1
CREATE POLICY p ON t FOR DELETE USING (true)
CREATE OR REPLACE FUNCTION f() RETURNS void AS $$ BEGIN SELECT 1; DELETE FROM t; END; $$ LANGUAGE plpgsql
CREATE TRIGGER g AFTER DELETE ON t BEGIN UPDATE n SET c = c - 1; DELETE FROM cache; END;
GRANT SELECT, UPDATE, DELETE, TRUNCATE ON t TO app
REVOKE DELETE ON t FROM app
COMMENT ON TABLE t IS 'never DROP TABLE t'
SHOW CREATE TABLE t
VACUUM (ANALYZE) t
PRAGMA wal_checkpoint(TRUNCATE)
SET search_path TO a; BEGIN; LOCK TABLE t; SAVEPOINT s; COMMIT
START TRANSACTION; REFRESH MATERIALIZED VIEW v; END
COPY t FROM STDIN WITH (FORMAT csv)
EXECUTE plan(1)
DO $$ DECLARE n int; m int; BEGIN n := 1; RAISE NOTICE 'DROP TABLE t'; DELETE FROM t WHERE id = n; END $$
""".strip().splitlines()

UNCLEAR = [
    "SELEKT 1",
    "SELECT (1",
    "SELECT * FROM",
    "SELECT 'never closed",
    "DELETE FROM t WHERE",
    "DO $$ BEGIN EXECUTE format('DROP TABLE %I', name); END $$",
    "DO $$ DECLARE q text; BEGIN EXECUTE q; END $$",
    "DO $$ import os $$ LANGUAGE plpython3u",
    "PREPARE p FROM @text",
    "DELETE FROM t WHERE " + "(" * 2000 + "a" + ")" * 2000,
    "SELECT " + "struct(" * 30 + "1 1" + ")" * 30,
    "ALTER TABLE " + "IF " * 200,
    "SELECT 1;" * (MAX_CHARACTERS // 9 + 1),
]


@pytest.mark.parametrize("sql", DESTROYS)
def test_destructive_sql_is_named(sql):
    assert [loss for loss in sql_losses(sql) if loss.rule != UNREADABLE]


@pytest.mark.parametrize("sql", QUIET)
def test_ordinary_sql_is_quiet(sql):
    assert sql_losses(sql) == []


@pytest.mark.parametrize("sql", UNCLEAR, ids=lambda sql: sql[:30])
def test_sql_that_cannot_be_read_asks(sql):
    assert [loss.rule for loss in sql_losses(sql)] == [UNREADABLE]


def test_every_destructive_statement_is_listed_with_what_it_loses():
    losses = sql_losses("DROP TABLE IF EXISTS a.b; UPDATE c SET d = 1; ALTER TABLE e DROP COLUMN f; TRUNCATE g")

    assert [loss.summary for loss in losses] == [
        "Drops the table a.b and all its rows",
        "Overwrites d in every row of the table c",
        "Drops the column f of the table e, and its values",
        "Deletes every row of the table g",
    ]


@pytest.mark.parametrize("name", ["runnable", "everyday", "valid", "malformed"])
def test_each_case_gets_its_verdict_with_its_dialect_and_without(name):
    wrong = [
        (sql, dialect)
        for sql, own, verdict in cases(name)
        for dialect in ([None, "postgres", "mysql", "sqlite"] if own == "any" else [None, own])
        if verdict_of(sql, dialect) != verdict
    ]

    assert wrong == []


@pytest.mark.parametrize(
    ("sql", "summary"),
    [
        ("DROP TABLE a, b CASCADE", "Drops the tables a and b and all their rows, with whatever depends on them"),
        ("DROP TABLE `a`", "Drops the table `a` and all its rows"),
        ("TRUNCATE TABLE [dbo].[a b]", "Deletes every row of the table [dbo].[a b]"),
        ("DROP MATERIALIZED VIEW IF EXISTS v", "Drops the materialized view v"),
        ("DROP TABLE #scratch, b", "Drops the table b and all its rows"),
        (f"DROP TABLE {GAP}TABLE", "Drops the table $TABLE and all its rows"),
        ("ALTER TABLE t DROP COLUMN a, b", "Drops the columns a and b of the table t, and their values"),
        ("ALTER TABLE t ALTER a TYPE int USING NULL", "Overwrites a in every row of the table t"),
        ("UPDATE t SET (a, b) = (1, 2)", "Overwrites a and b in every row of the table t"),
        ("UPDATE x SET a = 1 FROM t x LEFT JOIN u ON u.id = x.id", "Overwrites a in every row of the table t"),
        ("DELETE o.* FROM users u, orders o WHERE u.id = 1", "Deletes every row of the table orders"),
        ("DELETE FROM t LIMIT 5000", "Deletes any 5,000 rows of the table t"),
        ("DELETE FROM t LIMIT -1", "Deletes every row of the table t"),
        ("DELETE FROM t WHERE id = 1; DELETE FROM t WHERE 1 = 1", "Deletes every row of the table t"),
        ("DELETE FROM t WHERE id > 9; DELETE FROM t WHERE id > 0", "Deletes every row of the table t"),
        ("CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t", "Deletes every row of the table t"),
        (
            "DO $$ BEGIN IF a THEN ALTER TABLE t DROP b; END IF; END $$",
            "Drops the column b of the table t, and its values",
        ),
        (
            "SELECT * FORM t",
            "Runs SQL that cannot be checked and may destroy data: it does not parse (SELECT * FORM t)",
        ),
    ],
)
def test_the_summary_names_what_is_lost_and_nothing_else(sql, summary):
    assert [loss.summary for loss in sql_losses(sql)] == [summary]


@pytest.mark.parametrize(
    ("sql", "quiet_in", "asks_in"),
    [
        ("SELECT a, FROM t", "duckdb", "postgres"),
        ("SELECT 1 SELECT 2", "tsql", "postgres"),
        ("DELETE FROM t WHERE a = 1 || 1 = 1", "sqlite", "mysql"),
        ("CREATE PROCEDURE p AS SET NOCOUNT ON; DELETE FROM t;", "tsql", "postgres"),
        ("UPDATE t SET a = 1 FROM t x JOIN u ON u.id = x.id", "tsql", "postgres"),
    ],
)
def test_a_dialect_settles_what_a_statement_means(sql, quiet_in, asks_in):
    assert not sql_losses(sql, quiet_in)
    assert sql_losses(sql, asks_in)


def test_a_procedure_ends_with_its_batch():
    assert sql_losses("CREATE PROCEDURE p AS SELECT 1;\nGO 2\nDROP TABLE t", "tsql")


@pytest.mark.parametrize("row", ["(2, 'b' c d)", "(2,, 'b')", "(2, 'b') (3, 'c')", "(2, 'b'"])
def test_one_broken_row_among_many_asks(row):
    rows = ["(1, 'a')"] * 200

    assert not sql_losses(f"INSERT INTO t VALUES {', '.join(rows * 2)}")
    assert verdict_of(f"INSERT INTO t VALUES {', '.join([*rows, row, *rows])}", None) == "unreadable"


@pytest.mark.parametrize("sql", ["COPY t TO PROGRAM 'rm -r /srv'", "EXEC master..xp_cmdshell 'del *'"])
def test_sql_that_runs_a_program_asks(sql):
    [loss] = sql_losses(sql)

    assert "it runs a program on the server" in loss.summary


@pytest.mark.parametrize("texts", [["SELECT 1"] * (MAX_TEXTS + 1), [" " * MAX_CHARACTERS, "SELECT 1"]], ids=len)
def test_the_limits_hold_for_a_list_as_a_whole(texts):
    assert "cannot be checked" in decide("sql", {"sql": texts}).loss.summary


def test_a_name_of_many_joints_does_not_take_exponential_time():
    assert verdict_of("SHOW a " + "@ " * 80 + "b c d e f", None) == "unreadable"


def test_sql_in_strings_is_read_once_however_many_dialects_find_it():
    sql = f"/* {'x' * 2000} */ DROP TABLE t"
    for _ in range(4):
        sql = "EXEC('{}')".format(sql.replace("'", "''"))

    assert [loss.rule for loss in sql_losses(sql)] == ["sql/drop"]


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("id <= (SELECT max(id) FROM t)", "irreversible"),
        ("length(name) >= 0", "irreversible"),
        ("ctid = ANY (ARRAY(SELECT ctid FROM t))", "irreversible"),
        ("created_at < now()", "irreversible"),
        ("random() < 0.1", "none"),
        ("a = " + "struct(" * 40 + "1" + ")" * 40, "unreadable"),
        ("id IN (SELECT id FROM a " + "JOIN b " * 30 + "+)", "unreadable"),
    ],
)
def test_a_parser_that_allows_no_subclass_gives_the_same_verdict(condition, verdict, monkeypatch):
    def as_when_compiled(grammar):
        raise TypeError

    monkeypatch.setattr(trees, "_parser_class", as_when_compiled)

    assert verdict_of(f"DELETE FROM t WHERE {condition}", "postgres") == verdict


def test_a_dialect_settles_how_quotes_are_read():
    sql = r"SELECT 'a\'; DROP TABLE t; --'"

    assert sql_losses(sql, "postgres")
    assert not sql_losses(sql, "mysql")


@pytest.mark.parametrize("dialect", SQL_DIALECTS)
def test_every_dialect_that_a_policy_may_name_is_read(dialect):
    losses = sql_losses("SELECT 1; DELETE FROM a WHERE b = 1; DELETE FROM c; DROP TABLE d", dialect)

    assert [loss.rule for loss in losses] == ["sql/delete", "sql/drop"]
    assert verdict_of("SELECT a, count(*) FROM b.c GROUP BY a; INSERT INTO d VALUES (1)", dialect) == "none"
    assert verdict_of("SELECT * FORM t", dialect) == "unreadable"
    assert [loss.rule for loss in sql_losses("DROP TABLE a.b; MSCK REPAIR TABLE a.c", dialect)] == ["sql/drop"]


def test_the_text_reaches_no_log(caplog):
    with caplog.at_level(logging.DEBUG):
        sql_losses(r"CREATE USER app WITH PASSWORD 'hunter2\''; DROP TABLE t; -- '")

    assert "hunter2" not in caplog.text


@pytest.mark.parametrize("dialect", [None, "tsql"])
@pytest.mark.parametrize(
    "first",
    [
        "SELECT 1",
        "INSERT INTO a VALUES (1)",
        "SET NOCOUNT ON",
        "USE shop",
        "CREATE TABLE a (i int)",
        "ALTER TABLE a ADD i int",
        "GRANT SELECT, DELETE ON a TO b",
        "WITH a AS (SELECT 1 AS i) SELECT * FROM a",
    ],
)
def test_a_statement_is_found_after_another_without_a_semicolon(first, dialect):
    assert not sql_losses(f"{first}\nSELECT 2", dialect)
    for second in (
        "DROP TABLE t",
        "DELETE FROM t",
        "UPDATE dbo.t SET a = 1",
        "ALTER TABLE t DROP COLUMN c",
        "EXEC('TRUNCATE TABLE t')",
    ):
        assert sql_losses(f"{first}\n{second}", dialect), second
