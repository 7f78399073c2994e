import pytest

from registry.catalog import catalog_apply, catalog_entry, catalog_load
from registry.catalog.settings import settings_of
from tests.registry.policyfile.support import apply, lab, mistakes, tool

ENTRY = "version: 1\ntools:\n  - name: now\n    labels: [private]\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_teams_entry_wins_however_it_was_saved(folder, encoding):
    (folder / "Time.YML").write_bytes(ENTRY.replace("\n", "\r\n").encode(encoding))
    (folder / "._time.yaml").write_bytes(b"\0")

    assert list(catalog_entry("time").tools) == ["now"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (ENTRY.replace("private", "privat"), "line 4: tools[now].labels"),
        (ENTRY + "    always_active: true\n", "line 5: tools[now].always_active: Unknown key"),
        (ENTRY + "fingerprints: {now: abc}\n", "line 5: fingerprints.now: Expected sha256"),
        (ENTRY + "fingerprints: {nowe: []}\n", "Did you mean now?"),
        (ENTRY + "\t- oops\n", "line 5: YAML does not allow a tab"),
        (ENTRY + "    overrides: [{when: {path: {list: key_file}}, reach: self}]\n", "line 5: tools[now].overrides[0]"),
        ("[]", "A catalog entry is a mapping"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_costs_only_its_own_entry(folder, text, complaint):
    (folder / "time.yaml").write_text(text, encoding="utf-8")

    catalog = catalog_load()

    assert "git" in catalog.entries and "time" not in catalog.entries
    assert complaint in catalog.problems[0] and "time.yaml" in catalog.problems[0]


def test_a_shared_list_is_written_out_beside_an_entrys_own_paths(folder):
    override = "    overrides: [{when: {path: [{list: own_files}, '/scratch/*']}, reach: self}]\n"
    (folder / "time.yaml").write_text(ENTRY + override, encoding="utf-8")

    (stored,) = catalog_entry("time").tools["now"].settings["overrides"]

    assert stored["when"] == {"path": ["./*", "/tmp/*", "/private/tmp/*", "/var/folders/*", "/scratch/*"]}


def test_a_folder_that_was_named_and_is_missing_is_an_error(db, settings, tmp_path):
    settings.TRIGATE_CATALOG_DIR = tmp_path / "unmounted"

    assert "unmounted cannot be read" in mistakes(lab(catalog="git"))[0]


def test_the_command_lists_entries_offers_and_mistakes(mail, folder, trigate):
    mail.synced()
    (folder / "broken.json").write_text("{", encoding="utf-8")

    status, out, err = trigate("catalog")

    assert status == 1 and "broken.json, line 1" in err
    assert "mcp-server-git" in out and "Server lab is offered mail. Tools: 2 matching" in out
    assert "2 set up" in trigate("catalog", "lab", "--take")[1]


def test_an_entry_written_from_a_curated_server_sets_up_another(mail, trigate):
    rules = [{"when": {"purge": True}, "severity": "irreversible", "says": "Purges {id}"}]
    carries = {"kind": "python", "argument": "code", "server": "lab"}
    apply(lab(tool("read", vouches="links"), tool("send", "writes", destructive=rules, carries=carries), command=["m"]))

    assert trigate("catalog", "lab", "--save", "ours")[0] == 0
    assert "exists already" in trigate("catalog", "lab", "--save", "ours")[2]
    assert "Does it" not in trigate("catalog", "lab")[1]
    other = mail.synced("other")
    catalog_apply(server=other, name="ours")

    read, send = map(settings_of, other.tools.all())
    assert (read["vouches"], send["destructive"], send["carries"]["server"]) == ("links", rules, "other")
