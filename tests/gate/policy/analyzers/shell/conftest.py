import pytest

from gate.policy.analyzers.shell import compile_packs
from registry.packs import builtin_packs


@pytest.fixture(scope="session")
def rules():
    return compile_packs(builtin_packs())
