"""Faults on one machine, with SQLite."""

import os
import resource
import signal

import pytest

from tests.faults.load import assert_tasks_run, policy_for, task_worker, under_load, web_workers
from tests.support.live import LiveGate, eventually
from tests.support.requirements import require

pytestmark = [pytest.mark.live, pytest.mark.once]


@pytest.fixture(scope="module")
def gate(server):
    with LiveGate(policy_for(server), workers=2, env={"TRIGATE_DATABASE_URL": ""}) as gate:
        yield gate


def test_a_full_disk_refuses_every_call_until_there_is_room_again(gate, server):
    require(hasattr(resource, "prlimit"), "needs prlimit")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    with under_load([gate], server) as load:
        workers = web_workers(gate)
        try:
            # From here no write to any file succeeds, be it the database or the log.
            for worker in workers:
                resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
            load.is_refused()
        finally:
            for worker in workers:
                resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, usual)

    assert not load.cut_off


def test_each_web_worker_is_killed_in_turn(gate, server):
    with under_load([gate], server) as load:
        for worker in web_workers(gate):
            worker.kill()
            load.flows()

    eventually(lambda: len(web_workers(gate)) == 2)


def test_no_decision_needs_the_task_worker_and_it_is_replaced(gate, server):
    with under_load([gate], server) as load:
        group = task_worker(gate).pid
        os.killpg(group, signal.SIGKILL)
        assert_tasks_run(gate)

    assert task_worker(gate).pid != group
    assert not load.refusals and not load.cut_off


def test_everything_is_killed_and_started_again(gate, server):
    with under_load([gate], server) as load:
        os.killpg(task_worker(gate).pid, signal.SIGKILL)
        gate.stop(crash=True)
        load.until(lambda: load.cut_off)
        gate.start()
