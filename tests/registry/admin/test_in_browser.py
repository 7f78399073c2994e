import pytest
from playwright.sync_api import expect

from tests.support.accessibility import check_accessibility
from tests.support.browser import browser, page, windows  # noqa: F401
from tests.support.inbox import sign_in
from tests.support.live import LiveGate

pytestmark = [pytest.mark.live, pytest.mark.browser, pytest.mark.once]

SEND = {"name": "send", "labels": ["writes"], "destinations": ["to"]}
GRANTS = [{"tools": "desk/send", "level": "write"}, {"tools": "desk/*", "level": "read"}]
POLICY = {
    "users": [{"name": "ada", "superuser": True}, {"name": "ben"}],
    "servers": [{"name": "desk", "vetted": True, "tools": [SEND]}],
    "profiles": [{"name": "support", "approvers": ["ben"], "grants": GRANTS}, {"name": "old"}],
    "agents": [{"name": "bot", "owner": "ben", "profile": "support"}],
}


@pytest.fixture
def gate(page):  # noqa: F811
    with LiveGate(POLICY) as running:
        sign_in(page, running, "ada")
        yield running


def visit(tab, gate, model, name):
    tab.goto(f"{gate.url}/admin/{model}/")
    tab.locator("#result_list").get_by_role("link", name=name, exact=True).click()
    expect(tab.locator("[name=_opened]")).to_be_attached()


def save(tab):
    with tab.expect_navigation():
        tab.locator("[name=_continue]").click()


def test_a_form_that_was_opened_before_a_stop_does_not_undo_it(page, gate):  # noqa: F811
    other = page.context.new_page()
    for model, name, switch, is_on, box, text in [
        ("registry/server", "desk", "vetted", False, "description", "The help desk"),
        ("registry/tool", "desk/send", "is_active", False, "description", "Sends mail"),
        ("registry/profile", "old", "retired", True, "description", "First line"),
        ("auth/user", "ben", "is_active", False, "first_name", "Ben"),
    ]:
        visit(page, gate, model, name)
        other.goto(page.url)
        other.locator(f"#id_{switch}").set_checked(is_on)
        save(other)
        page.locator(f"#id_{box}").fill(text)
        save(page)

        expect(page.get_by_text("Changes made after you opened this page were kept")).to_be_visible()
        expect(page.locator(f"#id_{switch}")).to_be_checked(checked=is_on)
        expect(page.locator(f"#id_{box}")).to_have_value(text)

    expect(page.locator("#dependents")).to_contain_text("These are left with no active approver")
    expect(page.locator("#dependents").get_by_role("link")).to_have_text(["bot", "support"])
    check_accessibility(page, "person")


def test_a_profile_form_says_what_became_of_its_grants_and_keeps_what_was_typed(page, gate):  # noqa: F811
    visit(page, gate, "registry/profile", "support")
    gate.apply({"profiles": [{"name": "support", "description": "Theirs", "approvers": ["ada"], "grants": []}]})
    page.locator("#id_description").fill("Mine")
    page.locator("#id_grants-1-level").select_option("write")
    save(page)

    expect(page.get_by_text("Description was changed to “Theirs”")).to_be_visible()
    expect(page.get_by_text("The grant “desk/* read” was deleted after")).to_be_visible()
    expect(page.locator("#id_description")).to_have_value("Mine")
    expect(page.locator("#id_approvers")).to_have_values(["ada"])
    save(page)

    expect(page.get_by_text("was changed successfully")).to_be_visible()
    expect(page.locator("#id_description")).to_have_value("Mine")
    expect(page.locator("#id_grants-INITIAL_FORMS")).to_have_value("1")
    expect(page.locator("#id_grants-0-tools")).to_have_value("desk/*")
    expect(page.locator("#id_grants-0-level")).to_have_value("write")
