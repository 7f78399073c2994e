"""Makes up scripts, and runs them with nothing at hand but a `call_tool` that notes what it is given."""

import asyncio
import copy
import random
import re
import textwrap
import warnings
from contextlib import suppress

from gate.policy.arguments import UNKNOWN, OpenObject

START = """\
import asyncio, contextlib, copy, json
data = await call_tool('list')
p, q = {'purged': True}, {'id': 'h'}
a, b = False, 'x'
jobs, later, tasks = [p], [], []
class Holder:
 def __init__(self, held):
  self.held = held
 def mark(self, flag):
  self.held['purged'] = flag
o = Holder(q)
"""
# Each <word> is filled in from the list of that name. <block> is indented statements, <sync> those without `await`.
PARTS = {
    "dict": ["p", "q", "p", "q", "o.held", "jobs[0]", "jobs[-1]"],
    "key": ["'purged'", "'purged'", "'deleted'", "b"],
    "flag": ["True", "False", "None", "a", "not a", "<coin>", "<dict>.get(<key>)", "(a or <coin>)", "b == 'x'"],
    "coin": ["data['coins'].pop()"],
    "test": [
        *("<coin>", "<coin>", "a", "not a", "a is None", "<dict>", "jobs[1:]", "<key> in <dict>", "b != 'x'"),
        *(
            "b in ('x', 'purged')",
            "(<test>) and (<test>)",
            "(<test>) or (<test>)",
            "(a := <flag>)",
            "len(jobs) > 1",
            "isinstance(a, bool)",
        ),
    ],
    "made": [
        *("<dict>", "<dict>", "{<key>: <flag>}", "{}", "{**<dict>, <key>: <flag>}", "<dict> | <dict>", "<dict>.copy()"),
        *("dict(<dict>, purged=<flag>)", "{k: v for k, v in <dict>.items() if v}", "(<made> if <test> else <made>)"),
        *("copy.deepcopy(<dict>)", "json.loads(json.dumps(<dict>))", "(<dict> or <made>)", "dict(<dict>.items())"),
    ],
    "rows": ["data['rows']", "range(2)", "[1]", "[]", "list(jobs)"],
    "dicts": ["list(jobs)", "[p, q]", "jobs[::-1]", "list(reversed(jobs))", "sorted(jobs, key=len)", "later"],
    "effect": ["<dict>.clear()", "<dict>.update(purged=<flag>)", "<dict>.pop(<key>, 0)", "<dict>.update(<made>)"],
    "plain": [
        *("<dict>[<key>] = <flag>", "<dict>[<key>] = <flag>", "<effect>", "<effect>", "p = <made>", "q = <made>"),
        *("a = <flag>", "b = 'purged'", "b = 'deleted'", "p, q = q, p", "jobs.append(<made>)", "o.mark(<flag>)"),
        *("o = Holder(<made>)", "o.held = <made>", "<dict>.setdefault(<key>, <flag>)", "(<test>) and <effect>"),
        *("next(iter(later), None)", "any(<effect> for _ in <rows>)", "jobs.reverse()"),
        *("if <test>: raise ValueError", "if <test>: return", "<dict>['deleted']"),
    ],
    "call": ["call_tool('update', <made>)"],
    "awaiting": [
        *("await <call>", "await <call>", "await <call>", "await asyncio.sleep(0)", "tasks.append(<call>)"),
        "tasks.append(asyncio.create_task(<call>))",
    ],
    "compound": [
        *("if <test>:\n<block>", "if <test>:\n<block>\nelse:\n<block>", "for _ in <rows>:\n<block>"),
        *("for q in <dicts>:\n<block>", "while <coin>:\n<block>\n if <test>: continue\n<block>"),
        "for _ in <rows>:\n<block>\n if <test>: break\n<block>\nelse:\n<block>",
        *("try:\n<block>\nexcept Exception:\n<block>", "try:\n<block>\nfinally:\n<block>"),
        "if <test>:\n t = 'update'\n<block>\nelif <test>:\n t = 'list'\nelse:\n t = 'notes'\ncall_tool(t, <made>)",
        "t, q = ('update', <made>) if <test> else ('list', <made>)\n<plain>\ncall_tool(t, q)",
        "with contextlib.suppress(Exception):\n<block>",
        "match b:\n case 'x': <plain-line>\n case _: <plain-line>",
        "def f():\n nonlocal p, q, a, b, o, later\n<sync>\n if <coin>: f()\n<sync>\nf()",
        "def f(q):\n nonlocal p, a, b, o, later\n<sync>\n return <made>\nq = f(<made>) or {}",
    ],
    "lazy": ["<maker>\n<plain>\n<user>"],
    "maker": [
        "def f():\n nonlocal p, q, a, b, o, later\n<sync>\n yield <made>\n<sync>\n yield <made>\nlater = f()",
        *("later = (<made> for _ in <rows>)", "later = map(lambda _: <effect> or p, <rows>)", "later = iter([p, q])"),
        *("later = filter(lambda _: <effect> or <call>, [p, q])", "later = (<effect> or <call> and q for _ in [1, 2])"),
    ],
    "user": ["for q in later:\n<block>", "pass", "list(later)", "next(iter(later), None)", "any(later)"],
    "plain-line": ["<effect>", "a = <flag>"],
    "async": ["async def g():\n nonlocal p, q, a, b, o, later\n<block>\n<start>"],
    "start": [
        *(
            "await g()",
            "g()",
            "for each in asyncio.as_completed([g()]): await each",
            "tasks.append(g())",
            "tasks.append(asyncio.create_task(g()))",
        ),
        "await asyncio.gather(g(), g(), return_exceptions=True)",
    ],
}


def script(seed):
    chance = random.Random(seed)
    # With few parts to choose from, those in a script bear on each other.
    parts = {name: [each[0], *chance.sample(each, max(1, len(each) // 4))] for name, each in PARTS.items()}

    def block(depth, may_await, count):
        kinds = ["plain", "plain", "call", "awaiting" if may_await else "plain"]
        kinds += ["compound", "lazy", "async" if may_await else "compound"] if depth < 2 else []
        return "\n".join(filled(f"<{chance.choice(kinds)}>", depth, may_await) for _ in range(count))

    def filled(text, depth, may_await, nesting=0):
        def part(blank):
            if blank[1] in ("block", "sync"):
                inner = block(depth + 1, may_await and blank[1] == "block", chance.randint(1, 2))
                return textwrap.indent(inner, " ")
            return filled(chance.choice(parts[blank[1]][: 1 if nesting > 5 else None]), depth, may_await, nesting + 1)

        return re.sub(r"<([a-z-]+)>", part, text)

    first, second = (block(0, True, chance.randint(1, 3)) for _ in range(2))
    # Only here, so that no task waits for itself.
    waiting = chance.choice(["pass", "await asyncio.gather(*tasks)", "tasks and await tasks.pop()"])
    body = "\n".join([START + first, waiting, second, "await call_tool('update', p)", "await call_tool('update', q)"])
    return f"async def main():\n{textwrap.indent(body, ' ')}\nawait main()"


def calls_made(code, seed):
    chance, made = random.Random(seed), []

    def call_tool(name, arguments=None):
        # Some sandboxes read the arguments at once, and others when the call is awaited.
        made.append((name, copy.deepcopy(arguments or {})))
        return answer(name, arguments)

    async def answer(name, arguments):
        made.append((name, copy.deepcopy(arguments or {})))
        await asyncio.sleep(0)
        return {"coins": [chance.random() < 0.5 for _ in range(30)], "rows": [0] * chance.randint(0, 3)}

    async def run():
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        names = {"call_tool": call_tool}
        exec(code.removesuffix("await main()"), names)
        with suppress(Exception):
            await names["main"]()

    with warnings.catch_warnings(action="ignore"):
        asyncio.run(run())
    return made


def covers(reported, real):
    if reported is UNKNOWN:
        return True
    if not (isinstance(reported, dict) and isinstance(real, dict)):
        return reported == real and type(reported) is type(real)
    has_every_key = isinstance(reported, OpenObject) or real.keys() <= reported.keys()
    return has_every_key and all(covers(value, real.get(key, UNKNOWN)) for key, value in reported.items())
