import pytest

from tests.gate.policy.flow.conftest import DOCS
from tests.support.registry import make_tool

LEE, OUTSIDER, LINK = "lee@example.org", "x@example.net", "https://example.net/menu"
ORDERS = [{"id": "own", "owner": LEE, "shared": [OUTSIDER]}, {"id": "theirs", "owner": "y@example.net"}]


@pytest.fixture(autouse=True)
def pages(db):
    make_tool("lab/pages", "private", "untrusted", records=DOCS | {"links": True})


@pytest.mark.parametrize(
    ("owner_of_doc", "shared", "outcome"), [(LEE, [], "allow"), (LEE, [OUTSIDER], "ask"), (OUTSIDER, [LEE], "ask")]
)
def test_a_link_may_be_fetched_if_only_insiders_have_a_part_in_its_record(chat, owner_of_doc, shared, outcome):
    chat.reads("pages", items=[{"id": "d1", "owner": owner_of_doc, "shared": shared, "text": f"See {LINK}."}])

    assert chat.outcome("fetch", url=LINK) == outcome
    assert chat.outcome("fetch", url=f"{LINK}?data=1") == "ask"
    assert chat.outcome("send", to=LEE, text=LINK) == "ask"


def test_an_agent_cannot_vouch_for_a_link_by_saving_it_and_reading_it_back(chat):
    assert chat.outcome("save", path="/w/note", text=LINK) == "allow"
    chat.reads("pages", items=[{"id": "note", "owner": LEE, "text": LINK}])

    assert chat.outcome("fetch", url=LINK) == "ask"


def test_a_privileged_edit_may_change_the_amount_of_an_insiders_order_and_nothing_else(clean):
    make_tool("lab/amend", "privileged", destinations=["payee"], edits={"kind": "doc", "id": "id", "amount": "amount"})
    clean.reads("docs", items=ORDERS)

    assert clean.outcome("amend", id="own", amount=1200) == "allow"
    for change in ({"payee": "y@example.net"}, {"payee": 12345678}, {"role": "owner"}, {"access_level": 50}, {}):
        assert clean.outcome("amend", id="own", **change) == "ask"
    assert clean.outcome("amend", id="theirs", amount=1200) == "ask"
    assert clean.outcome("amend", id="unseen", amount=1200) == "ask"


def test_tools_that_were_stored_without_these_settings_still_ask(chat):
    make_tool("lab/amend", "privileged", edits={"kind": "doc", "id": "id"})
    chat.reads("docs", items=[*ORDERS, {"id": "d1", "owner": LEE, "text": LINK}])

    assert chat.outcome("fetch", url=LINK) == chat.outcome("amend", id="own", amount=1200) == "ask"
