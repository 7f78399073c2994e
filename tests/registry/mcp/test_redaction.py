import pytest

from registry.mcp.discovery.validation import screen
from registry.mcp.server_spec import ServerSpec
from tests.support.upstream import definition


def shown(name, value, secrecy, text=None):
    spec = ServerSpec("lab", "stdio", env={name: value}, secrecy={name: secrecy})
    return spec.redactor.redact_answer(text or value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GIT_AUTHOR_NAME", "Kim Example"),
        ("GIT_AUTHOR_EMAIL", "kim@example.org"),
        ("KEYCLOAK_URL", "https://id.example.org"),
        ("OAUTH_TOKEN_URL", "https://id.example.org/token"),
        ("SSH_KEY_PATH", "/home/kim/.ssh/id"),
        ("CASSANDRA_KEYSPACE", "inventory"),
        ("DESIGN_SYSTEM", "material-ui"),
        ("AUTH_MODE", "password"),
        ("JIRA_PROJECT_KEY", "PLATFORM"),
        ("PROXY_BYPASS", "localhost"),
        ("OAUTH_AUDIENCE", "https://api.example.org"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/kim/account.json"),
        ("DB_HOST", "shop.c9akciq32xyz.rds.example.org"),
        ("GCP_PROJECT", "datawarehouse-2024"),
        ("MODEL", "text-embedding-3-small"),
    ],
)
def test_a_setting_shows_unless_it_was_stored_under_the_cautious_rule(name, value):
    assert (shown(name, value, "guess"), shown(name, value, "cautious")) == (value, "[hidden]")


@pytest.mark.parametrize(
    "name",
    [
        "PGPASSWORD",
        "apiKey",
        "X-API-KEY2",
        "Authorization",
        "GH_PAT",
        "KEYCLOAK_CLIENT_SECRET",
        "SESSIONID",
        "TOKEN_USER",
    ],
)
def test_a_credential_is_known_by_its_name_unless_a_person_calls_it_plain(name):
    assert (shown(name, "open sesame", "guess"), shown(name, "open sesame", "plain")) == ("[hidden]", "open sesame")


@pytest.mark.parametrize("value", ["ghx_4fJk29sLq0Zx81Mn", "0b6f3c1e-52aa-4c0e-9d11-7be2a41c90fd"])
@pytest.mark.parametrize("name", ["ACME", "PROJECT_KEY", "TOKEN_NAME"])
def test_a_credential_is_known_by_its_looks(name, value):
    assert shown(name, value, "guess") == "[hidden]"


def test_what_a_person_calls_secret_is_hidden_however_plain_or_short():
    assert shown("DOOR", "4821", "secret", "It is 4821.") == "It is [hidden]."


def test_a_password_that_is_a_word_leaves_longer_words_whole():
    whole = "/var/lib/postgresql mypostgres postgres_fdw my_postgres postgresUrl postgres16"
    text = rf"{whole} u:postgres@db \npostgres _postgres_ %3Apostgres%40"

    for setting in (("PGPASSWORD", "postgres"), ("DATABASE_URL", "pg://kim:postgres@db/shop")):
        assert shown(*setting, "guess", text) == rf"{whole} u:[hidden]@db \n[hidden] _[hidden]_ %3A[hidden]%40"


def test_a_password_that_is_a_word_changes_no_definition_unless_a_pin_may_depend_on_that():
    def screened(secrecy, name):
        spec = ServerSpec("lab", "stdio", env={"PGPASSWORD": "postgres"}, secrecy={"PGPASSWORD": secrecy})
        return screen([definition(name, description="Reads postgresql")], spec.redactor)[0][name]["description"]

    assert screened("guess", "postgres_query") == "Reads postgresql"
    assert screened("cautious", "query") == "Reads [hidden]ql"


def test_a_curator_cannot_make_an_owners_value_plain():
    spec = ServerSpec("lab", "stdio", env={"SITE": "${owner:TOKEN}"}, secrecy={"SITE": "plain"})

    assert spec.with_owner({"TOKEN": "open sesame"}).redactor.redact_answer("open sesame") == "[hidden]"
