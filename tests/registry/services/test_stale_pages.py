"""Two people have Review open, and the second saves after the first."""

import pytest

from tests.registry.admin.world import errors, form_data, url
from tests.registry.services.support import Review, discover, tool

SEND = tool("send_email", "Sends an email.", "to", "body")


@pytest.mark.parametrize("choice", ["activate", "accept"])
def test_a_rejection_is_overruled_only_by_someone_who_saw_it(curator, server, choice):
    send = discover(server, SEND)["send_email"]
    if choice == "accept":
        Review(curator, server).set(send, activate="on").save()
        discover(server, SEND | {"description": "Sends an email, and a copy."})
    stale = Review(curator, server)
    Review(curator, server).set(send, reject="on").save()

    assert "Someone else rejected it" in stale.set(send, **{choice: "on"}).save()
    send.refresh_from_db()
    assert send.pin != send.fingerprint

    Review(curator, server).set(send, **{choice: "on"}).save()
    send.refresh_from_db()
    assert send.active and send.pin == send.fingerprint


def test_rejecting_a_tool_that_was_activated_meanwhile_says_that_it_is_too_late(curator, server):
    send = discover(server, SEND)["send_email"]
    stale = Review(curator, server)
    stale.url = "/admin/registry/tool/review/"
    Review(curator, server).set(send, activate="on").save()

    assert "Deactivate the tool instead" in stale.set(send, reject="on").save()


def test_a_tools_own_page_asks_before_it_overrules_a_rejection(curator, server):
    send = discover(server, SEND)["send_email"]
    typed = form_data(curator, url(send)) | {"is_active": "on", "label_names": ["writes"]}
    Review(curator, server).set(send, reject="on").save()

    assert "Whether it is rejected changed" in errors(curator.post(url(send), typed))
    send.refresh_from_db()
    assert not send.active


def test_the_accept_button_overrules_only_a_rejection_that_its_page_showed(curator, server):
    send = discover(server, SEND)["send_email"]
    Review(curator, server).set(send, activate="on").save()
    send = discover(server, SEND | {"description": "Sends an email, and a copy."})["send_email"]
    Review(curator, server).set(send, reject="on").save()

    for shown_as_rejected, stays_changed in (("", True), (send.fingerprint, False)):
        curator.post(url(send, "accept"), {"shown": send.fingerprint, "rejected": shown_as_rejected})
        send.refresh_from_db()
        assert send.has_changed is stays_changed
