"""Every file here is refused before the database is touched: these tests have no access to one."""

import gzip
import io

import pytest

from governance.cli import CommandError, main
from governance.state.backup import folder
from governance.state.backup.archive import Archive, Table, archive_write
from tests.governance.state.support import lines_of, write_lines

pytestmark = pytest.mark.live


def refusal(capsys, *words):
    assert main(list(map(str, words))) == 1
    [line] = capsys.readouterr().err.splitlines()
    return line


def test_a_file_that_is_cut_or_corrupted_anywhere_is_noticed(source):
    whole = source.path.read_bytes()
    places = [*range(12, len(whole), len(whole) // 40), *range(len(whole) - 8, len(whole))]
    cut = [whole[:place] for place in places]
    flipped = [whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :] for place in places]

    for content in (*cut, *flipped, whole + b"more", whole + whole):
        with pytest.raises(CommandError, match=r"is damaged|not a Trigate backup"):
            list(Archive(io.BytesIO(content), "file").tables())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda lines: lines[0].update(version=2), "newer Trigate"),
        (lambda lines: lines[0]["migrations"].append(["gate", "9999_future"]), "with gate 9999_future"),
        (lambda lines: lines[0].pop("keys"), "header is incomplete"),
        (lambda lines: lines[0]["files"].update({"../outside.key": ""}), "does not belong in the state folder"),
        (lambda lines: lines[1]["columns"].__setitem__(0, "other"), "not those of its migrations"),
        (lambda lines: lines.pop(), "does not hold the rows"),
        (lambda lines: lines.remove(next(line for line in lines if isinstance(line, list))), "does not hold the rows"),
    ],
)
def test_a_backup_that_is_newer_or_incomplete_is_refused(source, tmp_path, capsys, settings, change, said):
    settings.MIGRATION_MODULES = {}
    lines = lines_of(source.path)
    change(lines)

    assert said in refusal(capsys, "restore", write_lines(tmp_path / "changed", lines), "--force")


@pytest.mark.parametrize(
    "content", [b"", b"version: 1\n", gzip.compress(b"[]\n", mtime=0), gzip.compress(b"", mtime=0)]
)
def test_another_kind_of_file_is_refused(tmp_path, capsys, content):
    (tmp_path / "other").write_bytes(content)

    assert "not a Trigate backup" in refusal(capsys, "restore", tmp_path / "other")


def test_paths_that_will_not_do_are_explained(source, tmp_path, capsys):
    assert "No such file" in refusal(capsys, "restore", tmp_path / "absent")
    assert "not a regular file" in refusal(capsys, "restore", tmp_path)
    assert "not a regular file" in refusal(capsys, "backup", tmp_path)
    assert "--force" in refusal(capsys, "backup", source.path)


def test_a_key_in_the_environment_that_does_not_fit_stops_the_restore(source, monkeypatch):
    monkeypatch.setenv("TRIGATE_SECRET_KEY", "another")

    with pytest.raises(CommandError, match="TRIGATE_SECRET_KEY is not the key"):
        folder.files_to_restore(Archive(io.BytesIO(source.path.read_bytes()), "file"))


def test_a_backup_that_fails_leaves_the_earlier_file(tmp_path):
    def rows():
        yield [1]
        raise OSError(28, "No space left on device")

    (tmp_path / "nightly").write_text("earlier")

    with pytest.raises(OSError, match="No space"):
        archive_write(tmp_path / "nightly", {}, [Table("table", ["id"], None, rows())])

    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
