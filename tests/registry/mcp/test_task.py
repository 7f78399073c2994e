import subprocess
import sys

import pytest
from django_q.models import OrmQ

from registry.models import ServerStatus
from registry.tasks import server_sync_queue, server_sync_task
from tests.support.live import LiveGate
from tests.support.registry import make_server
from tests.support.upstream import definition

ADD_AND_AWAIT = """
import sys, time
from governance.startup import open_database
open_database()
from django_q.models import Task
from registry.models import Server
from registry.tasks import server_sync_queue
server = Server.objects.create(name="lab", transport="stdio", command=sys.argv[1:])
server_sync_queue(server=server)
while not Task.objects.filter(group="sync lab").exists():
    time.sleep(0.05)
print(Task.objects.get(group="sync lab").result, server.status.state, *server.tools.all(), "mcp" in sys.modules)
"""


def test_a_sync_is_queued_after_the_commit_with_only_the_servers_id(server, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        server_sync_queue(server=server)
        assert ServerStatus.objects.get().state == "queued" and not OrmQ.objects.exists()

    task = OrmQ.objects.get().task
    assert (task["func"], task["args"], task["kwargs"]) == ("registry.tasks.server_sync_task", (server.pk,), {})


def test_nothing_is_queued_for_a_server_that_is_never_contacted(upstream, db, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        server_sync_queue(server=make_server("elsewhere"))
        server_sync_queue(server=make_server("old", retired=True, **upstream.fields))

    assert not OrmQ.objects.exists() and not ServerStatus.objects.exists()


def test_the_task_can_be_repeated_and_outlives_a_failing_or_deleted_server(server, upstream):
    upstream.script(tools=[definition("read")])
    assert [server_sync_task(server.pk), server_sync_task(server.pk)] == ["1 new", "no changes"]

    upstream.script(on={"tools/list": {"exit": 1}})
    assert "failed" in server_sync_task(server.pk)
    assert "deleted" in server_sync_task(server.pk + 1)


@pytest.mark.live
def test_the_worker_of_a_running_gate_syncs_a_server_and_only_it_loads_the_sdk(upstream):
    upstream.script(tools=[definition("read")])
    with LiveGate({}) as gate:
        command = [sys.executable, "-c", ADD_AND_AWAIT, *upstream.command]
        added = subprocess.run(command, env=gate.env, cwd=gate.home, capture_output=True, text=True, timeout=90)

        assert added.stdout == "1 new healthy lab/read False\n", added.stderr + gate.log()
