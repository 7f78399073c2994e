import pytest
from playwright.sync_api import expect

from tests.entry_points.clients import Api, Authzen, Gateway, Hook
from tests.gate.services.support import POLICY
from tests.support.accessibility import check_accessibility
from tests.support.browser import browser, page, windows  # noqa: F401
from tests.support.inbox import sign_in
from tests.support.live import LiveGate
from tests.support.upstream import Scripted, definition

pytestmark = pytest.mark.live


@pytest.mark.once
def test_the_commands_stop_and_resume_every_entry_point(tmp_path):
    with Scripted(tmp_path, "http") as lab:
        lab.script(tools=[definition("notes")])
        server = {"name": "lab", "url": lab.url, "vetted": True, "tools": [{"name": "notes", "labels": ["private"]}]}
        with LiveGate(POLICY | {"servers": [server]}) as gate:
            doors = [door(gate, "bot") for door in (Api, Authzen, Gateway, Hook)]
            for mistake, said in (
                ("freeze tool lab/note", "lab/notes"),
                ("freeze server", "name"),
                ("thaw all", "no freeze"),
            ):
                failed = gate.attempt(*mistake.split())
                assert (failed.returncode, said in failed.stderr) == (1, True)

            gate.run("freeze", "tool", "lab/notes", "--why", "A drill")
            assert all(not allowed and "frozen" in said for allowed, said in (door.call("notes", {}) for door in doors))

            assert "Nothing is frozen" in gate.run("thaw", "tool", "lab/notes")
            assert all(door.call("notes", {})[0] for door in doors)


def test_a_backup_holds_its_freezes_and_restoring_one_lifts_none():
    with LiveGate(POLICY) as gate:
        gate.key()
        gate.run("freeze", "server", "hub")
        gate.run("backup", gate.home / "a.backup")
        gate.run("thaw", "server", "hub")
        gate.run("freeze", "server", "lab")

        gate.run("restore", gate.home / "a.backup", "--force")

        assert [gate.decide(tool)["reason"] for tool in ("lab/notes", "hub/wipe")] == ["frozen", "frozen"]


@pytest.mark.browser
@pytest.mark.once
def test_an_administrator_freezes_sees_the_banner_and_thaws(page):  # noqa: F811
    with LiveGate(POLICY | {"users": [{"name": "ada", "superuser": True}, {"name": "ben"}]}) as gate:
        sign_in(page, gate, "ada")
        page.goto(f"{gate.url}/admin/registry/server/")
        page.get_by_role("link", name="lab", exact=True).click()
        page.get_by_role("button", name="Freeze").click()
        page.get_by_label("Why").fill("It sends our notes elsewhere")
        check_accessibility(page, "freeze")
        page.get_by_role("button", name="Freeze").click()

        expect(page.locator("#freezes")).to_contain_text("the server lab (It sends our notes elsewhere)")
        assert gate.decide("lab/notes")["reason"] == "frozen"
        check_accessibility(page, "frozen-server")
        page.goto(f"{gate.url}/approvals/")
        check_accessibility(page, "frozen-inbox")
        page.get_by_role("link", name="See the freezes").click()
        check_accessibility(page, "freezes")
        page.get_by_role("button", name="Freeze everything").click()
        page.get_by_role("button", name="Thaw the server lab").click()
        assert gate.decide("lab/notes")["reason"] == "frozen"
        page.get_by_role("button", name="Thaw everything").click()

        expect(page.get_by_text("Thawed everything.")).to_be_visible()
        assert gate.decide("lab/notes")["outcome"] == "allow"
        page.goto(f"{gate.url}/admin/")
        expect(page.locator("#freezes")).to_have_count(0)
