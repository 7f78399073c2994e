from datetime import UTC, datetime
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/trigate.backup"))
# The stored installs are made at this time and opened just after it, so nothing in them ever expires.
MADE_AT = datetime(2026, 1, 5, 9, tzinfo=UTC)
# The made-up token that `fill.py` has a conversation read.
CREDENTIAL = "ghp_" + "Zq7Lm2Xv9Rt4" * 3


def clock_at(moment):
    """The environment of a process whose clock starts at this moment."""
    shift = moment - datetime.now(UTC)
    return {"PYTHONPATH": str(HERE / "clock"), "TRIGATE_TEST_CLOCK_SHIFT": str(shift.total_seconds())}
