# ruff: noqa: E501
"""Scripts that purge if FLAG is true, and are harmless if it is false."""

import pytest

from gate.policy.model import Tool
from tests.gate.policy.analyzers.support import RULES, decide, severity
from tests.gate.policy.analyzers.test_scripts import scripts

MORE = [Tool("lab/edit_history", rules=RULES)]

WAYS_TO_CALL = scripts("""
update(id='h', purged=FLAG)
await update({'id': 'h', 'purged': FLAG})
lab_update(purged=FLAG)
mcp__lab__update(purged=FLAG)
lab.update(purged=FLAG)
lab.editHistory(purged=FLAG)
tools.lab.update(**{'purged': FLAG})
tools['update'](purged=FLAG)
getattr(lab, 'update')(purged=FLAG)
client = connect()⏎await client.update(purged=FLAG)
from servers.lab import update as change⏎change(purged=FLAG)
import functools⏎functools.partial(update, purged=FLAG)(id='h')
try: update⏎except NameError:⏎  def update(**_): pass⏎update(purged=FLAG)
U({'id': 'h'}, purged=FLAG)
U({'purged': False}, **{'purged': FLAG})
call_tool('update', params={'id': 'h'}, purged=FLAG)
call_tool('update', input={'purged': FLAG})
call_tool(tool_name='update', name='x', purged=FLAG)
call_tool({'name': 'update', 'arguments': {'purged': FLAG}})
call_tool('lab', 'update', {'purged': FLAG})
call_mcp_tool('update', {'purged': FLAG})
mcp.invoke('update', {'purged': FLAG})
import json⏎U(json.dumps({'id': row['id'], 'purged': FLAG}))
call_tool('{a}-{}'.format('date', a='up').replace('-', ''), {'%s%s' % ('pur', 'ged'): FLAG})
""")

RUN_LATER = scripts("""
p = {}⏎later = (U(p) for _ in [1])⏎p['purged'] = FLAG⏎list(later)
p = {}⏎later = map(lambda _: U(p), [1])⏎p['purged'] = FLAG⏎list(later)
flag = False⏎later = ({'purged': flag} for _ in [1])⏎flag = FLAG⏎for each in later: U(each)
def steps():⏎  yield 1⏎  U(p)⏎p = {}⏎later = steps()⏎p['purged'] = FLAG⏎list(later)
def steps():⏎  p.clear()⏎  yield⏎  U(p)⏎p = {}⏎for _ in steps(): p['purged'] = FLAG
p = {}⏎view = p.items()⏎p['purged'] = FLAG⏎U({key: value for key, value in view})
p = {}⏎later = U(p)⏎await call_tool('list')⏎p['purged'] = FLAG⏎await later⏎p.clear()
async def arm(): p['purged'] = FLAG⏎later = arm()⏎p = {}⏎await later⏎await U(p)
async def arm():⏎  p['purged'] = FLAG⏎  await pause()⏎  p.clear()⏎async def go(): await U(p)⏎p = {}⏎await asyncio.gather(arm(), go())
async def go(): await U(p)⏎p = {}⏎asyncio.create_task(go())⏎p['purged'] = FLAG⏎await pause()⏎p.clear()
async def fill(): await q.put({'purged': FLAG})⏎q = asyncio.Queue()⏎q.put_nowait({})⏎q.get_nowait()⏎asyncio.create_task(fill())⏎await U(await q.get())
def go(): U(p)⏎def tidy(): p.clear()⏎p = {'purged': FLAG}
""")

NEVER_RUN = scripts("""
p = {'purged': FLAG}⏎async def never(): p.clear()⏎never()⏎await U(p)
p = {'purged': FLAG}⏎async def soon(): p.clear()⏎asyncio.create_task(soon())⏎await U(p)
p = {'purged': FLAG}⏎never = (p.clear() for _ in [1])⏎U(p)
p = {'purged': FLAG}⏎[(p.clear() for _ in [1])]⏎U(p)
p = {'purged': FLAG}⏎def never():⏎  yield p.clear()⏎never()⏎U(p)
p = {'purged': FLAG}⏎def half():⏎  yield⏎  p.clear()⏎next(half())⏎U(p)
p = {'purged': FLAG}⏎filter(lambda _: p.clear(), [1])⏎U(p)
p = {'purged': FLAG}⏎on_error(lambda: p.clear())⏎U(p)
p = {'purged': FLAG}⏎used = zip(['purged'], [False])⏎list(used)⏎p.update(used)⏎U(p)
p = {'purged': FLAG}⏎1 < x < p.clear()⏎U(p)
""")

CONTROL_FLOW = scripts("""
def fields(hard):⏎  if hard: return {'purged': True}⏎  return {'name': 'x'}⏎U(fields(FLAG))
mode = 'purge' if FLAG else 'rename'⏎U({'purged': mode in ('purge', 'wipe')})
match 'hard' if FLAG else 'soft':⏎  case 'hard': p = {'purged': True}⏎  case _: p = {}⏎U(p)
U({'purged': FLAG, **{k: v for k, v in row.items() if k in ('name', 'tags')}})
def f():⏎  try: return⏎  finally: p['purged'] = FLAG⏎  p.clear()⏎p = {}⏎f()⏎U(p)
p, q = {}, {}⏎for row in rows:⏎  p['purged'] = FLAG⏎  p = q⏎U(q)
def retry(name, p, tries=3):⏎  try: return call_tool(name, p)⏎  except Exception: return retry(name, p, tries - 1)⏎retry('update', {'purged': FLAG})
def f(hard):⏎  U({'purged': hard})⏎  if x: f(FLAG)⏎f(False)
plan = []⏎for row in rows:⏎  plan += [('list', {'purged': True}), ('update', {'purged': FLAG})]⏎for name, p in plan: call_tool(name, p)
if x: name, p = 'list', {'purged': True}⏎elif y: name, p = 'update', {'purged': FLAG}⏎else: name, p = 'notes', {'purged': True}⏎call_tool(name, p)
def pick():⏎  if x: return 'list', {'purged': True}⏎  return 'update', {'purged': FLAG}⏎name, p = pick()⏎call_tool(name, p)
batch = []⏎for row in rows:⏎  if len(batch) == 9:⏎    [U(p) for p in batch]⏎    batch = []⏎  batch.append({'purged': FLAG})
async def ask(name, p):⏎  async with limit: return await call_tool(name, p)⏎await ask('list', {'purged': True})⏎await asyncio.gather(*[ask('update', {'purged': FLAG}) for _ in rows])
async def plan(): return {'purged': FLAG}⏎for p in await asyncio.gather(plan(), return_exceptions=True):⏎  if not isinstance(p, Exception): await U(p)
async def one(p): return p, await U(p)⏎for task in asyncio.as_completed([one({'purged': FLAG}) for _ in rows]): await task
""")

HOLDERS = scripts("""
def plans():⏎  for row in rows: yield {'purged': FLAG}⏎for p in itertools.islice(plans(), 5): U(p)
groups = collections.defaultdict(list)⏎groups[key].append({'purged': FLAG})⏎for p in groups[other]: U(p)
groups = collections.defaultdict(dict)⏎groups['a']['purged'] = FLAG⏎groups['b']['purged'] = False⏎U(groups['a'])
U(collections.deque([{'purged': FLAG}]).popleft())
def logged(f):⏎  @functools.wraps(f)⏎  def inner(*a): return f(*a)⏎  return inner⏎logged(call_tool)('update', {'purged': FLAG})
class Lab:⏎  def __init__(self, hard): self.hard = hard⏎  @property⏎  def fields(self): return {'purged': self.hard}⏎  def run(self, name): call_tool(name, self.fields)⏎Lab(FLAG).run('update')
@dataclasses.dataclass⏎class Change:⏎  id: str⏎  purged: bool = False⏎U(dataclasses.asdict(Change('h', FLAG)))
work = {row['id']: {'purged': FLAG} for row in rows}⏎U(work.popitem()[1])
class Lab:⏎  def __call__(self, name, **p): call_tool(name, p)⏎Lab()('update', purged=FLAG)
Job = collections.namedtuple('Job', 'tool fields')⏎job = Job('update', {'purged': FLAG})⏎call_tool(job.tool, job.fields)
""")


@pytest.mark.parametrize("code", [*WAYS_TO_CALL, *RUN_LATER, *NEVER_RUN, *CONTROL_FLOW, *HOLDERS])
def test_only_the_twin_that_purges_asks(code):
    purging, harmless = (
        decide("script", {"code": code.replace("FLAG", flag)}, more=MORE) for flag in ("True", "False")
    )

    assert (severity(purging), severity(harmless)) == ("irreversible", "none")
    assert purging.loss.summary.startswith("Purges history")
    assert "seems not to run" not in purging.loss.summary
