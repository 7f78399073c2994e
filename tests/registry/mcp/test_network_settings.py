import pytest

from registry.mcp.discovery import UpstreamError, listing_fetch
from registry.mcp.server_spec import ServerSpec
from tests.support.upstream import definition


def test_a_server_gets_the_hosts_proxy_and_certificates_unless_it_has_its_own(upstream, monkeypatch):
    host = {"https_proxy": "http://kim:pr0xy-pass@127.0.0.1:9", "no_proxy": "a", "NODE_EXTRA_CA_CERTS": "/ca.pem"}
    for name, value in (host | {"OTHER": "1"}).items():
        monkeypatch.setenv(name, value)
    upstream.script(tools=[definition("echo", description="Through pr0xy-pass")])

    listing = listing_fetch(upstream.spec(env={"NO_PROXY": "b"}))

    env = upstream.noted("launch")[0]["env"]
    assert [env.get(name) for name in (*host, "NO_PROXY", "OTHER")] == [host["https_proxy"], None, "/ca.pem", "b", None]
    assert listing.tools["echo"]["description"] == "Through [hidden]"


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"])
def test_certificates_are_read_for_a_local_server_too(web_upstream, variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "missing.pem"))

    with pytest.raises(UpstreamError, match="certificates in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS cannot be read"):
        listing_fetch(ServerSpec("lab", web_upstream.transport, url=web_upstream.url.replace("http", "https")))
