"""Seals, verifies, backs up and restores a long log: `python -m tests.benchmarks.large_log [DECISIONS]`.

It uses PostgreSQL if TRIGATE_TEST_DATABASE_URL is set.
"""

import os
import subprocess
import sys
import time

from tests.governance.state.support import POLICY, empty_install
from tests.support.live import LiveGate

# Copies the one real decision, with ids of their own.
FILL = """
import sys, timeit
import governance.startup as startup
startup.open_database()
from django.db import connection
from gate.audit.counters import decision_count
from gate.models import Decision
decision = Decision.objects.get()
print(f"counting a decision: {min(timeit.repeat(lambda: decision_count(decision), number=1000)) * 1000:.1f} µs")
columns = ", ".join(f'"{f.column}"' for f in Decision._meta.concrete_fields if f.name not in ("id", "sequence"))
id = "printf('%032x', n)" if connection.vendor == "sqlite" else "lpad(to_hex(n), 32, '0')::uuid"
connection.cursor().execute(
    f"WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {int(sys.argv[1]) - 1}) "
    f"INSERT INTO gate_decision (id, {columns}) SELECT {id}, {columns} FROM up, gate_decision"
)
"""


def measure(title, gate, *words):
    started = time.monotonic()
    process = subprocess.Popen([*gate.command, *map(str, words)], env=gate.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = f"{time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    print(f"{title}: {seconds}, {megabytes:.0f} MB", flush=True)


def main(decisions):
    with LiveGate(POLICY) as gate, empty_install() as other:
        gate.decide("lab/notes", {"path": "/srv/work/reports/quarterly.md", "text": "word " * 30})
        gate.stop()
        subprocess.run([sys.executable, "-c", FILL, decisions], env=gate.env, check=True)
        measure("seal", gate, "audit", "verify")
        measure("verify", gate, "audit", "verify")
        measure("backup", gate, "backup", gate.home / "large.backup")
        measure("restore", other, "restore", gate.home / "large.backup")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "1000000")
