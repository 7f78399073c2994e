import pytest

from tests.gate.audit.support import lab_agent


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """The kept head belongs to one log."""
    settings.TRIGATE_HOME = tmp_path
    return tmp_path


@pytest.fixture
def bot(db):
    return lab_agent()
