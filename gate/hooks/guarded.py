"""Completes and sorts the paths and addresses that a hook says no call may name."""

import re
from functools import cache
from urllib.parse import urlsplit

from django.conf import settings

from gate.client.adapters import hook_adapters
from gate.policy.guard import LOOPBACK


def with_the_gates_own(reported: tuple[str, ...]) -> tuple[str, ...]:
    """A loopback address is the gate's only on the gate's machine, so there the hook's own address for it stands."""
    url = settings.TRIGATE_PUBLIC_URL
    is_known = any("://" in name for name in reported) and re.fullmatch(LOOPBACK, urlsplit(url).hostname or "")
    return tuple(dict.fromkeys([*reported, str(settings.TRIGATE_HOME), *([] if is_known else [url])]))


def settings_among(guarded: tuple[str, ...]) -> tuple[str, ...]:
    """The clients' settings, which hold no key. Only a change to one could switch the hook off."""
    return tuple(name for name in guarded if name.replace("\\", "/").endswith(_settings_names()))


@cache
def _settings_names() -> tuple[str, ...]:
    adapters = hook_adapters().values()
    users = (f"/{adapter.hook_folder}/{name}" for adapter in adapters for name in adapter.hook_files)
    return (*users, *(name for adapter in adapters for name in adapter.project_hook_files("")))
