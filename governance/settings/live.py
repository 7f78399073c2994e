"""The channel layer that carries live events."""

# It reaches only its own process; gate.events feeds it from the database. A full channel drops events in silence.
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}}}
