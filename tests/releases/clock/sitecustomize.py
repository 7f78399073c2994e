"""Moves Django's clock by TRIGATE_TEST_CLOCK_SHIFT seconds, in any process that has this folder on PYTHONPATH."""

import os
from datetime import UTC, datetime, timedelta

from django.utils import timezone

_shift = timedelta(seconds=float(os.environ["TRIGATE_TEST_CLOCK_SHIFT"]))
timezone.now = lambda: datetime.now(UTC) + _shift
