"""The released name of a periodic task, which a stored schedule or a queued task may still hold."""

from gate.services.daily_counts import daily_counts_update as tallies_update

__all__ = ["tallies_update"]
