import re

import pytest
from django.core.exceptions import ValidationError

from gate.policy.analyzers.shell import compile_packs, losses_in
from registry.packs import builtin_packs, validate_pack

WIPE = {"id": "wipe", "command": "labctl runs wipe|erase", "unless": "-n", "says": "Wipes {operands} at {--site:home}"}
SAMPLE = {"method": "DELETE", "host": "*.example.org", "path": "/v1/samples/{sample}"}
LAB = {
    "programs": {"labctl": {"values": "--site"}},
    "rules": [WIPE, {"id": "sample", "http": SAMPLE, "severity": "recoverable", "says": "Deletes {sample}"}],
}


@pytest.mark.parametrize("name", builtin_packs())
def test_a_built_in_pack_is_valid(name):
    assert validate_pack(builtin_packs()[name]) is None


@pytest.mark.parametrize(
    ("command", "summaries"),
    [
        ("sudo labctl --site north runs wipe r1 r2", ["Wipes r1 and r2 at north"]),
        ("labctl runs erase r1", ["Wipes r1 at home"]),
        ("labctl runs wipe -vn r1", []),
        ("curl -X DELETE https://lims.example.org:8443/v1/samples/s1", ["Deletes s1"]),
        ("curl -X DELETE https://example.com/v1/samples/s1", []),
        ("rm -rf /data", []),
    ],
)
def test_a_new_rule_takes_no_code_and_only_the_given_packs_count(command, summaries):
    validate_pack(LAB)

    assert [loss.summary for loss in losses_in(command, compile_packs({"lab": LAB}))] == summaries


def test_one_pack_cannot_exempt_a_command_from_another():
    lenient = {"rules": [{"id": "all", "command": "rm", "severity": "none"}]}

    losses = losses_in("rm /a", compile_packs({"lenient": lenient, **builtin_packs()}))

    assert [loss.rule for loss in losses] == ["files/rm"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("wipe", "rules must be a list"),
        ([{**WIPE, "flag": "-f"}], "unknown key 'flag' (did you mean 'flags')"),
        ([{**WIPE, "flags": ["force"]}], "rules[0].flags[0] must be a flag"),
        ([{**WIPE, "command": "rm -rf"}], "with no flags"),
        ([{**WIPE, "severity": "bad"}], "irreversible, recoverable or none"),
        ([{**WIPE, "http": SAMPLE}], "needs either 'command' or 'http'"),
        ([{**WIPE, "says": "Wipes {run}"}], "says {run}, which is none of"),
        ([{**WIPE, "reads": "stdin", "pattern": "("}], "is not a regular expression"),
        ([{**WIPE, "sql": "postgres"}], "needs 'reads'"),
        ([{"id": "a", "command": "a"}], "needs 'says'"),
        ([WIPE, WIPE], "rules[1] repeats the id 'wipe'"),
    ],
)
def test_a_faulty_pack_is_refused_with_the_place_and_the_cause(rules, message):
    with pytest.raises(ValidationError) as refusal:
        validate_pack({"rules": rules})

    assert re.search(re.escape(message), refusal.value.messages[0])
