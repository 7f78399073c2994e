"""Keyed hashes: they can be compared, but nothing can be guessed from them without the gate's secret key."""

import hashlib
import json
from functools import cache

from django.conf import settings

from gate.policy.fingerprints import Fingerprints


@cache
def key_for(purpose: str) -> bytes:
    return hashlib.blake2b(f"{purpose}:{settings.SECRET_KEY}".encode(), digest_size=32).digest()


def call_digest(tool: str, arguments: object, background: bool = False) -> str:
    """The same for the same call, whatever the order of its keys."""
    canonical = json.dumps([tool, arguments, background], sort_keys=True, separators=(",", ":"))
    return hashlib.blake2b(canonical.encode(), key=key_for("call"), digest_size=16).hexdigest()


@cache
def fingerprints() -> Fingerprints:
    return Fingerprints(key_for("evidence"))
