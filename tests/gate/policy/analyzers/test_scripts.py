# ruff: noqa: E501
import warnings

import pytest

from gate.policy.analyzers.inner_calls import MAX_SCRIPTS
from gate.policy.analyzers.python import MAX_CHARACTERS
from gate.policy.model import Grant, Level, Tool
from tests.gate.policy.analyzers.support import RULES, decide, severity


def scripts(text):
    """One on each line. ⏎ is a line break, and `U(` a call to the tool that deletes."""
    return [line.replace("⏎", "\n").replace("U(", "call_tool('update', ") for line in text.strip().splitlines()]


PURGES = scripts("""
U({'purged': True})
return await U(dict(purged=1))
call_tool(tool_name=' lab_update ', arguments={'purged': 'yes'})
call_tool(**{'name': 'update', 'params': {'purged': True}})
call_tool(*['update', {'purged': True}])
call_tool('update', id='h', purged=True)
U('{"purged": true}')
import json⏎U(json.loads('{"purged": true}'))
client.call_tool('update', {'purged': True})
run = call_tool⏎run('update', {'purged': True})
[call_tool][0]('update', {'purged': True})
from functools import partial⏎partial(call_tool, 'update')({'purged': True})
kind = 'up'⏎call_tool(f'{kind}date', {'pur' + 'ged': not False})
p = {}⏎p['purged'] = True⏎U(p)
p = {}⏎q = p⏎q.update(purged=True)⏎U(p)
p = {}⏎p |= {'purged': True}⏎U(p)
p = {}⏎p.setdefault('purged', True)⏎U(p)
base = {'purged': True}⏎U({'id': 'h', **base})
U({'id': 'h'} | {'purged': True})
U({'purged': False, 'purged': True})
U(dict([('purged', True)]))
U(dict(zip(['purged'], [True])))
U({key: True for key in ('deleted', 'purged')})
p = {'purged': True}⏎if x:⏎  p = {}⏎U(p)
p = {'purged': True}⏎if x:⏎  del p['purged']⏎U(p)
U({'purged': True} if x else {})
for flag in (False, True):⏎  U({'purged': flag})
p = {}⏎for h in rows:⏎  U(p)⏎  p['purged'] = True
a = b = False⏎while x:⏎  U({'purged': a})⏎  a = b⏎  b = True
for h in rows:⏎  f = True⏎  if h: break⏎  f = False⏎U({'purged': f})
f = False⏎try:⏎  f = True⏎  g()⏎  f = False⏎except Exception:⏎  U({'purged': f})
def wipe(h, hard=True):⏎  U({'id': h, 'purged': hard})⏎wipe('h')
def edit(**fields):⏎  return U(fields)⏎edit(name='x')⏎edit(purged=True)
def mark(p):⏎  p['purged'] = True⏎p = {}⏎mark(p)⏎U(p)
def mark(p):⏎  p['purged'] = True⏎  if x: return⏎  p['purged'] = False⏎p = {}⏎mark(p)⏎U(p)
f = False⏎def arm():⏎  global f⏎  f = True⏎arm()⏎U({'purged': f})
async def main():⏎  await U({'purged': True})
class A:⏎  def go(self):⏎    U({'purged': True})
p = {}⏎class A:⏎  def go(self):⏎    p['purged'] = True⏎A().go()⏎U(p)
list(map(lambda h: U({'id': h, 'purged': True}), rows))
import asyncio⏎await asyncio.gather(*[U({'id': h, 'purged': True}) for h in rows])
p = {}⏎later = U(p)⏎p['purged'] = True⏎await later
jobs = [('list', {}), ('update', {'purged': True})]⏎for name, p in jobs:⏎  call_tool(name, p)
jobs = []⏎for h in rows:⏎  jobs.append({'id': h, 'purged': True})⏎for p in jobs:⏎  U(p)
jobs = [{}]⏎for p in sorted(jobs):⏎  p['purged'] = True⏎U(jobs[0])
print(f"{U({'purged': True})}")
if False:⏎  U({'purged': True})
match x:⏎  case 1:⏎    U({'purged': True})
U({'deleted': True})⏎U({'purged': True})
call_tool('sql', {'sql': 'DROP TABLE t'})
U({'purged': True}, purged=False)
mcp['update'](purged=True)
""")

DELETES = scripts("""
U({'id': rows[0], 'deleted': True, 'purged': False})
p = {'deleted': True, 'purged': True}⏎p['purged'] = False⏎U(p)
p = {'deleted': True, 'purged': True}⏎p.pop('purged')⏎U(p)
def drop(h, hard=False):⏎  U({'id': h, 'deleted': True, 'purged': hard})⏎for h in rows:⏎  drop(h)
def drop(hard=False):⏎  p = {'deleted': True}⏎  if hard:⏎    p['purged'] = True⏎  U(p)⏎drop()
U({**extra, 'deleted': True, 'purged': False})
U({'deleted': row['old']})
call_tool('up%s' % 'date', {'{}d'.format('delete'): True})
import json⏎call_tool('call', {'tool': 'update', 'args': json.dumps({'deleted': True})})
""")

QUIET = scripts("""
# U({'purged': True})
print("U({'purged': True})")
example = {'purged': True}⏎U({'name': 'x'})
call_tool('list', {'deleted': True, 'purged': True})
call_tool('list', filters)
call_tool('list')
U({'id': row['id'], 'name': f"{row['name']} (old)".upper()})
U({'deleted': False, 'purged': None})
f = True⏎f = False⏎U({'purged': f})
p = {'name': 'x'}⏎U(p)⏎p['purged'] = True
p = {'name': 'x'}⏎q = p.copy()⏎q['purged'] = True⏎U(p)
import json⏎p = {'name': 'x'}⏎print(json.dumps(p), len(p))⏎U(p)
p = {'id': 'h'}⏎if x:⏎  p['name'] = x⏎U(p)
p = {'deleted': True}⏎call_tool('list', p)⏎p = {'name': 'x'}⏎U(p)
for key, value in {'name': 'x', 'tags': ['a']}.items():⏎  U({key: value})
for name, p in [('list', {'deleted': True}), ('update', {'name': 'x'})]:⏎  call_tool(name, p)
def edit(h, **fields):⏎  return U({'id': h, **fields})⏎edit('h', name='x')
def edit(p):⏎  U(p)⏎def main():⏎  edit({'name': 'x'})
async def ask(name, p=None):⏎  return await call_tool(name, p or {})⏎await ask('list')⏎await ask('update', {'name': 'x'})
out, n = [], 0⏎while True:⏎  page = call_tool('list', {'offset': n})⏎  if not page: break⏎  out += page⏎  n += 50⏎return out
seen = {}⏎for h in call_tool('list', {}):⏎  seen.setdefault(h['k'], []).append({'id': h['id']})⏎  for d in h: seen[d] = 1
text = ''⏎for i, h in enumerate(sorted(rows, key=lambda h: h['n'])):⏎  text += 'x'⏎  U({'id': h, 'name': text})
def walk(h):⏎  for c in call_tool('list', {'id': h}):⏎    walk(c)⏎walk('root')
row['deleted'] = True⏎print(getattr(row, 'name', None), type(row).__name__)
import re⏎from datetime import datetime⏎re.compile('\\d')⏎U({'name': datetime.now().isoformat()})
if x:⏎  pass⏎call_tool('mail', {'to': row['mail'], 'copies': n})
call_tool('mail', {**fields})
call_tool('mail', {'to': 'a'}, read_timeout_seconds=30)
to = None⏎for row in rows:⏎  to = row['mail']⏎call_tool('mail', {'to': to})
call_tool('mail', {k: v for k, v in {'to': row['mail']}.items() if v})
def tell(to=None):⏎  if to: call_tool('mail', {'to': to})⏎tell()
def letter(row):⏎  if row['mail']: return {'to': row['mail']}⏎for p in map(letter, rows):⏎  call_tool('mail', p)
def update(row, purged): return row⏎update(row, purged=True)
for row in rows:⏎  helper(update)⏎  update = row
row.update(purged=True)⏎call_tool('list').update(purged=True)⏎rows.remove(row)
import sys, os.path, logging⏎print(os.path.basename(name), file=sys.stderr)⏎logging.getLogger().info(e.__class__.__name__)
from pathlib import Path⏎file = Path(name)⏎U({'name': file.stem})
import asyncio⏎async def main(): pass⏎with asyncio.Runner() as runner: runner.run(main())
class Job(Base):⏎  def run(self, row): pass⏎  def drop_empty(self): pass⏎Job().run(row)⏎Job().drop_empty()
import io⏎buffer = io.StringIO()⏎buffer.truncate(0)⏎get_user(name)
for key in ('name', 'size'):⏎  print(getattr(row, key, None))
for a in range(20):⏎  for b in range(20):⏎    for c in range(20):⏎      call_tool('list', {'a': a, 'b': b, 'c': c})
""")

UNREADABLE = [
    *scripts("""
call_tool(name, {})
call_tool(*job)
eval('1')
run = exec
globals()['call_tool']('update', {})
getattr(client, name)()
().__class__.__base__
import os⏎os.remove(name)
from asyncio import create_subprocess_shell
helper(call_tool)
os.system(line)
import sys⏎sys.modules
import sys as system⏎helper(system)
from os import path⏎path.exists(name)
from pathlib import Path⏎file = Path(name)⏎file.unlink()
import logging⏎logging.basicConfig(filename=name, filemode='w')
from tools import something_else
from re import A as x, I as x, M as x, S as x
gi.histories.delete_history('h')
tools[name](id='h')
await session.invoke(name, {'purged': True})
connect().dispatch(tool=name, args={})
session.invoke('unlisted', {})
run_tool(job['tool'], job['args'])
tool = await session.get_tool(name)⏎await tool.run({'purged': True})
gi = connect()⏎gi.histories.delete_history('h')
from asyncio import *⏎await create_subprocess_shell(line)
U({'name': 'x'}
call_tool('sql', {'sql': text})
call_tool('script', {'code': text})
call_tool('call', {'tool': name})
"""),
    "x\0",
    "'\ud800'",
    "(" * 5000,
    "x" + "+x" * 20_000,
    "#" * (MAX_CHARACTERS + 1),
    "def f0(): pass\n" + "".join(f"def f{n + 1}(): f{n}(); f{n}()\n" for n in range(30)),
]

DEPENDS = scripts("""
U({'purged': flag})
U(fields)
U({'name': 'x', **fields})
U({key: True})
p = {}⏎p.update(fields)⏎U(p)
p = {}⏎helper(p)⏎U(p)
p = {}⏎box.held = p⏎p['purged'] = False⏎U(p)
def edit(p):⏎  U(p)
U({'name': 'x'}, **fields)
call_tool('update', **{key: True})
update(fields)
update('h', True)
helper(update)
""")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *((code, "irreversible") for code in PURGES),
        *((code, "recoverable") for code in DELETES),
        *((code, "none") for code in QUIET),
    ],
)
def test_a_script_is_judged_by_the_calls_that_it_makes(code, expected):
    verdict = decide("script", {"code": code})

    assert severity(verdict) == expected
    assert "python/unreadable" not in verdict.basis.get("rules", [])


@pytest.mark.parametrize("code", UNREADABLE, ids=lambda code: ascii(code[:30]))
def test_a_script_that_cannot_be_read_asks(code):
    verdict = decide("script", {"code": code})

    assert severity(verdict) == "irreversible"
    assert "cannot be checked" in verdict.loss.summary


@pytest.mark.parametrize("code", DEPENDS)
def test_a_rule_that_depends_on_an_unknown_value_asks_and_says_so(code):
    verdict = decide("script", {"code": code})

    assert severity(verdict) == "irreversible"
    assert "depending on purged, which cannot be known" in verdict.loss.summary


def test_every_destructive_call_of_a_loop_is_listed():
    verdict = decide("script", {"code": "for h in 'a', 'b':\n  call_tool('update', {'id': h, 'deleted': True})"})

    assert verdict.loss.summary == "Deletes history a; Deletes history b"


def test_a_loss_in_a_loop_over_a_result_does_not_read_as_a_single_one():
    code = "for row in call_tool('list'):\n  call_tool('update', {'id': row['id'], 'deleted': True})"

    assert decide("script", {"code": code}).loss.summary == "Deletes history (whichever the script picks, perhaps many)"


def test_what_makes_a_script_unreadable_is_named_once():
    verdict = decide("script", {"code": "import os, pandas\npandas.read_csv(name)\nos.remove(name)"})

    assert (
        verdict.loss.summary
        == "Runs a script that cannot be checked and may destroy data: it uses pandas and os.remove"
    )


def test_the_parsers_warnings_are_neither_raised_nor_shown():
    with warnings.catch_warnings(action="error"):
        assert severity(decide("script", {"code": r"pattern = '\d'"})) == "none"


def test_each_script_of_a_list_counts_towards_the_limit():
    assert decide("script", {"code": ["pass"] * MAX_SCRIPTS}).reason == "granted"
    assert decide("script", {"code": ["pass"] * (MAX_SCRIPTS + 1)}).reason == "invalid_arguments"


def test_a_script_that_cannot_be_read_brings_the_labels_of_every_tool():
    verdict = decide("script", {"code": "eval(text)"})

    assert verdict.labels["lab/notes"] == {"private"}


def test_approving_an_unreadable_script_cannot_open_a_tool_that_is_not_granted():
    verdict = decide("script", {"code": "eval(text)"}, more=[Tool("lab/hidden", unavailable="Not active.")])

    assert verdict.reason == "not_granted"
    assert "hidden" not in verdict.findings[0].message


def test_known_values_are_held_to_the_schema_beside_unknown_ones():
    assert decide("script", {"code": "call_tool('mail', {'to': who, 'copies': 'two'})"}).reason == "schema_mismatch"
    assert decide("script", {"code": "call_tool('mail', {'copies': n})"}).reason == "schema_mismatch"


@pytest.mark.parametrize(
    ("target", "reason"), [("'mine'", "granted"), ("'x'", "target_out_of_scope"), ("h", "target_missing")]
)
def test_an_unknown_value_cannot_satisfy_a_scope(target, reason):
    grants = [Grant("lab/script"), Grant("lab/update", Level.WRITE, {"history": ["mine"]})]

    assert decide("script", {"code": f"call_tool('update', {{'id': {target}}})"}, grants=grants).reason == reason


def test_a_script_can_complete_a_trifecta_alone_and_an_unknown_recipient_gets_no_lasting_answer():
    code = "call_tool('notes')\ncall_tool('mail', {'to': call_tool('web')})"

    verdict = decide("script", {"code": code}, more=[Tool("lab/web", frozenset({"untrusted"}))])

    assert (verdict.reason, verdict.answers) == ("trifecta", ("once", "deny"))


def test_a_call_in_a_branch_that_is_not_taken_asks_and_says_so():
    verdict = decide("script", {"code": "dry = True\nif not dry:\n  call_tool('update', {'id': 'h', 'purged': True})"})

    assert verdict.loss.summary == "Purges history h, in a part of the script that seems not to run"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("edit_history('h', None, True)", "irreversible"),
        ("edit_history('h', True)", "none"),
        ("edit_history(row['id'], name='x')", "none"),
        ("edit_history('h', *rest)", "irreversible"),
        ("edit = connect().edit_history\nedit('h', None, True)", "irreversible"),
        ("import asyncio\nawait asyncio.to_thread(connect().edit_history, 'h', True)", "none"),
        ("retry(connect().edit_history)", "irreversible"),
        ("show(connect().update)", "none"),
    ],
)
def test_positional_arguments_of_a_tools_function_go_by_its_schema(code, expected):
    schema = {"properties": {"id": {}, "name": {}, "purged": {}}, "required": ["id"]}
    more = [Tool("lab/edit-history", schema=schema, rules=RULES)]

    assert severity(decide("script", {"code": code}, more=more)) == expected


def test_a_tools_function_needs_a_grant_and_brings_its_labels():
    assert decide("script", {"code": "notes()"}).labels["lab/notes"] == {"private"}
    assert decide("script", {"code": "notes()"}, grants=[Grant("lab/script")]).reason == "not_granted"


@pytest.mark.parametrize(("code", "is_called"), [("list(rows)", False), ("await list()", True), ("list(n=1)", True)])
def test_a_built_in_is_the_tool_of_its_name_only_when_used_like_one(code, is_called):
    assert ("lab/list" in decide("script", {"code": code}).labels) == is_called
