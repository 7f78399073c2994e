import json
import os
import stat
import tomllib
from pathlib import Path

import json5
import pytest

from gate.client.adapters import all_adapters
from gate.client.connect.config import Config
from gate.client.machine import Machine
from gate.client.settings import ClientError
from tests.gate.client.conftest import KEY

CLIENTS = all_adapters()
MESSY = b'\xef\xbb\xbf{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"git": {"command": "git"}, /* keep */\r\n\t},\r\n}\r\n'


@pytest.fixture
def file(home):
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").write_bytes(MESSY)
    return home / ".cursor/mcp.json"


def entry_in(text):
    data = json5.loads(text.removeprefix("\ufeff")) if "[mcp_servers" not in text else tomllib.loads(text)
    return next(data[root] for root in ("mcpServers", "servers", "mcp_servers") if root in data)["trigate"]


def stored_key(file):
    return Path(entry_in(file.read_text())["env"]["TRIGATE_KEY_FILE"]).read_text().strip()


@pytest.mark.parametrize(
    ("client", "platform", "environment", "path"),
    [
        ("claude-desktop", "darwin", {}, "/h/Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", {"APPDATA": "/r"}, "/r/Claude/claude_desktop_config.json"),
        ("claude-desktop", "linux", {"XDG_CONFIG_HOME": "/x"}, "/x/Claude/claude_desktop_config.json"),
        ("claude-code", "linux", {}, "/h/.claude.json"),
        ("claude-code", "linux", {"CLAUDE_CONFIG_DIR": "/c"}, "/c/.claude.json"),
        ("cursor", "win32", {}, "/h/.cursor/mcp.json"),
        ("vscode", "linux", {}, "/h/.config/Code/User/mcp.json"),
        ("vscode", "win32", {}, "/h/AppData/Roaming/Code/User/mcp.json"),
        ("vscode", "linux", {"VSCODE_PORTABLE": "/p"}, "/p/user-data/User/mcp.json"),
        ("codex", "darwin", {"CODEX_HOME": ""}, "/h/.codex/config.toml"),
        ("codex", "linux", {"CODEX_HOME": "/c"}, "/c/config.toml"),
        ("gemini", "linux", {"GEMINI_CLI_HOME": "/g"}, "/g/.gemini/settings.json"),
    ],
)
def test_each_client_has_its_own_file(client, platform, environment, path):
    assert CLIENTS[client].user_file(Machine(platform, Path("/h"), environment)) == Path(path)


def test_the_packaged_windows_app_has_a_folder_of_its_own(home):
    folder = home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude"
    folder.mkdir(parents=True)

    assert CLIENTS["claude-desktop"].user_file(Machine("win32", home, {})).parent == folder


@pytest.mark.parametrize("client", CLIENTS)
def test_what_is_printed_is_what_is_installed_and_the_key_is_in_neither(connect, home, dead_url, client):
    connect(client, "--no-hooks")
    printed = connect.printed.out
    assert [path for path in home.parent.rglob("*") if path.is_file()] == []

    said = connect(client, "--write", "--no-hooks")

    (file,) = (path for path in home.rglob("*") if path.is_file())
    entry = entry_in(file.read_text())
    assert entry == entry_in(printed)
    assert Path(entry["command"]).is_absolute() and os.access(entry["command"], os.X_OK)
    assert (entry["args"][-1], entry["env"]["TRIGATE_URL"], stored_key(file)) == ("stdio", dead_url, KEY)
    assert KEY not in said + file.read_text() and "Cannot reach Trigate" in said
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home.parent / "state").rglob("*"))

    connect(client, "--undo")

    assert [path for path in home.parent.rglob("*") if path.is_file()] == []


def test_vs_code_gets_the_hook_only_on_request(connect, home):
    hook = home / ".copilot/hooks/trigate.json"

    assert "without --hooks" in connect("vscode", "--write")
    assert not hook.exists()
    assert "a grant of vscode/*" in connect("vscode", "--write", "--hooks")
    assert "PreToolUse" in hook.read_text()
    assert "has no hooks" in connect("claude-desktop", "--hooks", status=1)


@pytest.mark.parametrize("own", [{}, {"disableSkillShellExecution": False}, {"disableSkillShellExecution": True}])
def test_switching_off_skills_commands_is_said_and_undone(connect, home, own):
    file = home / ".claude/settings.json"
    file.parent.mkdir()
    file.write_text(json.dumps(own))

    assert "sets disableSkillShellExecution" in connect("claude-code", "--write")
    settings = json.loads(file.read_text())
    assert settings["disableSkillShellExecution"] is True
    file.write_text(json.dumps(settings | {"model": "mine"}))
    connect("claude-code", "--undo")

    assert json.loads(file.read_text()) == own | {"model": "mine"}


def test_a_project_is_set_up_apart_from_the_user(connect, file):
    connect("cursor", "--write")
    connect("cursor", "--write", "--project", stdin="tgk_other")

    assert (stored_key(file), stored_key(Path(".cursor/mcp.json"))) == (KEY, "tgk_other")
    assert "no settings for one project" in connect("claude-desktop", "--project", status=1)


def test_writing_twice_changes_nothing_and_undo_restores_every_byte(connect, file, home):
    real = file.rename(home / "dotfiles.json")
    file.symlink_to(real)
    real.chmod(0o640)

    connect("cursor", "--write")
    once = real.read_bytes()

    assert "already set up" in connect("cursor", "--write", stdin="")
    assert real.read_bytes() == once and stored_key(file) == KEY
    assert [backup.read_bytes() for backup in home.parent.glob("state/clients/backups/*")] == [MESSY]

    connect("cursor", "--undo")

    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode), file.is_symlink()) == (MESSY, 0o640, True)
    assert "Nothing to undo" in connect("cursor", "--undo")


@pytest.mark.parametrize("writes_again", [False, True])
def test_undo_keeps_edits_made_since(connect, file, dead_url, writes_again):
    connect("cursor", "--write")
    file.write_bytes(file.read_bytes().replace(b"mine", b"mine, edited"))
    if writes_again:
        connect("cursor", "--write", "--url", f"{dead_url}/other")

    connect("cursor", "--undo")

    assert file.read_bytes() == MESSY.replace(b"mine", b"mine, edited")


def test_undo_keeps_a_toml_table_added_since_with_its_comment(connect, home):
    connect("codex", "--write")
    file = home / ".codex/config.toml"
    file.write_text(file.read_text() + "\n# Mine\n[tui]\nbell = true\n")

    connect("codex", "--undo")

    assert file.read_text().strip() == "# Mine\n[tui]\nbell = true"


def test_writing_again_keeps_what_the_user_added_to_the_entry(connect, file, dead_url):
    connect("cursor", "--write")
    file.write_bytes(file.read_bytes().replace(b'"type"', b'"timeout": 5, "type"'))

    connect("cursor", "--write", "--url", f"{dead_url}/other")

    entry = entry_in(file.read_text())
    assert (entry["timeout"], entry["env"]["TRIGATE_URL"]) == (5, f"{dead_url}/other")


def test_an_entry_of_the_same_name_is_replaced_and_comes_back(connect, file):
    theirs = {"url": "https://gate.example.org/mcp", "headers": {"Authorization": "Bearer tgk_old"}}
    file.write_text(json.dumps({"mcpServers": {"trigate": theirs}}))

    connect("cursor", "--write")
    assert "tgk_old" not in file.read_text()
    file.write_text(file.read_text() + "\n")
    connect("cursor", "--undo")

    assert entry_in(file.read_text()) == theirs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"{,}", "not valid JSON"),
        (b"[]", "does not hold a JSON object"),
        (b'{"mcpServers": []}', "mcpServers is not an object"),
        ('{"é": 1}'.encode("latin-1"), "not UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_left_alone(connect, file, home, content, cause):
    file.write_bytes(content)

    assert cause in connect("cursor", "--write", status=1)
    assert file.read_bytes() == content and not (home.parent / "state").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_is_written_in_utf_8_and_undo_restores_its_bytes(connect, file, encoding):
    file.write_bytes(original := '{"name": "Zoë"}'.encode(encoding))

    connect("cursor", "--write")

    text = file.read_text("utf-8")
    assert text.startswith("\ufeff") == (encoding == "utf-8-sig")
    assert '"name": "Zoë"' in text and entry_in(text.removeprefix("\ufeff"))
    assert f"{file} is already set up" in connect("cursor", "--write")
    connect("cursor", "--undo")
    assert file.read_bytes() == original


def test_a_file_that_the_client_saved_meanwhile_is_not_overwritten(file):
    config = Config.read(file)
    file.write_text("{}")

    with pytest.raises(ClientError, match="changed just now"):
        config.save(b"ours")
    assert file.read_text() == "{}"


def test_the_key_can_come_from_the_environment(connect, file, home, monkeypatch):
    monkeypatch.setenv("TRIGATE_KEY", "tgk_variable")
    connect("cursor", "--write")
    assert stored_key(file) == "tgk_variable"

    (home / "key").write_text("tgk_file\n")
    monkeypatch.setenv("TRIGATE_KEY_FILE", str(home / "key"))
    connect("cursor", "--write")
    assert stored_key(file) == "tgk_file"


@pytest.mark.parametrize(
    ("words", "stdin", "cause"),
    [([], "", "no agent key"), ([], "tgt_mine", "person's token"), (["--agent", "bot"], "", "needs the gate's state")],
)
def test_nothing_is_written_without_an_agents_key(connect, file, words, stdin, cause):
    assert cause in connect("cursor", "--write", *words, stdin=stdin, status=1)
    assert file.read_bytes() == MESSY


def test_servers_that_bypass_the_gate_are_named(connect, home, dead_url):
    servers = {"git": {"command": "git"}, "off": {"disabled": True}, "gate": {"url": f"{dead_url}/mcp"}}
    projects = {"/work": {"mcpServers": {"db\x1b": {"command": "db"}}}}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": servers, "projects": projects}))
    Path(".mcp.json").write_text('{"mcpServers": {"web": {"url": "u"}}}')

    assert "are reached directly: web. The hook blocks" in connect("claude-code")
    said = connect("claude-code", "--write", "--no-hooks")

    assert r".claude.json still bypass the gate: git, 'db\x1b (in /work)'." in said
    assert ".mcp.json still bypass the gate: web." in said
