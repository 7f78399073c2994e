"""An MCP server (2025-06-18) that behaves, or misbehaves, as a script says. It needs only the standard library.

Usage: scripted_server.py FOLDER. It reads FOLDER/script.json afresh for each message, and notes its launches and
the messages that it gets in FOLDER/journal. `tests.support.upstream.Scripted` writes and reads those.

The script's keys:
  tools       the entries of a one-page list, sent exactly as given
  pages       instead: cursor ("start" for none) → the whole result
  endless     instead: each page has this many new tools and a new cursor
  info, capabilities, protocol      what `initialize` answers
  instructions      likewise
  lock        exit if another copy is running
  noise       a line written before each answer, as Latin-1 so that it can hold any byte
  stubborn    ignore SIGTERM and the end of input, and start a child and a detached grandchild that do the same
  on          method, or "tools/call NAME" → what to do instead, with any of these keys:
                wait_for (a file in FOLDER), hang, stderr, exit, flood (bytes with no line end), error, result,
                big (a result of that many bytes), over HTTP status and headers, and over stdio progress (so many
                steps), notify (a method) and ask (an elicitation, whose answer becomes the result)
  threaded    over stdio, answer each request on a thread of its own

A tool call is answered with its arguments as structured content, except that `count` counts its own calls.
"""

import fcntl
import itertools
import json
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path

# So that a failed test leaves nothing behind for long.
LIFETIME_SECONDS = 120

_counts, _writing, _answers = itertools.count(1), threading.Lock(), {}


def script_of(folder):
    return json.loads((folder / "script.json").read_text())


def note(folder, **entry):
    with (folder / "journal").open("a") as journal:
        journal.write(json.dumps(entry) + "\n")


def action_for(script, message):
    actions, method = script.get("on", {}), message.get("method")
    return actions.get(f"{method} {(message.get('params') or {}).get('name')}") or actions.get(method, {})


def answer(folder, message):
    """The bytes of the answer, or None if there is to be none."""
    script = script_of(folder)
    action = action_for(script, message)
    if "id" not in message or "method" not in message or action.get("hang"):
        return None
    deadline = time.monotonic() + LIFETIME_SECONDS
    while not (folder / action.get("wait_for", "")).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    if "stderr" in action:
        print(action["stderr"], file=sys.stderr, flush=True)
    if "exit" in action:
        os._exit(action["exit"])
    if "flood" in action:
        return b"x" * action["flood"]
    if "big" in action:
        action = {"result": {"content": [{"type": "text", "text": "x" * action["big"]}]}}
    action = _converse(action, message) or action
    scripted = {key: action[key] for key in ("result", "error") if key in action}
    reply = scripted or _usual_reply(script, message["method"], message.get("params") or {})
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}).encode()


def _converse(action, message):
    for step in range(action.get("progress", 0)):
        token = message["params"]["_meta"]["progressToken"]
        _say(method="notifications/progress", params={"progressToken": token, "progress": step})
    if "notify" in action:
        _say(method=action["notify"])
    if "ask" not in action:
        return None
    answers = _answers[f"about-{message['id']}"] = queue.Queue()
    _say(id=f"about-{message['id']}", method="elicitation/create", params=action["ask"])
    return {"result": answers.get(timeout=LIFETIME_SECONDS)}


def _say(**message):
    _write(json.dumps({"jsonrpc": "2.0", **message}).encode())


def _write(line):
    with _writing:
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()


def _reply(folder, message):
    if reply := answer(folder, message):
        noise = script_of(folder).get("noise")
        _write((noise.encode("latin-1") + b"\n" if noise else b"") + reply)


def _usual_reply(script, method, params):
    if method == "initialize":
        result = {
            "protocolVersion": script.get("protocol", "2025-06-18"),
            "capabilities": script.get("capabilities", {"tools": {}}),
            "serverInfo": script.get("info", {"name": "scripted", "version": "1"}),
            **{key: script[key] for key in ["instructions"] if key in script},
        }
    elif method == "tools/list":
        result = _page(script, params.get("cursor", "start"))
    elif method == "tools/call" and params["name"] == "count":
        result = {"content": [], "count": next(_counts)}
    elif method == "tools/call":
        result = {"content": [], "structuredContent": params.get("arguments") or {}}
    elif method == "ping":
        result = {}
    else:
        return {"error": {"code": -32601, "message": "No such method"}}
    return {"result": result}


def _page(script, cursor):
    if "endless" in script:
        number = 0 if cursor == "start" else int(cursor)
        names = (f"tool_{number}_{index}" for index in range(script["endless"]))
        return {
            "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names],
            "nextCursor": f"{number + 1}",
        }
    return script["pages"][cursor] if "pages" in script else {"tools": script.get("tools", [])}


def _start_descendants(folder):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if os.fork() == 0:
        if os.fork() == 0:
            os.setsid()
        note(folder, pid=os.getpid())
        time.sleep(LIFETIME_SECONDS)
        os._exit(0)


def main(folder):
    note(folder, pid=os.getpid(), launch={"env": dict(os.environ), "arguments": sys.argv[2:], "cwd": str(Path.cwd())})
    if script_of(folder).get("lock"):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    is_stubborn = script_of(folder).get("stubborn")
    if is_stubborn:
        _start_descendants(folder)
    for line in sys.stdin.buffer:
        message = json.loads(line)
        note(folder, message=message)
        if "method" not in message and message.get("id") in _answers:
            _answers[message["id"]].put(message.get("result"))
        elif script_of(folder).get("threaded"):
            threading.Thread(target=_reply, args=[folder, message], daemon=True).start()
        else:
            _reply(folder, message)
    if is_stubborn:
        time.sleep(LIFETIME_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
