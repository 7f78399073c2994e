"""The channel layers that carry live events and messages between workers."""

import os
from typing import Any

from django.core.exceptions import ImproperlyConfigured

_redis_url = os.environ.get("TRIGATE_REDIS_URL", "").strip()

CHANNEL_LAYERS: dict[str, Any] = {
    # It reaches only its own process; gate.events feeds it from the database. A full channel drops events in silence.
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}},
    # With Redis, it carries only what Redis fails to deliver.
    "database": {"BACKEND": "gate.layers.DatabaseLayer", "CONFIG": {"idle_poll_seconds": 0.25 if _redis_url else 0.05}},
}

if _redis_url:
    if not _redis_url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("TRIGATE_REDIS_URL must start with redis://, rediss:// or unix://, or be unset.")
    CHANNEL_LAYERS["redis"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [_redis_url], "prefix": "trigate"},
    }
