"""Times every admin page and the inbox with 5,000 tools, 200 agents and a million decisions.

    python -m tests.benchmarks.pages FOLDER [--database URL] [--only TEXT]

The folder is a scratch TRIGATE_HOME. The rows are made on the first run and kept; with --database, in that empty
PostgreSQL database, whose server must run on this machine for its CPU time to be counted.
"""

import argparse
import os
import statistics
import sys
import time
from contextlib import suppress

import psutil

LIMIT_MS = 500
LOG_QUERIES = [
    "outcome=deny",
    "reason=secret_flow",
    "agent=agent50",
    "agent=agent0&reason=secret_flow",
    "tool=s7/*&door=api",
    "since=30d&until=29d",
    "since=59d&outcome=ask",
    "q=nowhere",
    "q=leak+s1",
    "conversation=1&outcome=deny",
    "before=400000",
]


def addresses(user):
    from django.conf import settings
    from django.urls import reverse

    from gate.access import approvals_viewable
    from registry.admin.site import site

    links = [str(item["link"]) for group in settings.UNFOLD["SIDEBAR"]["navigation"] for item in group["items"]]
    yield from (link for link in links if not link.startswith("/api/"))
    yield f"/approvals/{approvals_viewable(user).latest('created_at').pk}/"
    yield reverse("admin:registry_tool_review")
    yield from (f"{reverse('admin:gate_decision_changelist')}?{query}" for query in LOG_QUERIES)
    yield f"{reverse('admin:gate_approval_changelist')}?state=expired"
    for model, page in site._registry.items():
        route = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        if page.search_fields:
            yield f"{reverse(f'{route}_changelist')}?q=7"
        yield reverse(f"{route}_add")
        rows = (page.viewable(user) if hasattr(page, "viewable") else model.objects).order_by("pk")
        if first := rows.first():
            yield from (reverse(f"{route}_{view}", args=[first.pk]) for view in ("change", "history"))
            yield reverse(f"{route}_delete", args=[rows.last().pk])


def cpu_clock():
    """Seconds that this process and its database server have worked."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time
    with connection.cursor() as cursor:
        # Workers would be further processes, whose time would go uncounted.
        cursor.execute("SET max_parallel_workers_per_gather = 0")
    server = psutil.Process(connection.connection.info.backend_pid)
    return lambda: time.process_time() + sum(server.cpu_times()[:2])


def measure(client, address, clock, repeats):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        status = client.get(address).status_code
    if status in (302, 403, 404):
        return None
    assert status == 200, f"{address} answered {status}"
    count, times = len(queries), []
    for _ in range(repeats):
        began = clock()
        client.get(address)
        times.append((clock() - began) * 1000)
    return statistics.median(times), count


def prepare():
    from governance.startup import open_database

    open_database()
    from django.db import connection

    from gate.models import Decision
    from gate.services.daily_counts import daily_counts_update
    from tests.benchmarks.large_install import fill

    if not Decision.objects.exists():
        fill()
        if connection.vendor == "postgresql":
            # As autovacuum would have by now.
            connection.cursor().execute("VACUUM ANALYZE")
    daily_counts_update()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--database", default="")
    parser.add_argument("--only", default="", help="time only the addresses that hold this text")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    os.environ.update(TRIGATE_HOME=options.folder, TRIGATE_DATABASE_URL=options.database)
    prepare()
    from django.contrib.auth.models import User
    from django.test import Client

    clock, slowest = cpu_clock(), 0
    for name in ("root", "person0"):
        user, client, results = User.objects.get(username=name), Client(SERVER_NAME="localhost"), []
        client.force_login(user)
        for address in addresses(user):
            if options.only in address and (result := measure(client, address, clock, options.repeats)):
                print(f"{name:8} {result[0]:6.0f} ms {result[1]:4} queries  {address}", flush=True)
                results.append(result[0])
        with suppress(statistics.StatisticsError):
            print(
                f"{name}: {len(results)} pages, median {statistics.median(results):.0f} ms, most {max(results):.0f} ms"
            )
        slowest = max([slowest, *results])
    return slowest >= LIMIT_MS


if __name__ == "__main__":
    sys.exit(main())
