"""The gateway's connections to servers."""

import os
import re

from django.core.exceptions import ImproperlyConfigured


def _count(name: str, default: int) -> int:
    given = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", given):
        raise ImproperlyConfigured(f"{name} must be a whole number, 1 or more.")
    return int(given)


def _ports(given: str) -> range:
    if not given:
        return range(1)
    found = re.fullmatch(r"([0-9]{1,5})-([0-9]{1,5})", given)
    if not found or not 0 < int(found[1]) <= int(found[2]) < 2**16:
        raise ImproperlyConfigured(
            "TRIGATE_RELAY_PORTS must be a range with a port for each worker, such as 9100-9107."
        )
    return range(int(found[1]), int(found[2]) + 1)


def _address(given: str) -> str:
    is_host = re.fullmatch(r"[\w.-]*|[0-9A-Fa-f]*(:[0-9A-Fa-f.]*){2,7}", given)
    if not is_host or given in ("0.0.0.0", "::"):
        raise ImproperlyConfigured(
            "TRIGATE_NODE_ADDRESS must be the name or IP address at which other nodes reach this one, with no port."
        )
    return given


TRIGATE_SERVER_PROCESSES = _count("TRIGATE_SERVER_PROCESSES", 64)
TRIGATE_SERVER_IDLE_SECONDS = _count("TRIGATE_SERVER_IDLE_SECONDS", 1800)
TRIGATE_NODE_ADDRESS = _address(os.environ.get("TRIGATE_NODE_ADDRESS", "").strip())
TRIGATE_RELAY_PORTS = _ports(os.environ.get("TRIGATE_RELAY_PORTS", "").strip())
