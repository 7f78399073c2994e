import getpass
import json
import os
import re
import sys
from pathlib import Path

import pytest
from django.contrib.auth.models import User

from governance.cli import main
from registry.documents.tool_keys import RULE_KEYS
from registry.models import Agent, AgentKey, Change, Tool
from registry.policyfile import agents, exceptions, people, profiles, servers, tools
from registry.services.credentials import digest_of, person_for_token, usable
from tests.support.paths import ROOT
from tests.support.registry import make_agent

REFERENCE = (ROOT / "docs" / "policy-file.md").read_text(encoding="utf-8")


@pytest.fixture
def trigate(db, monkeypatch, capsys):
    monkeypatch.setattr("governance.startup.open_database", lambda: None)

    def run(*words):
        return main([*map(str, words)]), *capsys.readouterr()

    return run


@pytest.mark.live
def test_the_documented_example_applies_against_the_real_git_server(trigate, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    file = tmp_path / "policy.yaml"
    file.write_text(re.search(r"```yaml\n(.*?)```", REFERENCE, re.DOTALL)[1], encoding="utf-16", newline="\r\n")

    assert "Would contact git to pin tools.\nDry run: would make" in trigate("apply", file, "--dry-run")[1]
    status, printed, errors = trigate("apply", file)

    assert (status, errors) == (0, "")
    assert "+ agent laptop\n" in printed
    assert "repo_path" in Tool.objects.get(name="git_log", active=True).pinned_definition["inputSchema"]["properties"]
    assert Change.objects.values_list("via", "actor").get(model="agent") == ("apply", getpass.getuser())
    file.write_text(trigate("export")[1], encoding="utf-8")
    assert trigate("apply", file, "--prune") == (0, "Nothing to change.\n", "")
    assert json.loads(trigate("export", "--json")[1])["agents"][0]["name"] == "laptop"


def test_the_reference_names_every_key():
    tables = [module.KEYS for module in (servers, tools, profiles, exceptions, agents)]
    names = {key.name for table in (*tables, RULE_KEYS, profiles.GRANT_KEYS, people.USER_KEYS) for key in table}
    names |= {name for module in (servers, tools, profiles, exceptions, agents) for name in module.OTHER_KEYS}
    assert {name for name in names if f"`{name}`" not in REFERENCE} == set()


def test_a_mistake_goes_to_standard_error(trigate, tmp_path):
    file = tmp_path / "policy.yaml"
    file.write_text("version: 1\nuser: []\n")
    assert trigate("apply", file) == (1, "", f"trigate: {file}, line 2: user: Unknown key. Did you mean users?\n")


def test_a_second_key_or_token_leaves_the_first_working(trigate):
    agent = make_agent()
    keys = [trigate("key", "bot")[1].removesuffix("\n") for _ in range(2)]
    tokens = [trigate("token", "ada")[1].removesuffix("\n") for _ in range(2)]
    assert {key.digest for key in usable(AgentKey.objects.all())} == {digest_of(keys[0]), digest_of(keys[1])}
    assert [person_for_token(token) for token in tokens] == [agent.owner] * 2


def test_no_secret_is_made_for_someone_unknown_or_retired(trigate):
    make_agent()
    assert trigate("key", "bott") == (1, "", "trigate: There is no agent named bott. Did you mean bot?\n")
    Agent.objects.update(retired=True)
    User.objects.update(is_active=False)
    assert trigate("key", "bot")[:2] == trigate("token", "ada")[:2] == (1, "")
