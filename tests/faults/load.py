"""Agents and an approver at work through the API and the gateway, and what must hold whatever befalls the gate."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import psutil
import psycopg

from tests.support.live import eventually
from tests.support.upstream import definition

ENTRY_POINTS = ("api", "gateway", "api", "gateway")
MAX_ROUNDS = 2000
_APPROVAL = re.compile(r"/approvals/([0-9a-f-]{36})/")
_TOOLS = [
    {"name": "read", "labels": ["private", "untrusted"]},
    {"name": "send", "labels": ["writes"]},
    {"name": "purge", "labels": ["writes"], "destructive": [{"severity": "irreversible", "says": "Purges it"}]},
    {"name": "count", "labels": []},
]


def policy_for(server):
    server.script(tools=[definition(tool["name"]) for tool in _TOOLS])
    profile = {"flow": "trifecta", "calls_per_minute": 1_000_000, "grants": [{"tools": "*", "level": "full"}]}
    return {
        "users": [{"name": "ada"}],
        "servers": [{"name": "lab", "command": server.command, "vetted": True, "tools": _TOOLS}],
        "profiles": [{"name": "all", **profile}],
        "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
    }


def rows(gate, statement):
    if url := gate.env.get("TRIGATE_DATABASE_URL"):
        connection = psycopg.connect(url)
    else:
        connection = sqlite3.connect(gate.state / "trigate.sqlite3")
    with closing(connection):
        return connection.execute(statement).fetchall()


def web_workers(gate):
    """The task worker is the child that leads a group of its own."""
    return [child for child in psutil.Process(gate.process.pid).children() if not _leads_group(child)]


def task_worker(gate):
    return next(filter(_leads_group, psutil.Process(gate.process.pid).children()), None)


def _leads_group(process):
    return os.getpgid(process.pid) == process.pid


def django_on(gate, script, **options):
    """Starts a script with the node's settings."""
    setup = "import governance.startup; governance.startup.open_database()\n"
    return subprocess.Popen([sys.executable, "-c", setup + script], env=gate.env, cwd=gate.home, **options)


def assert_tasks_run(gate):
    name = uuid.uuid4().hex
    script = f"from django_q.tasks import async_task; async_task('math.floor', 1.5, task_name='{name}')"
    assert django_on(gate, script).wait() == 0
    eventually(lambda: rows(gate, f"SELECT 1 FROM django_q_task WHERE name = '{name}' AND success"))


def tool_call(name, arguments):
    params = {"name": f"lab__{name}", "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


class Load:
    """Each round reads, has a purge approved once, and then races two copies of the purge."""

    def __init__(self, nodes, server):
        self.nodes, self.server = nodes, server
        self._key, self._token = nodes[0].key(), nodes[0].token()
        self.refusals, self.cut_off = [], []
        self.decisions, self.labelled, self.approved, self.ran = {}, [], [], []
        self._rounds = [0] * len(ENTRY_POINTS)
        self._over = threading.Event()
        # No connection is kept, so that any worker may take each request.
        limits = httpx.Limits(max_keepalive_connections=0)
        self._http = httpx.Client(timeout=60, trust_env=False, verify=False, limits=limits)
        self._threads = ThreadPoolExecutor(3 * len(ENTRY_POINTS))

    def start(self):
        self._agents = [self._threads.submit(self._work, number) for number in range(len(ENTRY_POINTS))]

    def stop(self):
        self._over.set()
        try:
            for agent in self._agents:
                agent.result()
        finally:
            self._threads.shutdown()
            self._http.close()

    def until(self, condition):
        eventually(lambda: condition() or any(agent.done() for agent in self._agents))
        for agent in filter(lambda agent: agent.done(), self._agents):
            agent.result()
        assert condition(), "the load ran out"

    def flows(self):
        """Waits until every agent has been through a whole round that began after this call."""
        before = list(self._rounds)
        self.until(lambda: all(now >= then + 2 for now, then in zip(self._rounds, before, strict=True)))

    def is_refused(self):
        """Waits until both doors have said 503."""
        before = len(self.refusals)
        self.until(lambda: {"/mcp", "/api/v1/decisions"} <= {path for path, _ in self.refusals[before:]})

    def _work(self, number):
        for _ in range(MAX_ROUNDS):
            if self._over.is_set():
                return
            if self._round(number):
                self._rounds[number] += 1
            else:
                time.sleep(0.1)

    def _round(self, number):
        mark = uuid.uuid4().hex
        if self._call(number, "read", mark) is not True:
            return False
        self.labelled.append(mark)
        approval = self._call(number, "purge", mark)
        assert approval is not True, "a purge ran with no approval"
        if not (approval and self._answer(number + 1, approval, "once")):
            return False
        self.approved.append(approval)
        outcomes = list(self._threads.map(lambda node: self._call(number, "purge", mark, node), (0, 1)))
        for again in outcomes:
            if isinstance(again, str):
                self._answer(number, again, "deny")
        return True in outcomes

    def _call(self, number, tool, mark, shift=0):
        """True if it ran, the approval's id if it was held, or else None."""
        node, arguments = number // 2 + shift, {"mark": mark}
        if ENTRY_POINTS[number] == "api":
            call = {"tool": f"lab/{tool}", "arguments": arguments, "conversation": mark}
            if not (decision := self._post(node, "/api/v1/decisions", call, self._key)):
                return None
            self.decisions[uuid.UUID(decision["id"])] = decision["outcome"]
            if decision["outcome"] != "allow":
                return decision["approval"]["id"]
            self.ran.append((tool, mark))
            return True
        if not (answer := self._post(node, "/mcp", tool_call(tool, arguments), self._key, mark)):
            return None
        if not answer["result"].get("isError"):
            return True
        held = _APPROVAL.search(answer["result"]["content"][0]["text"])
        return held and held[1]

    def _answer(self, node, approval, answer):
        return self._post(node, f"/api/v1/approvals/{approval}/answer", {"answer": answer}, self._token)

    def _post(self, node, path, body, secret, conversation=""):
        headers = {"Authorization": f"Bearer {secret}", "Accept": "application/json"}
        headers |= {"Trigate-Conversation": conversation} if conversation else {}
        try:
            response = self._http.post(self.nodes[node % len(self.nodes)].url + path, json=body, headers=headers)
        except (httpx.NetworkError, httpx.RemoteProtocolError) as error:
            self.cut_off.append(error)
            return None
        if response.status_code == 200:
            return response.json()
        assert response.status_code == 503, f"{path}: {response.status_code} {response.text}"
        assert "database is unavailable" in response.text, response.text
        self.refusals.append((path, response.json()))
        return None

    def audit(self, runs_before):
        gate = self.nodes[0]
        log = rows(gate, "SELECT id, tool, outcome, arguments FROM gate_decision")
        logged = {uuid.UUID(str(id)): outcome for id, _, outcome, _ in log}
        allows = Counter(
            (tool.removeprefix("lab/"), json.loads(arguments).get("mark"))
            for _, tool, outcome, arguments in log
            if outcome == "allow"
        )
        forwarded = [call["params"] for call in self.server.received("tools/call")[runs_before:]]
        runs = Counter([*self.ran, *((call["name"], call["arguments"].get("mark")) for call in forwarded)])
        states = {uuid.UUID(str(id)): state for id, state in rows(gate, "SELECT id, state FROM gate_approval")}

        assert self.ran and forwarded
        assert not runs - allows, "a call ran without a logged allow"
        assert self.decisions.items() <= logged.items(), "an answered decision is not in the log"
        assert all(count == 1 for (tool, _), count in allows.items() if tool == "purge"), "an approval was spent twice"
        assert {states[uuid.UUID(id)] for id in self.approved} <= {"approved", "spent"}, "an answer was lost"
        for mark in self.labelled:
            leak = gate.decide("lab/send", conversation=mark, attended=False)
            assert [finding["reason"] for finding in leak["findings"]] == ["trifecta"], "a label was lost"


@contextmanager
def under_load(nodes, server):
    """The body breaks something. Service must then return by itself, and the books must balance."""
    load, runs_before = Load(nodes, server), len(server.received("tools/call"))
    load.start()
    try:
        load.flows()
        yield load
        load.flows()
    finally:
        load.stop()
    load.audit(runs_before)
