"""Schemathesis against the OpenAPI description. TRIGATE_TEST_EXAMPLES asks for a longer run."""

import os
import subprocess

import pytest

from tests.faults.crowd import POLICY
from tests.support.live import LiveGate
from tests.support.requirements import require_program

pytestmark = [pytest.mark.live, pytest.mark.once]

EXAMPLES = os.environ.get("TRIGATE_TEST_EXAMPLES", "")


@pytest.fixture(scope="module")
def gate():
    with LiveGate(POLICY) as gate:
        yield gate


@pytest.mark.timeout(1800 if EXAMPLES else 180)
@pytest.mark.parametrize("caller", ["agent", "person"])
def test_no_generated_request_gets_a_server_error(gate, caller):
    allowed, held = gate.decide("lab/read"), gate.decide("lab/purge")
    # Made-up ids would never get past a 404.
    (gate.home / "schemathesis.toml").write_text(
        f"""
        [[operations]]
        include-path-regex = "/decisions/"
        parameters = {{ id = "{allowed["id"]}" }}
        [[operations]]
        include-path-regex = "/approvals/"
        parameters = {{ id = "{held["approval"]["id"]}" }}
        """
    )
    command = [
        require_program("schemathesis"),
        "run",
        f"{gate.url}/api/openapi.json",
        f"--header=Authorization: Bearer {gate.key() if caller == 'agent' else gate.token()}",
        "--checks=not_a_server_error",
        f"--phases={'examples,coverage,fuzzing' if EXAMPLES else 'fuzzing'}",
        f"--max-examples={EXAMPLES or 8}",
        "--seed=1",
        "--generation-database=none",
        "--suppress-health-check=all",
        "--request-timeout=60",
    ]

    run = subprocess.run(command, env=gate.env, cwd=gate.home, capture_output=True, text=True)

    print(run.stdout)
    assert run.returncode == 0, run.stderr + gate.log()
    assert "Traceback" not in gate.log()
