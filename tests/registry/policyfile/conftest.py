import pytest

from registry.mcp.discovery import Listing, UpstreamError


class Upstream:
    """Stands in for the network step alone: what it lists is stored by the real code."""

    def __init__(self):
        self.tools, self.contacts, self.failure = {}, [], ""
        self.refused = ()
        self.offer("read")
        self.offer("send")

    def offer(self, name, description="Does it"):
        self.tools[name] = {"name": name, "description": description, "inputSchema": {"type": "object"}}

    def listing(self):
        return Listing(dict(self.tools), self.refused)

    def fetch(self, spec):
        self.contacts.append(spec)
        if self.failure:
            raise UpstreamError(self.failure)
        return self.listing()


@pytest.fixture
def upstream(db, monkeypatch):
    upstream = Upstream()
    monkeypatch.setattr("registry.policyfile.apply.listing_fetch", upstream.fetch)
    return upstream
