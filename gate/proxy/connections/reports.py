"""Tells the registry what calls have shown of a server: its health, and that it needs a sync. No call waits for it."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

from gate.proxy.connections import records

# Another web process may have stored otherwise since, so the same news is checked again after this long.
HEALTH_SECONDS = 30.0
SYNC_SECONDS = 30.0

logger = logging.getLogger(__name__)


class Reports:
    def __init__(self) -> None:
        self._health: dict[int, tuple[str, float]] = {}
        self._differences: dict[int, dict[str, str]] = {}
        self._quiet: dict[int, asyncio.TimerHandle] = {}
        self._changed_again: set[int] = set()

    def health(self, server_id: int, cause: str = "") -> None:
        known, until = self._health.get(server_id, ("", 0.0))
        if cause != known or time.monotonic() > until:
            self._health[server_id] = cause, time.monotonic() + HEALTH_SECONDS
            in_background(records.health_record, server_id, cause)

    def listed(self, target: records.Target, fingerprints: dict[str, str]) -> None:
        if target.agent_id is not None:
            # Each owner may be shown other tools, so only a changed definition is news.
            fingerprints = {name: fingerprints.get(name, known) for name, known in target.fingerprints.items()}
        fingerprints = {name: each for name, each in fingerprints.items() if name not in target.revealed}
        # A tool that the sync refuses stays a difference, so each list is reported once.
        if fingerprints not in (target.fingerprints, self._differences.get(target.id)):
            self._differences[target.id] = fingerprints
            self.changed(target.id)

    def revealed(self, target: records.Target, entries: list[Any], names: set[str]) -> None:
        # Imported here: it loads the SDK, which an open connection has already done.
        from registry.mcp.discovery.revealed import revealed_store

        # What one owner's credentials reveal is not for the server's curators to read.
        if target.agent_id is None:
            in_background(revealed_store, target.spec, entries, names)

    def changed(self, server_id: int) -> None:
        """Queues a sync at once, and one more for all the changes that follow soon after."""
        if server_id in self._quiet:
            self._changed_again.add(server_id)
        else:
            self._quiet[server_id] = asyncio.get_running_loop().call_later(SYNC_SECONDS, self._end_quiet, server_id)
            in_background(records.sync_queue, server_id)

    def close(self) -> None:
        for timer in self._quiet.values():
            timer.cancel()

    def _end_quiet(self, server_id: int) -> None:
        del self._quiet[server_id]
        if server_id in self._changed_again:
            self._changed_again.remove(server_id)
            self.changed(server_id)


def in_background(function: Callable[..., None], *args: Any) -> None:
    def note_failure(done: asyncio.Future[None]) -> None:
        if not done.cancelled() and (error := done.exception()):
            logger.warning("The gateway's %s failed: %s", function.__name__, error)

    records.run(function, *args).add_done_callback(note_failure)
