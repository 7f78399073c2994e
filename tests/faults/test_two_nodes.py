"""Two `trigate serve` on one PostgreSQL and one Redis."""

import signal
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.load import assert_tasks_run, django_on, policy_for, rows, tool_call, under_load
from tests.faults.services import Redis, own_postgres
from tests.support.live import LiveGate, eventually

pytestmark = [pytest.mark.live, pytest.mark.postgres]


@pytest.fixture(scope="module")
def postgres():
    with own_postgres() as postgres:
        yield postgres


@pytest.fixture(scope="module")
def redis():
    with Redis() as redis:
        yield redis


@pytest.fixture(scope="module")
def nodes(server, postgres, redis):
    shared = {"TRIGATE_DATABASE_URL": postgres.url, "TRIGATE_REDIS_URL": redis.url}
    with LiveGate(policy_for(server), env=shared, migrated=False) as first:
        shared["TRIGATE_SECRET_KEY"] = (first.state / "secret.key").read_text().strip()
        shared["TRIGATE_ENCRYPTION_KEY"] = (first.state / "encryption.key").read_text().strip()
        with LiveGate({}, env=shared, migrated=False) as second:
            yield first, second


def held_on_one_and_answered_on_the_other(nodes, meanwhile=lambda: None):
    first, second = nodes
    mark, token = uuid.uuid4().hex, first.token()
    with ThreadPoolExecutor(1) as thread:
        held = thread.submit(first.decide, "lab/purge", {"mark": mark}, wait=50)
        [(approval,)] = eventually(lambda: rows(first, f"SELECT id FROM gate_approval WHERE arguments ~ '{mark}'"))
        meanwhile()
        assert not held.done()
        path = f"/api/v1/approvals/{approval}/answer"
        assert second.request("POST", path, {"answer": "once"}, token).status_code == 200
        return held.result()["outcome"], held.result()["reason"]


def test_a_call_held_on_one_node_resumes_when_answered_on_the_other(nodes):
    assert held_on_one_and_answered_on_the_other(nodes) == ("allow", "approved")


def test_three_increments_through_different_nodes_read_back_as_three(nodes):
    first, second = nodes

    answers = [node.request("POST", "/mcp", tool_call("count", {}), first.key()) for node in (first, second, first)]

    assert [answer.json()["result"]["count"] for answer in answers] == [1, 2, 3]


def test_a_schedule_that_both_nodes_find_due_runs_once(nodes):
    make = "from django_q.tasks import schedule\nfor n in range(6): schedule('math.floor', n, name=f'due {n}', "
    assert django_on(nodes[0], make + "schedule_type='D')").wait() == 0
    # A cluster looks at its schedules twice a minute. This has both nodes look now, together.
    look = "from django_q.scheduler import scheduler; print(flush=True); input(); scheduler()"
    lookers = [django_on(node, look, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for node in nodes]
    for looker in lookers:
        looker.stdout.readline()
    for looker in lookers:
        looker.stdin.write(b"\n")
    for looker in lookers:
        looker.communicate()
        assert looker.returncode == 0

    eventually(lambda: not rows(nodes[0], "SELECT 1 FROM django_q_ormq"))

    ran = rows(nodes[0], """SELECT "group" FROM django_q_task WHERE "group" ~ '^due' AND success""")
    assert sorted(ran) == [(f"due {n}",) for n in range(6)]


@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_without_redis_nothing_is_refused_and_it_is_taken_up_again(nodes, server, redis, fault):
    def everyone_says(words, times):
        return lambda: all(node.log().count(words) > before for node, before in zip(nodes, times, strict=True))

    losses = [node.log().count("Redis does not answer") for node in nodes]
    with under_load(nodes, server) as load:
        lose = redis.crash if fault == "killed" else lambda: redis.process.send_signal(signal.SIGSTOP)
        assert held_on_one_and_answered_on_the_other(nodes, lose) == ("allow", "approved")
        load.flows()
    eventually(everyone_says("Redis does not answer", losses))
    returns = [node.log().count("Redis answers again") for node in nodes]

    redis.start() if fault == "killed" else redis.process.send_signal(signal.SIGCONT)

    eventually(everyone_says("Redis answers again", returns))
    assert not load.refusals and not load.cut_off


def test_postgresql_crashes_and_comes_back(nodes, server, postgres):
    def outage():
        postgres.crash()
        load.is_refused()
        assert nodes[0].request("GET", "/healthz").status_code == 503
        postgres.start()

    with under_load(nodes, server) as load:
        assert held_on_one_and_answered_on_the_other(nodes, outage) == ("allow", "approved")

    assert not load.cut_off
    assert_tasks_run(nodes[0])


def test_one_node_is_killed_and_the_other_takes_over_its_server(nodes, server):
    first, second = nodes
    with under_load([first, second], server) as load:
        first.stop(crash=True)
        call = tool_call("read", {"mark": "alone"})
        eventually(lambda: not second.request("POST", "/mcp", call, first.key()).json()["result"].get("isError"))
        first.start()

    assert not load.refusals
