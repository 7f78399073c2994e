import csv
import re

import pytest
from playwright.sync_api import expect

from tests.gate.admin.serving import served_scene
from tests.support.accessibility import accessibility_problems, check_accessibility
from tests.support.browser import Windows
from tests.support.inbox import sign_in

pytestmark = [pytest.mark.live, pytest.mark.browser, pytest.mark.once]

PAGES = [
    "",
    "catalog/",
    "gate/decision/?reason=unvouched_party&agent=laptop",
    "gate/conversation/",
    "gate/conversation/3/change/",
    "gate/approval/",
    "registry/server/",
    "registry/server/1/change/",
    "registry/server/import/",
    "registry/tool/",
    "registry/tool/4/change/",
    "registry/tool/review/",
    "registry/profile/1/change/",
    "registry/profile/1/history/",
    "registry/agent/1/change/",
    "registry/flowexception/add/",
    "auth/user/1/change/",
]


@pytest.fixture(scope="module")
def gate():
    with served_scene() as gate:
        yield gate


@pytest.fixture(scope="module")
def signed_in(gate, browser):
    windows = Windows(browser)
    page = windows.open()
    sign_in(page, gate, "ada")
    yield page
    assert windows.close() == []


@pytest.fixture
def visit(gate, signed_in):
    def visit(path):
        assert signed_in.goto(f"{gate.url}/admin/{path}").ok
        return signed_in

    return visit


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_accessible_in_both_schemes_at_both_widths(visit, path):
    check_accessibility(visit(path), re.sub(r"\W+", "-", path).strip("-") or "home")


def test_the_check_finds_a_nameless_button_and_a_page_that_is_too_wide(page):
    page.set_content('<html lang="en"><title>Bad</title><button></button><div style="width: 900px">Wide</div>')

    problems = " ".join(accessibility_problems(page))

    assert "button-name" in problems
    assert "[light, phone] the page scrolls" in problems


def test_a_flow_that_asks_leads_to_its_calls_their_download_and_the_drawing(visit):
    page = visit("")
    page.get_by_role("link", name="mail/send").first.click()
    page.get_by_label("Search").first.fill("partner.example")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#decisions tr")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["conversation"] for row in csv.DictReader(file)] == ["quarterly-report"]

    page.get_by_role("link", name="quarterly-report").click()

    expect(page.locator("#flow")).to_contain_text("to audit@partner.example")
    page.get_by_text("6 routine calls").click()
    expect(page.get_by_text("week: 36")).to_be_visible()
    page.locator("#flow").get_by_role("link", name="mail/send").click()
    expect(page.get_by_text("The agent was told")).to_be_visible()
    check_accessibility(page, "decision")


def test_the_filters_of_a_list_open_by_keyboard(visit):
    page = visit("registry/tool/")

    page.get_by_role("button", name="Filters").press("Enter")

    expect(page.get_by_role("heading", name="By state")).to_be_visible()
    check_accessibility(page, "filters")
