import subprocess
import sys

import pytest

from gate.policy.analyzers.kinds import ANALYZERS, needs_shell_rules, server_called
from registry.spec import CARRIED_KINDS
from tests.gate.policy.analyzers.support import decide
from tests.support.engine import tool

SCRIPT = {"kind": "python", "argument": "code"}


def test_the_spec_and_the_table_name_the_same_kinds():
    assert ANALYZERS.keys() == CARRIED_KINDS.keys()


@pytest.mark.parametrize("kind", CARRIED_KINDS)
def test_every_kind_has_an_analyzer_that_runs(kind):
    carries = {"kind": kind} | {key: True if key == "derive" else key for key in CARRIED_KINDS[kind][0]}

    verdict = decide("carrier", {"argument": "", "tool": "list"}, more=[tool("carrier", carries=carries)])

    assert (verdict.outcome, verdict.reason) == ("allow", "granted")


@pytest.mark.parametrize(
    ("carries", "server", "needs_rules"),
    [
        (None, "", False),
        (SCRIPT, "lab", False),
        (SCRIPT | {"server": "other"}, "other", False),
        ({"kind": "shell", "argument": "command"}, "", True),
        ({"kind": "sql", "argument": "query"}, "", False),
    ],
)
def test_a_tool_alone_tells_what_its_calls_need(carries, server, needs_rules):
    carrier = tool("carrier", carries=carries)

    assert (server_called(carrier), needs_shell_rules(carrier)) == (server, needs_rules)


def test_importing_the_engine_loads_no_parser_and_leaves_jsonschema_alone():
    script = """
import re, sys, gate.policy.engine, jsonschema._keywords, jsonschema._legacy_keywords, jsonschema._utils
assert jsonschema._keywords.re is jsonschema._legacy_keywords.re is jsonschema._utils.re is re
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    parsers = {f"gate.policy.analyzers.{name}" for name in ("python", "shell", "sql")}
    assert not {"django", "sqlglot", *parsers} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("registry.")} == {"spec"}
