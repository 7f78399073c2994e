import pytest
from hypothesis import given
from hypothesis import strategies as st

from registry.models import Change, Server, ServerSecret
from registry.policyfile.export import policy_export, policy_text
from registry.secrets.extraction import PLACEHOLDER, secrets_extract
from tests.registry.policyfile.support import apply, erase_everything, exported, lab, lines, mistakes


def stored():
    return {secret.name: secret.reveal() for secret in ServerSecret.objects.all()}


@pytest.mark.parametrize(
    ("written", "value", "shown"),
    [
        ("${T}", "s3cret", "${T}"),
        ("Bearer ${T}", "Bearer s3cret", "Bearer ${T}"),
        ("${UNSET:-s3cret}", "s3cret", "${UNSET}"),
        ("s3cret", "s3cret", "${stored}"),
        ("s3cret@${T}", "s3cret@s3cret", "${stored}"),
        ("$${s3cret}", "${s3cret}", "${stored}"),
    ],
)
def test_a_secret_is_stored_encrypted_and_never_shown(db, written, value, shown):
    report = apply(lab(env={"KEY": written}), {"T": "s3cret"})
    assert stored() == {"KEY": value}
    assert f"KEY: {shown}\n" in exported()
    assert "s3cret" not in str([lines(report), exported(), *Change.objects.values(), *ServerSecret.objects.values()])
    assert lines(apply(exported())) == []
    text = exported()
    erase_everything()
    assert "servers[lab].env.KEY" in mistakes(text)[0]


def test_a_rotated_variable_is_stored_and_a_dropped_name_is_removed(db):
    apply(lab(env={"A": "${T}", "B": "b"}), {"T": "old"})
    assert lines(apply(lab(env={"A": "${T}"}), {"T": "new"})) == [
        "~ secret lab: A (new value)",
        '- secret lab: B (kind: "env")',
    ]
    assert stored() == {"A": "new"}


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ({"env": {"A": 12345}}, "Put it in quotes"),
        ({"env": {"A": "${12345"}}, "Write ${NAME}"),
        ({"env": {"A": "${owner:12345}"}}, "NAME}"),
        ({"env": {"A B": "12345"}}, "Use letters"),
        ({"headers": {"A": "12345\r\nB: c"}}, "line break"),
        ({"headers": {"A": "12345", "a": "12345"}}, "twice"),
        ({"command": ["x", "${KEY}"]}, "filled from this server's env"),
        ({"command": ["x", "--token=12345"], "env": {"ARG_TOKEN": "other"}}, "Drop one"),
        ({"url": "ftp://me:12345@127.0.0.1"}, "http://"),
    ],
)
def test_a_mistake_in_a_secret_does_not_quote_it(db, server, said):
    [message] = mistakes(lab(**server))
    assert said in message
    assert "12345" not in message


def test_a_secret_in_a_url_is_moved_to_the_store_and_leaves_with_the_url(db):
    policy = lab(url="http://127.0.0.1:9/mcp?api_key=s3cret", env={})
    apply(policy)
    assert Server.objects.get().url == "http://127.0.0.1:9/mcp?api_key=${URL_API_KEY}"
    assert stored() == {"URL_API_KEY": "s3cret"}
    assert "s3cret" not in str([exported(), *Change.objects.values()])
    assert lines(apply(policy)) == lines(apply(exported())) == []
    apply(lab(url="http://127.0.0.1:9/mcp"))
    assert stored() == {}


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        (["--token=S3"], ["--token=${ARG_TOKEN}"]),
        (["--apiKey", "S3", "--port", "80"], ["--apiKey", "${ARG_API_KEY}", "--port", "80"]),
        (["--password=S3 and more"], ["--password=${ARG_PASSWORD}"]),
        (["-e", "GITHUB_TOKEN=S3"], ["-e", "GITHUB_TOKEN=${ARG_GITHUB_TOKEN}"]),
        (["postgresql://me:S3@x@db/app"], ["postgresql://me:${ARG_PASSWORD}@db/app"]),
        (["https://S3@example.org/a?x=1&sig=S3"], ["https://${ARG_USER}@example.org/a?x=1&sig=${ARG_SIG}"]),
        (["--url=https://example.org?key=S3"], ["--url=https://example.org?key=${ARG_KEY}"]),
        (["--header", "Authorization: Bearer S3"], ["--header", "Authorization: Bearer ${ARG_AUTHORIZATION}"]),
        (["--config", '{"apiKey": "S3"}'], ["--config", '{"apiKey": "${ARG_API_KEY}"}']),
        (["-c", "TOKEN=S3 run --secret 'S3 x'"], ["-c", "TOKEN=${ARG_TOKEN} run --secret '${ARG_SECRET}'"]),
        (["Server=db;Password=S3;User=me"], ["Server=db;Password=${ARG_PASSWORD};User=me"]),
        (["${ARG_TOKEN}", "--token=S3"], ["${ARG_TOKEN}", "--token=${ARG_TOKEN_2}"]),
    ],
)
def test_secrets_in_a_command_are_found_by_the_name_beside_them(command, hidden):
    assert secrets_extract(["run", *command], "")[0] == ["run", *hidden]


def test_what_is_no_secret_stays_readable():
    command = ["run", "--token-file", "t", "--max-tokens=5", "--key", "/etc/k.pem", "--no-auth", "x", "--token=${T}"]
    command += ["ssh://git@example.org/a", "@scope/server@1.2", "--auth", "--monkey=1", "-e", "TOKEN"]
    assert secrets_extract(command, "https://example.org/a@b?page=2") == (command, "https://example.org/a@b?page=2", {})


PIECES = st.sampled_from(["--token", "key", "=", ":", "@", "https://", "?", "&", " ", '"', "'", "a", "$", "{", "}"])
WORD = st.lists(PIECES, max_size=10).map("".join)


@given(st.lists(WORD, max_size=3), WORD)
def test_filling_the_placeholders_gives_back_the_same_text(command, url):
    hidden_command, hidden_url, found = secrets_extract(command, url)

    def fill(text):
        return PLACEHOLDER.sub(lambda match: found.get(match[1], match[0]), text)

    assert ([*map(fill, hidden_command)], fill(hidden_url)) == (command, url)
    assert secrets_extract(hidden_command, hidden_url) == (hidden_command, hidden_url, {})


def test_a_file_says_which_values_are_secret_and_leaves_the_others_as_stored(db):
    server = {"command": ["run"], "env": {"DOOR": "4821", "AUTH_SITE": "example", "OLD": "1"}}
    apply(lab(**server))
    ServerSecret.objects.filter(name="OLD").update(secrecy="cautious")

    def secrecies():
        return list(ServerSecret.objects.values_list("secrecy", flat=True))

    apply(lab(**server, secret=["DOOR"], plain=["AUTH_SITE"]))
    apply(lab(**server))
    assert secrecies() == ["plain", "secret", "cautious"]
    assert "plain: [AUTH_SITE]" in policy_text(policy_export())
    apply(lab(plain=[]))
    assert secrecies() == ["guess", "secret", "cautious"]
    assert "Item 1 is not the name" in (said := str(mistakes(lab(secret=["4821"])))) and "4821" not in said
    assert "both secret and plain" in str(mistakes(lab(secret=["DOOR"], plain=["DOOR"])))
