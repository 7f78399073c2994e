import pytest

from registry.mcp.errors import UpstreamError
from registry.mcp.server_spec import ServerSpec
from registry.models import ServerSecret


def add_secret(server, kind, name, value):
    secret = ServerSecret(server=server, kind=kind, name=name)
    secret.conceal(value)
    secret.save()


def test_a_spec_holds_the_decrypted_secrets_and_does_not_show_them(server):
    add_secret(server, "env", "TOKEN", "first-secret")
    add_secret(server, "header", "X-Key", "second-secret")

    spec = ServerSpec.of(server)

    assert (spec.env, spec.headers) == ({"TOKEN": "first-secret"}, {"X-Key": "second-secret"})
    assert "secret" not in repr(spec) and hash(spec) == hash(ServerSpec.of(server))


def test_a_secret_under_a_lost_key_is_a_clear_error(server, settings):
    add_secret(server, "env", "TOKEN", "first-secret")
    settings.TRIGATE_ENCRYPTION_KEYS = ["another"]

    with pytest.raises(UpstreamError, match="encrypted with another key"):
        ServerSpec.of(server)


def test_a_filled_value_is_not_filled_again():
    assert ServerSpec("lab", "stdio", env={"A": "${B}\\1", "B": "b"}).fill("${A} $B") == "${B}\\1 $B"


@pytest.mark.parametrize(
    ("fields", "echo"),
    [
        ({"env": {"ANYTHING": "correct horse"}}, "correct horse"),
        ({"env": {"PASSWORD": "cats"}}, "cats"),
        ({"env": {"KEY": "a/b c+d"}}, "a%2Fb%20c%2Bd"),
        ({"env": {"KEY": 'é"quoted'}}, '\\u00e9\\"quoted'),
        ({"env": {"KEY": "hunter22!"}}, "aHVudGVyMjIh"),
        ({"env": {"KEY": "first line\nsecond line"}}, "second line"),
        ({"env": {"SHORT_KEY": "abcd", "LONG_KEY": "abcdefgh"}}, "abcdefgh"),
        ({"env": {"DATABASE": "postgresql://ada:p%40ss@db/app"}}, "p@ss"),
        ({"headers": {"Authorization": "Bearer abc123"}}, "abc123"),
        ({"url": "https://example.org/mcp?api_key=abc123&page=first"}, "abc123"),
        ({"url": "https://example.org/${X}", "env": {"X": "abc123"}}, "abc123"),
        ({"command": ["server", "--token=abc123"]}, "abc123"),
    ],
)
def test_a_secret_is_hidden_in_the_forms_that_servers_echo(fields, echo):
    assert ServerSpec("lab", "stdio", **fields).redact(f"got <{echo}> first") == "got <[hidden]> first"
