import socket

import pytest

from governance.asgi import _entry_points
from governance.server.probes import PROBES
from tests.faults.crowd import POLICY
from tests.support.live import LiveGate

pytestmark = [pytest.mark.live, pytest.mark.once]

ROUTES = [
    *sorted(_entry_points.keys() - PROBES.keys()),
    "/api/v1/prompts",
    "/api/v1/hooks/codex/result",
    "/healthz",
    "/admin/",
]
TOKEN = "a-token-for-the-scraper"


@pytest.fixture(scope="module")
def gate():
    with LiveGate(POLICY, env={"TRIGATE_ALLOWED_HOSTS": "gate.example", "TRIGATE_METRICS_TOKEN": TOKEN}) as gate:
        yield gate


def post(gate, path, host):
    return gate.http.post(
        path, json={"tool": "lab/read"}, headers={"Host": host, "Authorization": f"Bearer {gate.key()}"}
    )


@pytest.mark.parametrize("path", ROUTES)
def test_no_route_answers_to_a_name_that_is_not_the_gates(gate, path):
    for host in ("other.invalid", "localhost.other.invalid", "localhost@other.invalid", ""):
        refusal = post(gate, path, host)

        assert refusal.status_code == 400
        assert "TRIGATE_ALLOWED_HOSTS" in refusal.text or "text/html" in refusal.headers["Content-Type"]
    assert post(gate, path, "gate.example").text != refusal.text


@pytest.mark.parametrize("host", ["localhost", "[::1]:8000", "Gate.Example:8443"])
def test_the_gates_own_names_are_served(gate, host):
    assert post(gate, "/api/v1/decisions", host).json()["outcome"] == "allow"


@pytest.mark.parametrize("path", PROBES)
def test_a_probe_may_ask_by_any_name(gate, path):
    assert (
        gate.http.get(path, headers={"Host": "node-7.invalid", "Authorization": f"Bearer {TOKEN}"}).status_code == 200
    )


@pytest.mark.parametrize(("host", "status"), [("gate.example", b"101"), ("other.invalid", b"403")])
def test_the_socket_opens_only_for_a_page_under_one_of_the_gates_names(gate, host, status):
    upgrade = (
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}=="
    )
    with socket.create_connection(("127.0.0.1", gate.port), timeout=60) as client:
        client.sendall(
            f"GET /ws/approvals HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n{upgrade}\r\n\r\n".encode()
        )

        assert client.recv(4096).split()[1] == status
