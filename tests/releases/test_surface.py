"""What a program could rely on in a release is still there. Additions pass."""

import pytest

from tests.releases.support import RELEASES
from tests.releases.surface import LISTS


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("name", LISTS)
def test_nothing_released_is_removed_or_changed(release, name):
    released = set((release / "surface" / f"{name}.txt").read_text().splitlines())

    assert released
    assert sorted(released - set(LISTS[name]())) == []
