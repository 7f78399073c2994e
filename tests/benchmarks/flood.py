"""How much one agent's flood slows another agent's decisions. Run it as `python -m tests.benchmarks.flood`."""

import http.client
import json
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.faults.crowd import POLICY
from tests.support.live import LiveGate

CONNECTIONS = 32
CALLS = 300


def ask(connection, key):
    connection.request(
        "POST", "/api/v1/decisions", json.dumps({"tool": "lab/read"}), {"Authorization": f"Bearer {key}"}
    )
    response = connection.getresponse()
    response.read()
    return response.status


def connect(gate):
    return closing(http.client.HTTPConnection("127.0.0.1", gate.port, timeout=60))


def median_milliseconds(gate):
    times = []
    with connect(gate) as connection:
        for _ in range(CALLS):
            began = time.perf_counter()
            assert ask(connection, gate.key()) == 200
            times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def during_flood(gate, key):
    over = threading.Event()

    def flood():
        with connect(gate) as connection:
            return Counter(ask(connection, key) for _ in iter(over.is_set, True))

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        floods = [threads.submit(flood) for _ in range(CONNECTIONS)]
        try:
            median = median_milliseconds(gate)
        finally:
            over.set()
    return median, sum((each.result() for each in floods), Counter())


if __name__ == "__main__":
    with LiveGate(POLICY) as gate:
        median_milliseconds(gate)
        for name, key in {"past its rate": gate.key("flood"), "with no valid key": "wrong"}.items():
            quiet = median_milliseconds(gate)
            median, statuses = during_flood(gate, key)
            print(f"Alone {quiet:.1f} ms; beside a flood {name} {median:.1f} ms. The flood got {dict(statuses)}.")
