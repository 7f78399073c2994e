"""One module for each client, with all that is particular to it. `base.py` says what an adapter can set.

A module is found by its file name: `my_client.py` is the client `my-client`, and holds its adapter as `ADAPTER`.

`trigate hook` loads its client's module before and after every tool call. An adapter therefore imports `pathlib`,
`typing`, `dataclasses` and Trigate's other packages only for type checking, or in code that the hook never runs.
"""

import os
from functools import cache

from gate.client.adapters.base import Adapter, HookAdapter


def find_adapter(client: str) -> Adapter | None:
    """Loads this client's module and no other."""
    if client not in _clients():
        return None
    adapter: Adapter = __import__(f"{__name__}.{client.replace('-', '_')}", fromlist=["ADAPTER"]).ADAPTER
    return adapter


@cache
def all_adapters() -> dict[str, Adapter]:
    """By the client's name, in alphabetical order."""
    return {client: adapter for client in _clients() if (adapter := find_adapter(client))}


@cache
def hook_adapters() -> dict[str, HookAdapter]:
    """Those of the clients that have hooks."""
    return {client: adapter for client, adapter in all_adapters().items() if isinstance(adapter, HookAdapter)}


def _clients() -> list[str]:
    files = set(os.listdir(__path__[0])) - {"__init__.py", "base.py"}  # noqa: PTH208
    return sorted(file[:-3].replace("_", "-") for file in files if file.endswith(".py") and file[:-3].isidentifier())
