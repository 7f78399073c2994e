import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import Windows
from tests.support.inbox import POLICY, RECORD_NOTIFICATIONS, open_inbox, sign_in, tainted_conversation
from tests.support.live import LiveGate

pytestmark = [pytest.mark.live, pytest.mark.browser]


@pytest.fixture(scope="module")
def gate(browser):
    with LiveGate(POLICY, workers=2) as gate:
        yield gate


@pytest.fixture(scope="module")
def adas_cookies(browser, gate):
    windows = Windows(browser)
    page = windows.open()
    sign_in(page, gate, "ada")
    cookies = page.context.storage_state()
    assert windows.close() == []
    return cookies


@pytest.fixture
def tab(gate, windows, adas_cookies):
    """Opens tabs as ada, and afterwards denies whatever still waits."""

    def tab(**options):
        page = windows.open(storage_state=adas_cookies, **options)
        page.context.add_init_script(RECORD_NOTIFICATIONS)
        return page

    yield tab
    for approval in gate.request("GET", "/api/v1/approvals", secret=gate.token()).json()["results"]:
        if approval["state"] == "pending":
            gate.answer({"approval": approval}, "deny")


def card(page, decision):
    return page.locator(f"#call-{decision['approval']['id']}")


def purge(gate, name="h1"):
    return gate.decide("lab/purge", {"id": name})


def test_a_held_call_arrives_is_announced_once_and_runs_when_allowed(gate, tab):
    page = open_inbox(tab(permissions=["notifications"]), gate)
    other = open_inbox(page.context.new_page(), gate)
    call = ("lab/send", {"to": "eve@example.com", "body": "<b>pay\u200broll</b>"}, tainted_conversation(gate))

    held = gate.decide(*call)

    for each in (page, other):
        expect(each).to_have_title("(1) Approvals · Trigate")
        expect(card(each, held)).to_contain_text("<b>pay⟨U+200B⟩roll</b>")
    expect(card(page, held)).to_contain_text(re.compile(r"lab/search.*salaries.*lab/inbox.*unread", re.S))
    [notification] = page.evaluate("notified") + other.evaluate("notified")
    assert (notification["title"], notification["body"]) == ("bot waits for your answer", "It wants to call lab/send.")

    card(page, held).get_by_role("button", name="Allow once").click()

    expect(card(other, held)).to_contain_text("Allowed once by ada")
    expect(other).to_have_title("Approvals · Trigate")
    assert gate.decide(*call)["reason"] == "approved"


def test_the_next_tab_takes_over_announcing_and_the_switch_stops_it(gate, tab):
    first = open_inbox(tab(permissions=["notifications"]), gate)
    page = open_inbox(first.context.new_page(), gate)
    purge(gate)
    expect(first).to_have_title(re.compile(r"\(1\)"))
    first.close()

    second = purge(gate)
    page.wait_for_function("() => notified.length")
    page.get_by_role("button", name="Turn off notifications").click()
    expect(card(page, purge(gate))).to_be_visible()

    assert [each["tag"] for each in page.evaluate("notified")] == [second["approval"]["id"]]
    expect(page.get_by_role("button", name="Turn on notifications")).to_be_enabled()


def test_live_changes_move_no_button_and_take_no_focus(gate, tab):
    page = tab(viewport={"width": 1280, "height": 2000})
    above, mine = purge(gate), purge(gate)
    button = card(open_inbox(page, gate), mine).get_by_role("button", name="Deny")
    button.focus()
    place = button.bounding_box()

    gate.answer(above, "deny")
    expect(card(page, purge(gate))).to_be_visible()
    expect(card(page, above)).to_contain_text("Denied by ada")

    assert button.bounding_box() == place
    expect(button).to_be_focused()
    page.keyboard.press("Enter")
    expect(card(page, mine).locator(".outcome")).to_be_focused()


def test_a_call_held_while_the_socket_was_down_is_not_missed(gate, tab):
    page, sockets, is_down = tab(permissions=["notifications"]), [], []

    def relay(socket):
        # While down, the socket is left unconnected and silent.
        sockets.append(socket if is_down else socket.connect_to_server())

    page.route_web_socket("**/ws/approvals", relay)
    open_inbox(page, gate)
    is_down.append(True)
    sockets.pop().close()
    expect(page.locator("[data-connection]")).to_have_text("Reconnecting…")
    held = purge(gate)
    expect(card(page, held)).to_have_count(0)

    is_down.clear()
    for socket in sockets[:]:
        socket.close()

    expect(card(page, held)).to_be_visible()
    page.wait_for_function("() => notified.length === 1")


def test_a_call_is_answered_from_its_link_on_a_phone_without_script(gate, tab):
    page = tab(java_script_enabled=False, viewport={"width": 340, "height": 700}, color_scheme="dark")
    held = purge(gate, "x" * 150)

    page.goto(held["approval"]["url"])

    expect(page.locator(".loss")).to_contain_text("cannot be undone")
    expect(page.locator(".answers button")).to_have_text(["Allow once", "Deny"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("button", name="Deny").click()
    expect(page.locator(".outcome")).to_contain_text("Denied by ada")


def test_a_newcomer_chooses_a_password_signs_out_and_comes_back_with_it(gate, page):
    sign_in(page, gate, "ben")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    page.locator("summary").click()
    page.get_by_role("link", name="Password").click()
    for field in page.locator("[type=password]").all():
        field.fill("a staple of the diet")
    page.get_by_role("button", name="Save password").click()
    expect(page.get_by_text("Your password is saved")).to_be_visible()
    page.locator("summary").click()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Username").fill("ben")
    page.get_by_label("Password").fill("a staple of the diet")
    page.keyboard.press("Enter")

    expect(page.locator("[data-connection]")).to_have_text("Live")


def test_an_open_admin_tab_is_notified(gate, tab, windows):
    page = windows.open(permissions=["notifications"])
    page.context.add_init_script(RECORD_NOTIFICATIONS)
    sign_in(page, gate)

    purge(gate)

    page.wait_for_function("() => notified.length === 1")
    assert page.url.endswith("/admin/")
    expect(page).to_have_title(re.compile(r"^\(1\) "))
