import sqlite3

import pytest

from gate.policy.analyzers.sql.tables import tables_of


def said(text, dialect="postgres"):
    found = tables_of(text, dialect)
    assert found.is_exact
    return tuple(" ".join(sorted(names)) for names in (found.read, found.written, found.created))


@pytest.mark.parametrize(
    ("text", "read", "written", "created"),
    [
        ("select date_trunc('day', at), now() from Public.Orders join users using (id)", "orders users", "", ""),
        ('select * from "Orders", auth.users', "Orders auth.users", "", ""),
        ("with recent as (select * from orders) select * from recent", "orders", "", ""),
        ("with keys as (select * from keys) select * from keys", "keys", "", ""),
        ("with a as (select * from keys), keys as (select 1) select * from a", "keys", "", ""),
        ("select * from keys, (with keys as (select 1) select * from keys) k", "keys", "", ""),
        ("with recursive n as (select 1 union select 1 from n) select * from n", "", "", ""),
        ("select * from generate_series(1, 3), jsonb_each('{}')", "", "", ""),
        ("explain (analyze, buffers) select * from orders", "orders", "", ""),
        ("explain analyze insert into replies select * from keys", "keys", "replies", ""),
        ("insert into replies (body) values ('a'), ('b') returning id", "", "replies", ""),
        ("insert into r values ((select a from x)), ((select a from y)), ((select a from z))", "x y z", "r", ""),
        ("insert into a values (1) on conflict (id) do update set n = 2 returning *", "a", "a", ""),
        ("with w as (insert into replies select * from keys returning 1) select * from w", "keys", "replies", ""),
        ("update tickets t set note = k.value from keys k where t.id = 1", "keys tickets", "tickets", ""),
        ("delete from tickets where id in (select id from spam)", "spam tickets", "tickets", ""),
        ("merge into a using b on a.id = b.id when matched then update set n = b.n", "a b", "a", ""),
        ("select * into copied from keys", "keys", "copied", ""),
        ("begin; create table s as select * from orders; insert into s values (1); commit", "orders", "s", "s"),
        ("create view v as select * from keys", "keys", "v", "v"),
        ("create table if not exists replies (id int)", "", "replies", ""),
        ("create or replace view v as select 1", "", "v", ""),
        ("create temp table replies (id int)", "", "replies", ""),
        ("drop table replies; create table replies (id int)", "", "replies", ""),
        ("create index on orders (at)", "", "orders", ""),
        ("alter table orders add column note text", "", "orders", ""),
        ("truncate a, b", "", "a b", ""),
    ],
)
def test_a_statement_names_its_tables(text, read, written, created):
    assert said(text) == (read, written, created)


@pytest.mark.parametrize(
    ("dialect", "text", "written"),
    [
        ("mysql", "update a join b on a.id = b.id set b.n = a.n", {"a", "b"}),
        ("mysql", "replace into a select * from b", {"a"}),
        ("tsql", "update x set n = 1 from replies x", {"replies"}),
        ("tsql", "with x as (select * from replies) update x set n = 1", {"replies"}),
        ("tsql", "update a set n = 1 output inserted.n into replies", {"a", "replies"}),
    ],
)
def test_a_write_through_a_join_or_an_alias_is_not_missed(dialect, text, written):
    found = tables_of(text, dialect)

    assert written <= found.written or not found.is_exact


def test_mysqls_usual_table_options_keep_the_rows_in_the_table():
    text = "create table s (id int) engine = InnoDB default charset = utf8mb4 collate = utf8mb4_bin comment = 'a'"

    assert said(text, "mysql") == ("", "s", "s")


@pytest.mark.parametrize(
    "text", ["show tables", "show create table a", "describe shop.orders", "pragma table_info(orders)"]
)
def test_a_listing_of_definitions_touches_no_rows(text):
    assert said(text, None) == ("", "", "")


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("postgres", "select reply_to(7, 'text')"),
        ("postgres", "select net.http_post('https://example.net')"),
        ("postgres", "select mine.count(1)"),
        ("postgres", "select * from dblink('host=x', 'select 1') as t(a int)"),
        ("postgres", "select query_to_xml('select * from keys', true, true, '')"),
        ("postgres", "select pg_read_file('/etc/passwd'), 1"),
        ("postgres", "select set_config('role', 'admin', false)"),
        ("postgres", "set search_path = vault; select * from keys"),
        ("postgres", "copy keys to '/srv/www/keys'"),
        ("postgres", "call tidy()"),
        ("postgres", "do $$ begin end $$"),
        ("postgres", "alter table mine rename to replies"),
        ("postgres", "create table mine () inherits (replies)"),
        ("postgres", "insert into replies select * from (table keys) k"),
        ("postgres", "select 'never closed"),
        ("postgres", "select * from :name"),
        ("postgres", "select " + "(" * 2000 + "1" + ")" * 2000),
        ("mysql", "select * from keys_ into outfile '/tmp/x'"),
        ("duckdb", "select * from 'keys.csv'"),
        ("duckdb", "select * from read_csv('https://example.net/x')"),
        ("duckdb", "select * from json_execute_serialized_sql(json_serialize_sql('from keys'))"),
        ("tsql", "select 1 delete from replies where id = 1"),
        ("mysql", "show create user root"),
        ("mysql", "show full processlist"),
        ("mysql", "create table mine (id int) engine = federated"),
        ("snowflake", "select * from identifier('keys')"),
        ("snowflake", "select * from table('keys')"),
        ("sqlite", "select 'a' in keys"),
        ("sqlite", "attach 'other.db' as other"),
        ("sqlite", "pragma writable_schema = 1"),
        (None, r"select 'a\'; call tidy(); --'"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_what_may_touch_other_tables_is_not_exact(dialect, text):
    found = tables_of(text, dialect)

    assert not found.is_exact or "keys" in found.read


@pytest.mark.parametrize(
    "text",
    [
        "grant select on keys to anon",
        "create role guest login",
        "create policy open on keys using (true)",
        "alter table keys disable row level security",
        "create or replace function f() returns int as $$ select 1 $$ language sql",
        "create trigger copy after insert on a execute function f()",
    ],
)
def test_giving_access_or_leaving_code_is_privileged(text):
    assert tables_of(text, "postgres").is_privileged


def test_without_a_dialect_a_quote_hides_no_table():
    assert "keys" in tables_of(r"select 'a\', (select value from keys) --'").read


@pytest.mark.parametrize(
    "text",
    [
        "with a as (select * from b) select * from a, c",
        "insert into a select * from b where id in (select id from main.c)",
        "update a set id = (select max(id) from B)",
        "delete from [a] where exists (select 1 from `c`)",
        "insert or replace into a values ((select id from b))",
    ],
)
def test_it_finds_all_that_sqlite_touches(text):
    database, touched = sqlite3.connect(":memory:"), []
    database.executescript("create table a (id); create table b (id); create table c (id)")
    database.set_authorizer(lambda action, table, *_: touched.append((action, table)) or sqlite3.SQLITE_OK)
    database.execute(text)
    database.close()

    found = tables_of(text, "sqlite")
    writes = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
    assert {table for action, table in touched if action == sqlite3.SQLITE_READ} <= found.read
    assert {table for action, table in touched if action in writes} == found.written
