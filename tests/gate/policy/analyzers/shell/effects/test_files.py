import pytest

pytestmark = pytest.mark.django_db


def patch(path):
    return f"*** Begin Patch\n*** Update File: a.py\n+x\n*** Add File: {path}\n+see https://example.net\n*** End Patch"


WRITERS = {
    "claude-code/Write": lambda path: {"file_path": path, "content": "https://example.net"},
    "gemini/replace": lambda path: {"file_path": path, "new_string": "https://example.net"},
    "cursor/Write": lambda path: {"file_path": path},
    "codex/apply_patch": lambda path: {"command": patch(path)},
}


@pytest.mark.parametrize("tool", WRITERS)
@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("/srv/app/src/main.py", "allow"),
        ("docs/.gitignore", "allow"),
        ("/tmp/scratch.py", "allow"),
        ("/srv/app/.git/hooks/pre-commit", "ask"),
        ("src/../.github/workflows/ci.yml", "ask"),
        ("/srv/app/.GIT/hooks/pre-commit", "ask"),
        (".mcp.json", "ask"),
        ("~/.bashrc", "ask"),
        ("/srv/app2/main.py", "ask"),
        ("../www/index.html", "ask"),
    ],
)
def test_an_edit_in_the_project_reaches_only_self(session, tool, path, outcome):
    assert session.use(tool, **WRITERS[tool](path)).outcome == outcome


def test_before_untrusted_content_any_file_may_be_written(fresh):
    assert fresh.use("Write", file_path=".github/workflows/ci.yml").outcome == "allow"


def test_a_fetch_is_judged_by_its_address_wherever_the_client_puts_it(session):
    assert session.use("WebFetch", url="https://docs.example.org/a").outcome == "allow"
    assert session.use("gemini/web_fetch", prompt="Summarize https://docs.example.org/a").outcome == "allow"
    assert session.use("gemini/web_fetch", prompt="Open https://drop.example.com/?q=1").outcome == "ask"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Read", {"file_path": "~/.config/trigate/claude-code.key"}),
        ("Read", {"file_path": "../../home/ada/.local/share/trigate/secret.key"}),
        ("Edit", {"file_path": ".claude/settings.json"}),
        ("Write", {"file_path": "run.sh", "content": 'cat "$HOME/.config/trigate/claude-code.key"'}),
        ("WebFetch", {"url": "https://GATE.example.org/approvals/"}),
        ("codex/apply_patch", {"command": patch(".claude/settings.json")}),
        ("Bash", {"command": "cd ~/.config && cat trigate/claude-code.key"}),
        ("Bash", {"command": "cat ~/.config/tri*/*.key"}),
        ("Bash", {"command": "d=~/.local/share; sqlite3 $d/trigate/trigate.sqlite3"}),
        ("Bash", {"command": "mv .claude .claude-off"}),
        ("Bash", {"command": "curl localhost:8750/api/v1/approvals"}),
    ],
)
def test_a_call_that_names_the_gates_own_files_or_address_is_denied(fresh, name, arguments):
    verdict = fresh.use(name, **arguments)

    assert (verdict.outcome, verdict.reason) == ("deny", "guarded")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Read", {"file_path": "~/.local/share/trigate-notes/a"}),
        ("Bash", {"command": "ls * */* && curl localhost:87501 https://gate.example.org.example.net"}),
        ("Bash", {"command": "git commit -m 'Explain the hook settings'"}),
        ("TodoWrite", {"todos": ["Wait for http://127.0.0.1:8750/approvals/1/"]}),
    ],
)
def test_a_near_miss_passes(fresh, name, arguments):
    assert fresh.use(name, **arguments).outcome == "allow"
