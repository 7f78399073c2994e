"""Starts or contacts surveyed servers as their client would, to learn what they list. Nothing is stored."""

import os
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from governance.onboarding.survey import Found, Route
from registry.importing.imported import ImportedServer
from registry.importing.names import name_fit
from registry.mcp.discovery import Listing, UpstreamError, listing_fetch
from registry.mcp.discovery.wrapped import wrapped_listing
from registry.mcp.redaction import PLAIN
from registry.mcp.server_spec import ServerSpec
from registry.secrets.placeholders import connection_of

_AT_ONCE = 8
# Clients wait about this long for a server to start, unless its entry says more.
_START_SECONDS, _LONGEST_START_SECONDS = 30, 120


def listings_fetch(servers: Sequence[Found]) -> list[Listing | str]:
    """What each server lists, or why that is not known."""
    # Its threads are daemons, so Ctrl-C does not wait for a hung server.
    with ThreadPool(_AT_ONCE) as pool:
        return pool.map(_listing, servers, chunksize=1)


def _listing(found: Found) -> Listing | str:
    entry, connection = found.entry, connection_of(found.entry)[0]
    if entry.disabled:
        return "It is switched off."
    values = placeholder_values(entry)
    if entry.url and (unset := [name for name in connection.missing if name not in values]):
        return f"It needs a value for {', '.join(unset)}."
    # The client supplies the real value later, and most servers list their tools without it.
    connection = connection.filled(dict.fromkeys(connection.missing, "unset") | values)
    inherited = {name: value for name, value in os.environ.items() if not (entry.url or name.startswith("TRIGATE_"))}
    env = inherited | connection.env
    spec = ServerSpec(
        name=name_fit(found.key),
        transport=entry.transport,
        command=connection.command,
        cwd=str(Path(connection.cwd or entry.workspace).expanduser()),
        url=connection.url,
        env=env,
        headers=connection.headers,
        # An error that names a folder would otherwise have HOME and the like hidden from it.
        secrecy={name: PLAIN for name, value in env.items() if os.path.isabs(value) and os.path.exists(value)},  # noqa: PTH110, PTH117
        timeout_seconds=min(max(entry.timeout_seconds, _START_SECONDS), _LONGEST_START_SECONDS),
    )
    try:
        return listing_fetch(spec) if found.route is Route.GATEWAY else wrapped_listing(spec)
    except UpstreamError as error:
        return str(error)


def placeholder_values(entry: ImportedServer) -> dict[str, str]:
    """These are the user's own settings, so a placeholder gets the value that the client would give it."""
    return {name: os.environ[name] for name in connection_of(entry)[0].missing if name in os.environ}
