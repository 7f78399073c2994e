import re

import pytest

from registry.catalog import catalog_apply, catalog_match
from registry.models import Change
from tests.registry.admin.world import url


@pytest.fixture
def server(db, mail):
    """It took the entry. Then a person edited one tool, and the entry changed both."""
    server = mail.synced()
    catalog_apply(server=server, name="mail")
    server.vetted = True
    server.save()
    send = server.tools.get(name="send")
    send.reach = "public"
    send.save()
    mail.revise("read", targets={"box": ["box"]})
    mail.revise("send", reach="self", destinations=["to", "cc"])
    return server


def take(client, server, page):
    revision = re.search(r'name="entry_revision" value="([^"]+)"', page)[1]
    address = f"/admin/registry/server/{server.pk}/catalog/"
    return client.post(address, {"entry": "mail", "entry_revision": revision}, follow=True).text


def test_the_diff_changes_nothing_and_says_what_taking_does(server, trigate):
    changes = Change.objects.count()

    status, out, _ = trigate("catalog", "lab", "--diff")

    assert (status, Change.objects.count()) == (0, changes)
    assert out.splitlines()[:-1] == [
        "  read",
        '+   targets: {"box": ["box"]}',
        "  send",
        '-   destinations: ["to"]',
        '+   destinations: ["to", "cc"]',
        '!   reach: "public" is kept, since a person set it. The entry says "self"',
    ]
    trigate("catalog", "lab", "--take")
    assert list(server.tools.values_list("targets", "destinations", "reach")) == [
        ({"box": ["box"]}, [], "parties"),
        ({}, ["to", "cc"], "public"),
    ]
    assert trigate("catalog", "lab", "--diff")[1] == "Server lab uses mail. Tools: 2 matching.\n"


def test_the_diff_names_the_tools_that_would_be_activated(db, mail, trigate):
    mail.revise("send", active=False)
    mail.synced()

    read, send = trigate("catalog", "lab", "--diff")[1].split("  send\n")

    assert "+   active: true" in read and "active" not in send


def test_the_admin_offers_a_newer_entry_until_it_is_taken(server, admin_client):
    pages = [admin_client.get(address).text for address in ("/admin/", url(server))]

    assert all("newer settings for 2" in page and "is kept, since a person set it" in page for page in pages)
    assert "2 updated" in take(admin_client, server, pages[0])
    assert "newer settings" not in admin_client.get("/admin/").text


def test_a_stale_page_takes_nothing(server, mail, admin_client):
    page = admin_client.get(url(server)).text
    mail.revise("read", labels=[])

    assert "has changed since it was shown" in take(admin_client, server, page)
    assert catalog_match(server).outdated == ("read", "send")
