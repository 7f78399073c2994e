import pytest

from governance.cli import main
from registry.mcp.discovery import listing_store
from registry.models.tools import fingerprint_of
from registry.policyfile import policy_text
from tests.registry.policyfile.conftest import upstream  # noqa: F401
from tests.support.registry import make_server


class Mail:
    """A team's entry, and the server that it was written for."""

    def __init__(self, folder, server):
        self.path, self.upstream = folder / "mail.yaml", server
        self.tools = {
            "read": {"labels": ["private", "untrusted"]},
            "send": {"labels": ["writes"], "destinations": ["to"], "destructive": []},
        }
        self.fingerprints = {name: [fingerprint_of(each)] for name, each in server.tools.items()}
        self.revise("read")

    def revise(self, tool, **keys):
        self.tools[tool] = self.tools.get(tool, {}) | keys
        tools = [{"name": name} | each for name, each in self.tools.items()]
        entry = {"version": 1, "packages": ["@acme/mail"], "tools": tools, "fingerprints": self.fingerprints}
        # A new file, so that even a clock with coarse ticks shows the change.
        draft = self.path.with_suffix(".draft")
        draft.write_text(policy_text(entry), encoding="utf-8")
        draft.replace(self.path)

    def synced(self, name="lab", command=("mailer",)):
        server = make_server(name, transport="stdio", command=list(command))
        listing_store(server=server, listing=self.upstream.listing())
        return server


@pytest.fixture
def folder(settings, tmp_path):
    settings.TRIGATE_CATALOG_DIR = tmp_path
    return tmp_path


@pytest.fixture
def mail(folder, upstream):  # noqa: F811
    return Mail(folder, upstream)


@pytest.fixture
def trigate(db, monkeypatch, capsys):
    monkeypatch.setattr("governance.startup.open_database", lambda: None)
    return lambda *words: (main(list(words)), *capsys.readouterr())
