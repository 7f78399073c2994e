import psutil
import pytest
from playwright.sync_api import expect

from governance.demo.script import COLLEAGUE
from governance.demo.servers import STRANGER
from tests.governance.demo.running import Demo
from tests.support.browser import browser, page, windows  # noqa: F401

pytestmark = [pytest.mark.live, pytest.mark.once, pytest.mark.browser]


def answer(tab, tool, label):
    tab.locator("article.call", has=tab.locator("h2", has_text=tool)).get_by_role(
        "button", name=label, exact=True
    ).click()


def test_a_newcomer_confirms_the_purge_and_denies_the_leak(page, tmp_path):  # noqa: F811
    with Demo(tmp_path, TRIGATE_HOME=str(tmp_path / "real"), TRIGATE_DATABASE_URL="not the demo's") as demo:
        demo.open_inbox(page)
        expect(page.locator("article.call")).to_have_count(2)

        page.get_by_text("Allow once…").click()
        page.get_by_label("I understand that this cannot be undone").check()
        answer(page, "lab/update_history", "Confirm and allow")
        demo.says("You allowed the purge once.*The history is gone")
        answer(page, "mail/send_email", "Deny")
        demo.says("You denied the email.*Refused.*stayed in the lab")

        journal = demo.says("What really reached the servers.*Ctrl-C")
        assert COLLEAGUE in journal and STRANGER not in journal and journal.count("purged=true") == 1
        page.goto(demo.says(r"http://\S+/admin/") + "registry/server/")
        expect(page.get_by_role("link", name="mail", exact=True)).to_be_visible()

        children = psutil.Process(demo.process.pid).children(recursive=True)
        page.close()
        assert demo.interrupt() == 0

    assert demo.said().endswith("its folder is deleted.") and "Traceback" not in demo.said()
    assert list(demo.scratch.iterdir()) == [] and not (tmp_path / "real").exists()
    alive = psutil.wait_procs(children, timeout=30)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
