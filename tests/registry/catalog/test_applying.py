import pytest
from django.core.exceptions import ValidationError

from registry.catalog import catalog_apply, catalog_match, catalog_offer, catalog_take
from registry.catalog.settings import settings_of
from registry.drift import tool_reject_definition
from registry.models import Change, TrifectaLabel
from registry.services.changes import acting
from registry.services.curation import tool_activate, tool_deactivate, tool_label


def test_a_server_is_matched_by_its_definitions_whatever_it_is_called(mail):
    mail.upstream.offer("send", "Now with a blind copy")
    mail.upstream.offer("archive")

    match = catalog_match(mail.synced("github"))

    assert match.entry.name == "mail"
    assert (match.matching, match.differing, match.unknown) == (("read",), ("send",), ("archive",))


def test_another_version_is_matched_by_its_package_and_a_namesake_is_not(mail):
    for name in ("read", "send"):
        mail.upstream.offer(name, "Reworded")

    assert catalog_match(mail.synced("a", ["npx", "@acme/mail@9.0"])).differing == ("read", "send")
    assert catalog_match(mail.synced("mail", ["npx", "@acme/mail-too"])) is None


def test_one_tool_in_common_does_not_make_a_match(mail):
    del mail.upstream.tools["send"]
    for name in "abc":
        mail.upstream.offer(name)

    assert catalog_match(mail.synced()) is None


def test_applying_activates_what_matches_in_the_persons_name_and_only_once(mail, owner):
    mail.upstream.offer("send", "Now with a blind copy")
    server = mail.synced()

    with acting("web", user=owner):
        applied = catalog_apply(server=server, name="mail")

    assert applied.summary == "1 set up, 1 left for review"
    assert [(each.active, bool(each.pin)) for each in server.tools.all()] == [(True, True), (False, False)]
    assert set(TrifectaLabel.objects.values_list("tool__name", "source", "confirmed_by")) == {
        ("read", "catalog", owner.pk)
    }
    changes = Change.objects.count()
    catalog_apply(server=server, name="mail")
    assert Change.objects.count() == changes


def test_a_tool_that_differs_can_take_the_offer_and_still_needs_activating(mail):
    mail.upstream.offer("send", "Now with a blind copy")
    send = mail.synced().tools.get(name="send")

    catalog_take(tool=send, name="mail")

    assert settings_of(send) == catalog_offer(tool=send, name="mail")
    assert (send.destinations, send.active, send.pin) == (["to"], False, "")


def test_what_a_person_set_is_kept(mail):
    server = mail.synced()
    read, send = server.tools.all()
    tool_activate(tool=read)
    send.destinations = ["bcc"]
    send.save()
    tool_label(tool=send, labels=["privileged"])

    assert catalog_apply(server=server, name="mail").kept == ("read",)

    read, send = server.tools.all()
    assert not read.labels.exists()
    assert send.destinations == ["bcc"]
    assert dict(send.labels.values_list("name", "source")) == {"privileged": "person", "writes": "catalog"}


def test_a_revised_entry_changes_nothing_until_it_is_taken_and_then_spares_a_persons_edits(mail):
    server = mail.synced()
    catalog_apply(server=server, name="mail")
    read = server.tools.get(name="read")
    tool_label(tool=read, labels=["private"])
    tool_deactivate(tool=read)
    mail.revise("read", labels=["private", "untrusted", "secret"], targets={"box": ["box"]})

    assert catalog_match(server).outdated == ("read",)
    assert server.tools.get(name="read").targets == {}
    assert catalog_apply(server=server, name="mail").updated == ("read",)

    read.refresh_from_db()
    assert (settings_of(read)["labels"], read.targets, read.active) == (["private", "secret"], {"box": ["box"]}, False)
    assert catalog_match(server).outdated == ()


def test_a_pin_does_not_move_even_to_a_definition_that_the_catalog_knows(mail):
    known = mail.upstream.tools["send"]
    mail.upstream.offer("send", "An older one")
    send = mail.synced().tools.get(name="send")
    tool_activate(tool=send)
    mail.upstream.tools["send"] = known

    catalog_apply(server=mail.synced(), name="mail")

    send.refresh_from_db()
    assert send.has_changed


def test_the_wrong_entry_is_refused(mail):
    with pytest.raises(ValidationError, match="none of the tools of the entry git"):
        catalog_apply(server=mail.synced(), name="git")


@pytest.mark.parametrize("origin", [{}, {"off": ["send"]}, {"only": ["read"]}])
def test_a_tool_that_was_rejected_or_switched_off_in_the_client_stays_inactive(mail, origin):
    server = mail.synced()
    server.origin = origin
    server.save()
    send = server.tools.get(name="send")
    if not origin:
        tool_reject_definition(tool=send, fingerprint=send.fingerprint)

    applied = catalog_apply(server=server, name="mail")

    send.refresh_from_db()
    assert (applied.activated, applied.kept) == (("read",), ("send",))
    assert (send.active, send.pin, catalog_match(server).new) == (False, "", ())
