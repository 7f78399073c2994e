import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import check_accessibility
from tests.support.inbox import sign_in
from tests.support.live import LiveGate
from tests.support.upstream import Scripted, definition

pytestmark = [pytest.mark.live, pytest.mark.browser, pytest.mark.once]

READ = definition("read_inbox", description="Reads the user's email.")
SEND = definition("send_email", description="Sends an email.")
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def gate():
    with LiveGate({}) as gate:
        yield gate


def test_a_pasted_config_becomes_a_working_command_in_three_screens(page, gate, tmp_path):
    with Scripted(tmp_path) as mail:
        mail.script(tools=[READ, SEND])
        sign_in(page, gate)
        page.goto(f"{gate.url}/admin/registry/server/import/")

        page.get_by_label("Paste a config").fill(json.dumps({"mail": {"command": mail.command}}))
        page.get_by_role("button", name="Import and start").click(timeout=PATIENCE_MS)

        expect(page.get_by_text("2 to activate")).to_be_visible(timeout=PATIENCE_MS)
        page.get_by_label("Claude Code").check()
        page.get_by_text("2 to activate").click()
        check_accessibility(page, "connect")
        page.get_by_role("button", name="Vet, grant and issue a key").dblclick(delay=50, timeout=PATIENCE_MS)

        command, key = page.inner_text("#command", timeout=PATIENCE_MS), page.inner_text("#secret")
        subprocess.run(["sh", "-c", command], env=gate.env, cwd=gate.home, check=True, capture_output=True)

    assert "hook claude-code" in (gate.home / ".claude/settings.json").read_text()
    for tool, arguments in {"mail/read_inbox": {}, "claude-code/Bash": {"command": "ls"}}.items():
        call = {"tool": tool, "arguments": arguments, "conversation": "first"}
        assert gate.request("POST", "/api/v1/decisions", call, key).json()["outcome"] == "allow"
    page.reload()
    assert key not in page.content()


def test_review_keeps_its_ticks_across_back_unless_the_definition_has_changed(page, gate, tmp_path):
    with Scripted(tmp_path) as desk:
        desk.script(tools=[READ, SEND])
        gate.apply({"servers": [{"name": "desk", "command": desk.command}]})
        gate.run("sync", "desk")
        sign_in(page, gate)
        page.goto(f"{gate.url}/admin/registry/tool/review/?name=desk")
        read, send = (page.get_by_role("group", name=f"desk/{each['name']}") for each in (READ, SEND))
        read.get_by_label("secret", exact=True).check()
        page.get_by_role("button", name="Accept 2 suggestions").click()

        read.get_by_role("link", name="desk/read_inbox").click()
        desk.script(tools=[READ, SEND | {"title": "Later"}])
        gate.run("sync", "desk")
        page.go_back()

    expect(page.get_by_text("1 of 2 decided")).to_be_visible()
    expect(read.get_by_label("secret", exact=True)).to_be_checked()
    expect(send.get_by_label("Activate", exact=True)).not_to_be_checked()
