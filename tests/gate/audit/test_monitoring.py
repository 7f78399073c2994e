import asyncio
import json
import threading

import httpx
import psutil
import pytest
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from gate.audit.seals import log_seal
from governance import asgi
from governance.server import metrics, probes
from governance.state import migration
from tests.governance.state.support import POLICY
from tests.support.live import LiveGate, eventually

TOKEN = "a-token-for-the-scraper"


def samples(text):
    found = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in found}


def ask(path, token=None, method="GET"):
    """In this process, and by an address that Django would refuse as a host."""

    async def request():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(asgi.application), base_url="http://node-7") as http:
            return await http.request(method, path, headers={"Authorization": f"Bearer {token}"} if token else {})

    return asyncio.run(request())


def refuse():
    raise OperationalError("password authentication failed for user ada")


def test_metrics_are_off_until_a_token_is_set_and_then_need_it(settings, monkeypatch):
    monkeypatch.setattr(metrics, "database_gauges", refuse)
    assert ask("/metrics", TOKEN).status_code == 404
    settings.TRIGATE_METRICS_TOKEN = TOKEN

    assert [ask("/metrics", token).status_code for token in (None, "wrong", TOKEN)] == [401, 401, 200]
    assert samples(ask("/metrics", TOKEN).text)["trigate_database_up",] == 0


def test_without_a_database_a_process_is_alive_but_not_ready(monkeypatch):
    monkeypatch.setattr(migration, "applied_migrations", refuse)

    assert [ask(path).status_code for path in ("/livez", "/readyz")] == [200, 503]
    assert "ada" not in ask("/readyz").text
    assert ask("/livez", method="POST").status_code == 405


def test_a_database_that_hangs_or_is_newer_makes_a_process_unready(monkeypatch):
    monkeypatch.setattr(
        migration, "applied_migrations", lambda: migration.shipped_migrations() | {("gate", "9999_future")}
    )
    assert "newer Trigate" in ask("/readyz").json()["detail"]

    over = threading.Event()
    monkeypatch.setattr(probes, "DATABASE_SECONDS", 0.05)
    monkeypatch.setattr(probes, "_hindrance", lambda: over.wait(30))
    assert ask("/readyz").status_code == 503
    over.set()


def test_liveness_is_answered_while_every_page_thread_is_busy():
    over, threads = threading.Event(), asgi._pages.executor
    busy = [threads.submit(over.wait, 30) for _ in range(threads._max_workers)]

    assert ask("/livez").status_code == 200
    assert not any(each.done() for each in busy)
    over.set()


@pytest.mark.live
def test_counts_span_the_workers_and_outlive_them_and_the_log_is_json_without_secrets():
    env = {"TRIGATE_METRICS_TOKEN": TOKEN, "TRIGATE_LOG_FORMAT": "json", "TRIGATE_LOG_LEVEL": "debug"}
    with LiveGate(POLICY, workers=2, env=env) as gate:
        gate.http.headers["Connection"] = "close"

        def lines():
            return [json.loads(line) for line in gate.log().splitlines() if line.startswith("{")]

        gate.decide("lab/purge", {"id": "zebra"})
        [first] = [line for line in lines() if line["logger"] == "gate.decisions"]
        worker = psutil.Process(first["pid"])
        assert worker.ppid() == gate.process.pid
        worker.kill()
        eventually(lambda: "starting another" in gate.log())
        for number in range(10):
            gate.decide("lab/notes" if number % 2 else f"lab/zebra{number}")

        found = samples(gate.request("GET", "/metrics", secret=TOKEN).text)
        assert [gate.http.get(path).status_code for path in ("/livez", "/readyz", "/healthz")] == [200] * 3
        assert not any(secret in gate.log() for secret in ("zebra", gate.key(), TOKEN))

    assert {key[1:]: value for key, value in found.items() if key[0] == "trigate_decisions_total"} == {
        ("api", "ask", "destructive"): 1,
        ("api", "allow", "granted"): 5,
        ("api", "deny", "not_granted"): 5,
    }
    assert found["trigate_decision_seconds_count", "api"] == 11
    assert (found["trigate_approvals_pending",], found["trigate_servers_unhealthy",]) == (1, 0)
    assert (first["tool"], first["outcome"], first["level"]) == ("lab/purge", "ask", "info")


def test_the_gauges_follow_the_sealing(bot):
    def gauge(name):
        return samples(metrics.exposition(metrics.database_gauges()).decode())[f"trigate_{name}",]

    bot.decide("lab/notes")
    assert gauge("decisions_unsealed") == 1 and gauge("seal_lag_seconds") > 0

    log_seal()
    assert gauge("decisions_unsealed") == gauge("seal_lag_seconds") == 0
