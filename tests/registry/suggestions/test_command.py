import json
import os
import subprocess
import sys

import pytest

from governance.cli import main
from tests.registry.suggestions.conftest import KEY, answer
from tests.registry.suggestions.support import tool

TOOLS = [tool("list_labels", "Liste à jour"), tool("delete_mail", "", "id")]
LISTING = json.dumps({"tools": TOOLS}, ensure_ascii=False)
ONE = json.dumps(TOOLS[:1])


@pytest.fixture
def classify(tmp_path, capsys):
    def run(content, *flags):
        path = tmp_path / "tools.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["classify", str(path), *flags])
        out, err = capsys.readouterr()
        assert KEY not in out + err
        return status, json.loads(out) if out and "--json" in flags else out, err

    return run


@pytest.fixture(params=["openai", "anthropic"])
def api(request, endpoint, monkeypatch):
    monkeypatch.setenv("TRIGATE_MODEL_API", request.param)
    return endpoint


def test_it_reads_standard_input_and_makes_no_state(tmp_path):
    command, env = [sys.executable, "-m", "governance", "classify", "-"], {"TRIGATE_HOME": str(tmp_path / "home")}

    done = subprocess.run(command, input=LISTING.encode(), capture_output=True, env=env, check=True)

    assert b"delete_mail: writes, destructive" in done.stdout
    assert b"Deletes mail {id} (irreversible; always)" in done.stdout
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    "content",
    [
        LISTING.encode("utf-8-sig"),
        LISTING.encode("utf-16"),
        "// mine\r\n" + LISTING[:-1] + ",}",
        json.dumps(TOOLS),
        json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}}),
        LISTING.replace("inputSchema", "input_schema"),
    ],
)
def test_a_listing_reads_the_same_however_it_was_saved(classify, content):
    status, found, _ = classify(content, "--json")

    assert (status, found["delete_mail"]["destructive"], found["list_labels"]["writes"]) == (0, True, False)
    assert found == classify(LISTING, "--json")[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "It is empty"),
        ('{"tools":\n[}', "Line 2, column 2"),
        ("{}", 'Expected {"tools"'),
        ("[{}]", "Tool 1 has no name"),
        ('[{"name": "a"}, {"name": "a", "title": "b"}]', "listed twice"),
        (LISTING.encode("cp1252"), "Save the file as UTF-8"),
        pytest.param("[" * 100_000, "nested too deep", id="deep"),
    ],
)
def test_a_bad_file_is_one_line_that_names_the_cause(classify, content, cause):
    status, out, err = classify(content)

    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_a_model_adds_caution_takes_none_away_and_sees_one_tool_at_a_time(classify, api):
    api.script = [answer("secret", reason=f"Holds\x1b {KEY}")]

    status, found, _ = classify(LISTING, "--json", "--model")

    deleting = found["delete_mail"]
    assert (status, deleting["labels"], deleting["destructive"]) == (0, ["private", "writes", "secret"], True)
    assert (deleting["why"]["secret"], deleting["made_by"]) == ("tiny says: Holds\\x1b …", "offline rules and tiny")
    assert [sum(each["name"] in str(sent["body"]) for each in TOOLS) for sent in api.requests] == [1, 1]
    assert all(KEY in sent["headers"] and "json_schema" in str(sent["body"]) for sent in api.requests)


def test_the_model_is_not_asked_without_the_flag(classify, endpoint):
    assert (classify(LISTING)[0], endpoint.requests) == (0, [])


@pytest.mark.parametrize("failure", [429, 500, "Sure!", '{"private": "yes"}'])
def test_a_passing_failure_is_retried(classify, endpoint, failure):
    endpoint.script = [failure, failure, answer("destructive")]

    status, found, _ = classify(ONE, "--json", "--model")

    assert (status, found["list_labels"]["writes"], found["list_labels"]["destructive"]) == (0, True, True)


def test_an_endpoint_that_refuses_a_schema_is_asked_without_one(classify, api):
    api.script = [400, f"```json\n{answer('untrusted')}\n```"]

    assert classify(ONE, "--json", "--model")[1]["list_labels"]["untrusted"]
    assert "json_schema" not in str(api.requests[1]["body"])


@pytest.mark.parametrize(
    ("failure", "cause", "requests"),
    [(401, "Check TRIGATE_MODEL_KEY", 1), (307, "status 307", 1), ("{}", "fit the schema", 3), ({}, "not follow", 1)],
)
def test_a_lasting_failure_falls_back_visibly(classify, api, failure, cause, requests):
    api.script = [failure]

    status, found, err = classify(ONE, "--json", "--model")

    assert (status, found["list_labels"]["labels"], len(api.requests)) == (1, ["private"], requests)
    assert cause in found["list_labels"]["fallback"]
    assert cause in err


def test_a_silent_endpoint_times_out(classify, endpoint, monkeypatch):
    monkeypatch.setenv("TRIGATE_MODEL_TIMEOUT", "0.05")
    endpoint.script = [None]

    assert "did not answer within 0.05 s" in classify(ONE, "--model")[2]


def test_nothing_that_the_environment_holds_for_other_programs_is_sent(classify, api, monkeypatch):
    monkeypatch.delenv("TRIGATE_MODEL_KEY")
    classify(ONE, "--model")
    names = ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "WORKSPACE_ID", "PROFILE")
    values = dict.fromkeys(names, KEY) | {"CUSTOM_HEADERS": f"X-Team: {KEY}\nAuthorization: Bearer {KEY}"}
    variables = {f"{vendor}_{name}": value for vendor in ("OPENAI", "ANTHROPIC") for name, value in values.items()}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    classify(ONE, "--model")

    without, with_them = api.requests
    assert with_them == without
    assert variables.items() <= os.environ.items()


@pytest.mark.parametrize(("name", "value"), [("", ""), ("_API", "x"), ("_URL", "localhost:1"), ("_TIMEOUT", "nan")])
def test_a_bad_setting_is_named(classify, endpoint, monkeypatch, name, value):
    monkeypatch.setenv(f"TRIGATE_MODEL{name}", value)

    assert f"TRIGATE_MODEL{name}" in classify(ONE, "--model")[2]


def test_a_missing_library_names_the_extra(classify, endpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    assert '".[model]"' in classify(ONE, "--model")[2]
