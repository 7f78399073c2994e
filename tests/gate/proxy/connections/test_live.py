from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.support.live import LiveGate, eventually
from tests.support.upstream import Scripted, definition

pytestmark = pytest.mark.live


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_workers_share_one_process_survive_its_holder_and_leave_no_orphan(tmp_path):
    with Scripted(tmp_path) as server:
        server.script(tools=[definition("count")])
        policy = {
            "users": [{"name": "ada"}],
            "servers": [
                {"name": "lab", "command": server.command, "vetted": True, "tools": [{"name": "count", "labels": []}]}
            ],
            "profiles": [{"name": "all", "grants": [{"tools": "*", "level": "full"}]}],
            "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
        }
        with LiveGate(policy, workers=2) as gate:
            headers = {"Authorization": f"Bearer {gate.key()}", "Accept": "application/json, text/event-stream"}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "lab__count"}}

            def count(_=None):
                # A new connection each time, so that either worker may take it.
                answer = httpx.post(
                    f"{gate.url}/mcp", json=call, headers=headers, timeout=60, trust_env=False, verify=False
                )
                return answer.json()["result"].get("count")

            with ThreadPoolExecutor(8) as callers:
                assert sorted(callers.map(count, range(24))) == list(range(1, 25))
            assert gate.key() not in (tmp_path / "journal").read_text()

            # The server's parent is its keeper.
            holder = psutil.Process(server.noted("pid")[-1]).parent().parent()
            assert holder in psutil.Process(gate.process.pid).children(recursive=True)
            holder.kill()
            eventually(lambda: has_ended(holder.pid) and has_ended(server.noted("pid")[-1]))
            server.script(tools=[definition("count")], stubborn=True)
            assert [count(), count(), count()] == [1, 2, 3]

            gate.stop(crash=True)
            eventually(lambda: all(map(has_ended, server.noted("pid"))), seconds=30)
