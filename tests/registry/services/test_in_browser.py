"""What is ticked on the review page is what is stored, whichever button is pressed."""

import json

import pytest
from playwright.sync_api import expect

from registry.models.tools import fingerprint_of
from tests.registry.services.support import tool
from tests.support.accessibility import check_accessibility
from tests.support.browser import browser, page, windows  # noqa: F401
from tests.support.inbox import sign_in
from tests.support.live import LiveGate
from tests.support.upstream import Scripted

pytestmark = [pytest.mark.live, pytest.mark.browser, pytest.mark.once]

KNOWN = [tool(name, "Reads a note.") for name in ("one", "two", "three")]
SEND = tool("send_email", "Sends an email.", "to", "body")
DELETE = tool("delete_file", "Permanently deletes a file.", "path")


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    catalog = tmp_path_factory.mktemp("catalog")
    entry = {
        "version": 1,
        "tools": [{"name": each["name"], "labels": ["private", "untrusted"]} for each in KNOWN],
        "fingerprints": {each["name"]: fingerprint_of(each) for each in KNOWN},
    }
    (catalog / "notes.json").write_text(json.dumps(entry))
    with LiveGate({}, env={"TRIGATE_CATALOG_DIR": str(catalog)}) as gate:
        yield gate


@pytest.fixture
def review(gate, page, tmp_path):  # noqa: F811
    def open_review(name, *tools, **settings):
        with Scripted(tmp_path / name) as server:
            server.script(tools=list(tools))
            gate.apply({"servers": [{"name": name, "command": server.command, **settings}]})
            gate.run("sync", name)
        sign_in(page, gate)
        page.goto(f"{gate.url}/admin/registry/server/?q={name}")
        number = page.locator("#result_list").get_by_role("link", name=name).get_attribute("href").split("/")[4]
        return ReviewTab(page, f"{gate.url}/admin/registry/tool/review/?server={number}", name)

    return open_review


class ReviewTab:
    def __init__(self, tab, address, server):
        self.tab, self.address, self.server = tab, address, server
        tab.goto(address)

    def row(self, name):
        return self.tab.get_by_role("group", name=f"{self.server}/{name}", exact=True)

    def box(self, name, label):
        return self.row(name).get_by_role("checkbox", name=label, exact=label.islower())

    def press(self, button, says):
        self.tab.get_by_role("button", name=button).click()
        expect(self.tab.get_by_text(says)).to_be_visible()
        self.tab.goto(self.address)

    def state(self, name):
        return self.row(name).get_attribute("data-state")


def test_the_catalogs_button_keeps_what_was_just_chosen(review):
    shown = review("notes", *KNOWN)
    shown.box("one", "Reject").check()
    shown.box("two", "untrusted").uncheck()
    check_accessibility(shown.tab, "review-catalog")

    shown.press("Use the catalog’s settings", "1 set up, 2 left as people set them")

    assert [shown.state(name) for name in ("one", "two", "three")] == ["rejected", "new", "active"]
    expect(shown.box("two", "untrusted")).not_to_be_checked()


def test_the_answer_about_who_sees_a_server_is_saved_with_the_review(review):
    shown = review(
        "wiki", SEND, tool("add_page", "Adds a page.", "text"), tool("run", "Runs a shell command.", "command")
    )
    answer = shown.tab.get_by_role("radio", name="Only people in the organization")
    answer.check()
    shown.tab.get_by_role("button", name="Accept 3 suggestions").click()
    check_accessibility(shown.tab, "review-audience")

    shown.press("Save the review", "now holds for 1 tool")

    expect(answer).to_be_checked()


def test_a_rejection_keeps_the_labels_set_beside_it(review):
    shown = review("mail", SEND)
    shown.box("send_email", "privileged").check()
    shown.box("send_email", "Reject").check()

    shown.press("Save the review", "Rejected 1 tool")

    assert shown.state("send_email") == "rejected"
    expect(shown.box("send_email", "privileged")).to_be_checked()


def test_an_unticked_suggestion_stays_unticked(review):
    shown = review("disk", SEND, DELETE)
    for label in shown.row("send_email").locator('[name$="-labels"]').all():
        label.uncheck()
    shown.box("delete_file", "Touches path").uncheck()

    shown.press("Save the review", "2 tools")

    expect(shown.row("send_email").locator('[name$="-labels"]:checked')).to_have_count(0)
    expect(shown.box("delete_file", "Touches path")).not_to_be_checked()
    expect(shown.box("delete_file", "Destructive")).to_be_checked()
    shown.box("delete_file", "Activate").check()
    shown.press("Save the review", "Activated 1 tool")
    expect(shown.row("delete_file")).to_contain_text("No target covers path")


def test_a_setting_that_names_no_argument_is_pointed_out(review, gate):
    shown = review("post", SEND, tools=[{"name": "send_email", "labels": ["writes"], "destinations": ["too"]}])

    expect(shown.row("send_email")).to_contain_text("Did you mean to?")
    check_accessibility(shown.tab, "review-fault")

    gate.apply(
        {"profiles": [{"name": "p", "grants": [{"tools": "post/*", "level": "read", "scope": {"path": ["/a/*"]}}]}]}
    )
    shown.tab.goto(f"{gate.url}/admin/registry/profile/1/change/")
    expect(shown.tab.get_by_text("is read without wildcards")).to_be_visible()
    check_accessibility(shown.tab, "grant-warning")
