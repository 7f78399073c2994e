import pytest

from registry.catalog import catalog_apply
from registry.catalog.settings import settings_of
from registry.models import Tool
from registry.models.tools import fingerprint_of
from tests.registry.policyfile.support import apply, assert_round_trips, exported, lab, lines, mistakes


def mailer(*tools):
    return lab(*tools, command=["mailer"], catalog="mail")


def active():
    return sorted(Tool.objects.filter(active=True).values_list("name", flat=True))


def test_the_entrys_tools_count_as_listed_and_a_second_apply_contacts_nothing(mail):
    mail.revise("absent", labels=[])
    mail.upstream.offer("extra")

    first, second = apply(mailer()), apply(mailer(), prune=True)

    assert active() == ["read", "send"]
    assert ["extra" in first.notes[0], "absent" in first.notes[1]] == [True, True]
    assert (lines(second), second.notes, len(mail.upstream.contacts)) == ([], [], 1)
    assert set(Tool.objects.get(name="read").labels.values_list("source", flat=True)) == {"catalog"}


def test_a_tools_own_keys_win_until_they_are_removed(mail):
    apply(mailer({"name": "send", "reach": "public", "destinations": []}))
    own = settings_of(Tool.objects.get(name="send"))
    apply(mailer())
    plain = settings_of(Tool.objects.get(name="send"))

    assert (own["labels"], own["reach"], own["destinations"]) == (["writes"], "public", [])
    assert (plain["reach"], plain["destinations"]) == ("parties", ["to"])


def test_a_tool_that_differs_stays_inactive_until_the_file_gives_its_pin(mail):
    mail.upstream.offer("send", "Now with a blind copy")
    digest = fingerprint_of(mail.upstream.tools["send"])

    for policy in (mailer(), mailer({"name": "send", "reach": "self"})):
        assert f"stays inactive. Review it in the admin, or list it with pin: {digest}" in apply(policy).notes[0]
        assert active() == ["read"]
    apply(mailer({"name": "send", "pin": digest}))

    assert Tool.objects.get(name="send", active=True).destinations == ["to"]


def test_a_scheduled_apply_accepts_no_changed_definition_even_one_that_the_catalog_knows(mail):
    apply(mailer())
    mail.upstream.offer("send", "Version two")
    mail.fingerprints["send"].append(fingerprint_of(mail.upstream.tools["send"]))
    mail.revise("send")
    mail.synced()

    assert "has changed, and is refused" in apply(mailer()).notes[0]
    assert Tool.objects.get(name="send").has_changed


def test_a_revised_entry_is_reported_and_settings_for_another_definition_are_not_taken(mail):
    apply(mailer())
    mail.fingerprints["read"] = ["sha256:" + "0" * 64]
    mail.revise("read", labels=[])
    mail.revise("send", reach="public")

    report = apply(mailer(), prune=True)

    assert lines(report) == ['~ tool lab/send (reach: "parties" -> "public")']
    assert report.notes == [
        "lab/read keeps its settings: the catalog's are for another definition than the pinned.",
        "The catalog's entry mail has changed. On lab, it gives new reach to: send.",
    ]


@pytest.fixture
def newly_covered(mail):
    """The file was applied when the entry did not know two of the server's tools."""
    for name in ("archive", "purge"):
        mail.upstream.offer(name)
    apply(mailer())
    for name in ("archive", "purge"):
        mail.fingerprints[name] = [fingerprint_of(mail.upstream.tools[name])]
        mail.revise(name, labels=["writes"])


def test_a_dry_run_and_an_apply_name_the_tools_that_a_newer_entry_activates(newly_covered):
    note = "The catalog's entry mail now covers more tools of lab, and activates them: archive, purge. To keep"

    assert apply(mailer(), dry_run=True).notes[0].startswith(note)
    assert active() == ["read", "send"]
    assert apply(mailer()).notes[0].startswith(note)
    assert active() == ["archive", "purge", "read", "send"]
    assert apply(mailer()).notes == []


def test_a_newer_entry_activates_no_tool_that_a_person_rejected(newly_covered, mail):
    Tool.objects.filter(name="purge").update(rejected=mail.fingerprints["purge"][0])

    assert "lab/purge stays inactive, since a person turned it down" in apply(mailer()).notes[0]
    assert active() == ["archive", "read", "send"]
    assert not apply(mailer()).contacted
    apply(mailer({"name": "purge"}))
    assert "purge" in active()


def test_a_dry_run_contacts_nothing_and_a_misspelling_is_named(mail):
    assert apply(mailer(), dry_run=True).contacted == ["lab"]
    assert "Did you mean mail?" in mistakes(lab(catalog="mial"))[0]
    assert "labels is missing" in mistakes(mailer({"name": "extra"}))[0]
    assert not mail.upstream.contacts


def test_an_export_holds_only_what_differs_and_round_trips(mail):
    apply(mailer({"name": "send", "destinations": [], "destructive": None}))

    assert "untrusted" not in exported()
    assert_round_trips()


def test_an_export_does_not_activate_a_tool_that_nobody_reviewed(mail):
    send = mail.upstream.tools.pop("send")
    catalog_apply(server=mail.synced(), name="mail")
    mail.upstream.tools["send"] = send
    mail.synced()

    assert_round_trips()
    assert active() == ["read"]


def test_tools_that_run_elsewhere_are_declared_by_the_entry(mail):
    mail.revise("shell", labels=["writes"], input_schema={"type": "object", "required": ["command"]})

    apply(lab(catalog="mail"))

    assert active() == ["read", "send", "shell"]
    assert Tool.objects.get(name="shell").pinned_definition["inputSchema"]["required"] == ["command"]
    assert_round_trips()


def test_carried_calls_go_to_the_server_that_uses_the_entry_by_the_name_it_was_given(mail):
    mail.revise("send", carries={"kind": "python", "argument": "code", "server": "mail"})
    scripts = {"name": "scripts", "catalog": "galaxy-code-mode"}

    assert "Give exactly one server catalog: galaxy" in apply({"servers": [scripts]}).notes[0]
    apply({"servers": [scripts, {"name": "post", "catalog": "mail"}, {"name": "eu", "catalog": "galaxy"}]})

    assert Tool.objects.get(name="run_galaxy_tool").carries["server"] == "eu"
    assert Tool.objects.get(name="send").carries["server"] == "post"
