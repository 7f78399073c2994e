"""Latency, throughput and memory of a running gate. `make bench` runs it; see docs/performance.md."""

import argparse
import http.client
import itertools
import json
import statistics
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil

from tests.benchmarks import echo_server, stock_view
from tests.support.live import LiveGate, eventually, free_port
from tests.support.requirements import POSTGRES_URL

AGENTS = [f"bot{n}" for n in range(8)]
TOOLS = [
    {"name": "page", "labels": ["private", "untrusted"]},
    {"name": "staff", "labels": ["private"], "vouches": True},
    {"name": "send", "labels": ["writes"], "destinations": ["to"]},
]
POLICY = {
    "users": [{"name": "ada"}],
    "servers": [
        {"name": "lab", "vetted": True, "tools": TOOLS},
        {
            "name": "up",
            "vetted": True,
            "command": [sys.executable, echo_server.__file__],
            "tools": [{"name": "echo", "labels": []}],
        },
    ],
    "profiles": [{"name": "all", "calls_per_minute": 10**8, "grants": [{"tools": "*", "level": "full"}]}],
    "agents": [{"name": name, "owner": "ada", "profile": "all"} for name in AGENTS],
}


class Caller:
    """One kept connection. The standard library's client costs the machine least."""

    def __init__(self, port, key=""):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"} if key else {}
        self.conversation = uuid.uuid4().hex

    def post(self, path, body):
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        assert response.status == 200, answer
        return answer

    def allowed(self, tool, **arguments):
        decision = self.post(
            "/api/v1/decisions", {"tool": tool, "arguments": arguments, "conversation": self.conversation}
        )
        assert decision["outcome"] == "allow", decision
        return decision

    def prepared(self):
        """Leaves the conversation so that a send needs the whole flow rule, and passes."""
        self.allowed("lab/page")
        found = {"content": [{"type": "text", "text": "kim@example.com"}]}
        self.post(f"/api/v1/decisions/{self.allowed('lab/staff')['id']}/result", found)
        return self

    def decide(self):
        self.allowed("lab/send", to="kim@example.com", text=uuid.uuid4().hex)

    def call(self):
        params = {"name": "up__echo", "arguments": {"text": "hello"}}
        answer = self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        assert not answer["result"].get("isError"), answer


@contextmanager
def yardstick():
    port = free_port()
    with subprocess.Popen([sys.executable, stock_view.__file__, str(port)]) as process:

        def answers():
            with suppress(OSError):
                return Caller(port).post("/", {}) == {}

        try:
            eventually(answers)
            yield Caller(port)
        finally:
            process.terminate()


def report_latency(gate):
    caller = Caller(gate.port, gate.key(AGENTS[0])).prepared()
    with yardstick() as stock:
        arms = {"empty stock view": lambda: stock.post("/", {}), "decision": caller.decide, "gateway call": caller.call}
        samples = {name: [] for name in arms}
        # In turns, so that a busy moment of the machine falls on all alike.
        for _, (name, arm) in itertools.product(range(50), arms.items()):
            arm()
            for _ in range(20):
                start = time.perf_counter()
                arm()
                samples[name].append(1000 * (time.perf_counter() - start))
    unit = statistics.median(samples["empty stock view"])
    for name, times in samples.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        print(f"{name}: median {median:.2f} ms ({median / unit:.2f}x), 99th percentile {slow:.2f} ms")


def rate_of(gate, calls, *, through_gateway=False):
    callers = [Caller(gate.port, gate.key(name)).prepared() for name in AGENTS]

    def work(caller):
        for turn in range(calls // len(callers)):
            (caller.call if through_gateway and turn % 2 else caller.decide)()

    start = time.perf_counter()
    with ThreadPoolExecutor(len(callers)) as pool:
        list(pool.map(work, callers))
    return calls / (time.perf_counter() - start)


def serving_megabytes(gate):
    children = psutil.Process(gate.process.pid).children()
    serving = [each for each in children if any(link.laddr.port == gate.port for link in each.net_connections("tcp"))]
    return max(each.memory_info().rss for each in serving) / 10**6


def report_memory(gate, calls):
    rate_of(gate, 2000, through_gateway=True)
    sizes = [serving_megabytes(gate)]
    for _ in range(4):
        rate_of(gate, calls // 4, through_gateway=True)
        sizes.append(serving_megabytes(gate))
    shown = ", ".join(f"{size:.1f}" for size in sizes)
    print(f"resident memory over {calls:,} calls, half through the gateway: {shown} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--calls", type=int, default=100_000, help="over how many calls to watch memory; 0 leaves it out"
    )
    options = parser.parse_args()
    print("PostgreSQL" if POSTGRES_URL else "SQLite")
    with LiveGate(POLICY) as gate:
        report_latency(gate)
        print(f"1 worker: {rate_of(gate, 4000):.0f} decisions a second")
        if options.calls:
            report_memory(gate, options.calls)
        gate.stop()
        gate.workers = 2
        gate.start()
        print(f"2 workers: {rate_of(gate, 4000):.0f} decisions a second")


if __name__ == "__main__":
    main()
