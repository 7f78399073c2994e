from types import SimpleNamespace

import pytest

from tests.governance.state.support import AWKWARD, POLICY
from tests.support.live import LiveGate


@pytest.fixture(scope="package")
def source():
    """A running install with something of everything in it, and a backup taken from it."""
    with LiveGate(POLICY) as gate:
        prompt = {"conversation": "c1", "text": "Write to kim@example.net"}
        assert gate.request("POST", "/api/v1/prompts", prompt, gate.key()).is_success
        gate.decide("lab/notes", AWKWARD, "c1")
        page = gate.decide("lab/web", {}, "c1")
        result = {"content": [{"type": "text", "text": "Write to eve@example.net"}]}
        assert gate.request("POST", f"/api/v1/decisions/{page['id']}/result", result, gate.key()).is_success
        held, approved = gate.decide("lab/purge", {"id": 1}, "c1"), gate.decide("lab/purge", {"id": 2}, "c1")
        assert gate.answer(approved, "once") == 200
        (gate.state / "catalog").mkdir()
        (gate.state / "catalog" / "notes.txt").write_text("ours")
        path = gate.home / "first.backup"
        printed = gate.run("backup", path)
        yield SimpleNamespace(gate=gate, path=path, held=held, printed=printed)
