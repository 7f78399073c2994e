"""The channel layers that carry live events."""

import os
from typing import Any

from django.core.exceptions import ImproperlyConfigured

# It reaches only its own process; gate.events feeds it from the database. A full channel drops events in silence.
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}}
}

# It reaches every process. Only gate.bell uses it, so that nothing else fails or waits when Redis does.
if _redis_url := os.environ.get("TRIGATE_REDIS_URL", "").strip():
    if not _redis_url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("TRIGATE_REDIS_URL must start with redis://, rediss:// or unix://, or be unset.")
    CHANNEL_LAYERS["redis"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [_redis_url], "prefix": "trigate"},
    }
