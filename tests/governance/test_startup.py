import pytest

from tests.support.live import LiveGate


@pytest.mark.live
@pytest.mark.once
def test_a_command_leaves_all_that_it_stored_in_the_databases_one_file():
    with LiveGate(env={"TRIGATE_DATABASE_URL": ""}) as gate:
        gate.link()

        assert [path.name for path in gate.state.glob("*.sqlite3*")] == ["trigate.sqlite3"]
