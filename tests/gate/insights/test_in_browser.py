import pytest
from playwright.sync_api import expect

from tests.support.accessibility import check_accessibility
from tests.support.browser import browser, page, windows  # noqa: F401
from tests.support.inbox import sign_in
from tests.support.live import LiveGate

pytestmark = [pytest.mark.live, pytest.mark.browser, pytest.mark.once]

TOOLS = {
    "customers": {"labels": ["private"], "vouches": True},
    "inbox": {"labels": ["private", "untrusted"]},
    "fetch": {"labels": ["untrusted", "fetches"], "destinations": ["url"]},
    "send": {"labels": ["writes"], "destinations": ["to"]},
}
GRANTS = [{"tools": f"desk/{name}", "level": "write"} for name in TOOLS]
LAPSED = {"tool": "desk/send", "parties": ["old@vendor.test"], "expires": "2020-01-01T00:00:00Z"}
POLICY = {
    "version": 1,
    "users": [{"name": "ada", "superuser": True}],
    "servers": [{"name": "desk", "vetted": True, "tools": [{"name": name, **tool} for name, tool in TOOLS.items()]}],
    "profiles": [
        {"name": "support", "insiders": ["*@example.org"], "grants": GRANTS, "exceptions": [LAPSED]},
        {"name": "pilot", "monitor": True, "grants": [{"tools": "*", "level": "full"}]},
        {"name": "reader", "grants": [{"tools": "*", "level": "read"}]},
    ],
    "agents": [
        {"name": "helpdesk", "owner": "ada", "profile": "support"},
        {"name": "canary", "owner": "ada", "profile": "pilot"},
    ],
}


def test_an_administrator_sees_exposure_tries_a_call_previews_a_change_and_applies_a_proposal(page):  # noqa: F811
    with LiveGate(POLICY) as gate:

        def call(tool, **arguments):
            return gate.decide(f"desk/{tool}", arguments, "ticket 41", "helpdesk")

        call("inbox")
        for number, party in enumerate(
            ["bob@vendor.test"] * 3 + [f"{name}@branch.test" for name in ("al", "bo", "cy")]
        ):
            gate.answer(call("send", to=party, subject=number), "once")
        sign_in(page, gate, "ada")

        page.goto(f"{gate.url}/admin/exposure/")
        check_accessibility(page, "exposure")
        page.get_by_role("link", name="support", exact=True).click()
        expect(page.get_by_text("Remove 2 grants to take away the private leg")).to_be_visible()
        check_accessibility(page, "exposure-profile")

        page.get_by_role("link", name="Change the profile").click()
        page.locator("#id_insiders").fill("*@branch.test")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_contain_text("3 of 7 recent decisions would flip")
        expect(page.locator("#id_insiders")).to_have_value("*@branch.test")
        check_accessibility(page, "preview")

        page.goto(f"{gate.url}/admin/what-if/")
        page.locator("#id_agent").select_option(label="helpdesk")
        page.locator("#id_conversation").select_option(label="ticket 41 (private, untrusted)")
        page.locator("#id_tool").fill("desk/send")
        page.locator("#id_arguments").fill('{"to": "eve@evil.test"}')
        page.get_by_role("button", name="Try the call").click()
        expect(page.locator("#verdict")).to_contain_text("It would be held")
        check_accessibility(page, "what-if")

        page.goto(f"{gate.url}/admin/learning/")
        check_accessibility(page, "learning")
        page.get_by_role("button", name="Add the insider").click()
        expect(page.get_by_text("Added *@branch.test to the insiders of support.")).to_be_visible()
        assert call("send", to="di@branch.test")["outcome"] == "allow"
