"""What every adapter must hold to, a new one included."""

import subprocess
import sys
from pathlib import Path

import pytest

import registry
from gate.client.adapters import all_adapters, find_adapter, hook_adapters
from gate.client.connect.edits import Launch, gateway_edits, hook_edits
from gate.client.machine import Machine

LAUNCH = Launch(["/opt/my tools/trigate"], "http://127.0.0.1:8000", Path("/h/key"))


@pytest.mark.parametrize("client", all_adapters())
def test_a_client_is_found_by_its_name_and_keeps_its_servers_in_the_users_home(client):
    adapter = find_adapter(client)

    (edit,) = gateway_edits(adapter, Machine("linux", Path("/h"), {}), None, LAUNCH)

    assert adapter.name == client and adapter.title
    assert edit.file.is_relative_to("/h")


@pytest.mark.parametrize("name", ["", "base", "--init--", "claude_code", "../hook", "cursor.py"])
def test_nothing_else_is_a_client(name):
    assert find_adapter(name) is None


@pytest.mark.parametrize("client", hook_adapters())
def test_a_client_with_hooks_has_a_catalog_entry_for_its_built_in_tools(client):
    assert (Path(registry.__file__).parent / f"catalog/entries/{client}.yaml").is_file()


@pytest.mark.parametrize("platform", ["linux", "win32"])
@pytest.mark.parametrize("client", hook_adapters())
def test_the_hook_is_set_up_for_prompts_calls_and_results(client, platform):
    adapter = find_adapter(client)

    edits = hook_edits(adapter, Machine(platform, Path("/h"), {}), None, LAUNCH)

    events = {edit.where[-1] for edit in edits if f" hook {client} " in str(edit.value)}
    assert {adapter.prompt_event, adapter.before_events[0], adapter.after_events[0]} <= events


def test_no_adapter_imports_more_than_the_hook_needs_anyway():
    script = (
        "import json, socket, sys; old = set(sys.modules); import gate.client.adapters as adapters;"
        "adapters.all_adapters(); print(*set(sys.modules) - old)"
    )
    root = Path(registry.__file__).parents[1]

    added = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=root, text=True).split()

    others = {name for name in added if not name.startswith("gate.client.adapters")}
    assert others <= {"gate", "gate.client", "__future__"}
