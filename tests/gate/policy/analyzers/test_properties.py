from hypothesis import given, settings
from hypothesis import strategies as st

from gate.policy.analyzers.python import read_script
from gate.policy.analyzers.sql import sql_losses
from gate.policy.analyzers.tool_names import Toolbox
from tests.gate.policy.analyzers import generated, test_scripts, test_sql
from tests.gate.policy.analyzers.support import TOOLS, Registry, decide, severity

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

LAB = Toolbox("lab", Registry({tool.name: tool for tool in TOOLS}))
SQL_WORDS = sorted({word for sql in test_sql.DESTROYS + test_sql.QUIET for word in sql.split()})
SCRIPTS = test_scripts.PURGES + test_scripts.QUIET + test_scripts.DEPENDS
WRAPPERS = ["if x:\n{}", "for _ in rows:\n{}", "try:\n{}\nfinally:\n pass", "with x:\n{}", "def job():\n{}\njob()"]


@seeded
@given(st.text() | st.lists(st.sampled_from(SQL_WORDS), max_size=12).map(" ".join))
def test_no_text_crashes_the_sql_reader(text):
    assert all(loss.summary for loss in sql_losses(text))


@seeded
@given(st.sampled_from(test_sql.DESTROYS), st.sampled_from(["SELECT 1", "SHOW TABLES", "BEGIN", "VACUUM"]))
def test_sql_stays_flagged_after_other_statements_and_is_cleared_by_quoting(sql, before):
    quoted = sql.replace("\\", "").replace("'", "''")

    assert sql_losses(f"{before};\n{sql}")
    assert not sql_losses(f"SELECT '{quoted}'")


@seeded
@given(st.text() | st.lists(st.sampled_from(SCRIPTS), max_size=4).map("\n".join))
def test_no_text_crashes_the_script_reader(code):
    assert decide("script", {"code": code}).reason != "internal_error"


@seeded
@given(st.sampled_from(test_scripts.PURGES), st.lists(st.sampled_from(WRAPPERS), max_size=3))
def test_a_script_stays_flagged_when_wrapped_and_is_cleared_by_quoting(code, wrappers):
    for wrapper in [] if "global" in code else wrappers:
        code = wrapper.format("\n".join(f" {line}" for line in code.splitlines()))

    assert severity(decide("script", {"code": code})) == "irreversible"
    assert read_script(f"print({code!r})", LAB).calls == []


def test_every_call_that_a_script_really_makes_is_among_those_found():
    followed = 0
    for seed in range(120):
        code = generated.script(seed)
        script = read_script(code, LAB)
        if script.doubts:
            continue
        followed += 1
        for name, real in [call for run in range(3) for call in generated.calls_made(code, run)]:
            found = [call.arguments for call in script.calls if call.name == name and call.is_reached]
            assert any(generated.covers(each, real) for each in found), (real, code)

    assert followed > 110
